package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
)

const maxRequestBytes, maxTexts = 1 << 20, 1024

type request struct {
	Texts []string `json:"texts"`
}

type response struct {
	Vectors [][]float32 `json:"vectors"`
}

// newHandler works on one request for each core at once, which bounds the memory of them all.
func newHandler(e *embedder) http.Handler {
	seats, mux := make(chan struct{}, runtime.GOMAXPROCS(0)), http.NewServeMux()
	mux.HandleFunc("POST /embed", func(w http.ResponseWriter, r *http.Request) {
		texts, err := readTexts(w, r)
		if err != nil {
			http.Error(w, `send {"texts": ["..."]}: `+err.Error(), http.StatusBadRequest)
			return
		}
		select {
		case seats <- struct{}{}:
		case <-r.Context().Done():
			return
		}
		vectors, err := e.embed(r.Context(), texts) // stops if the client leaves
		<-seats
		if err == nil {
			w.Header().Set("Content-Type", "application/json")
			err = json.NewEncoder(w).Encode(response{vectors})
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	return mux
}

func readTexts(w http.ResponseWriter, r *http.Request) ([]string, error) {
	var asked request
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&asked); err != nil {
		return nil, err
	}
	if n := len(asked.Texts); n == 0 || n > maxTexts {
		return nil, fmt.Errorf("there are %d texts, but must be from 1 to %d", n, maxTexts)
	}
	return asked.Texts, nil
}
