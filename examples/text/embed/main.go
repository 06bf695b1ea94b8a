// Command embed serves sentence embeddings over HTTP, from a Hugging Face model that was exported to ONNX.
//
//	go run -C examples/text ./embed
//	curl localhost:8080/embed -d '{"texts": ["Rain and wind", "A cold storm"]}'
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
	"time"
)

func main() {
	log.SetFlags(0)
	model := flag.String("model", "embed/model", "the `folder` with model.onnx and tokenizer.json, or the ONNX file")
	pooling := flag.String("pooling", "", "`mean` or cls (default: what the export says, else mean)")
	addr := flag.String("addr", "localhost:8080", "where to listen")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatal("embed takes only flags; name a model with -model")
	}

	e, err := newEmbedder(*model, *pooling)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf(`Ready. Try: curl %s/embed -d '{"texts": ["Rain and wind", "A cold storm"]}'`, listener.Addr())
	log.Fatal((&http.Server{Handler: newHandler(e), ReadTimeout: 10 * time.Second}).Serve(listener))
}
