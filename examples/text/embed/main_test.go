package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func serve(t *testing.T, model, pooling string) http.Handler {
	e, err := newEmbedder(model, pooling)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	return newHandler(e)
}

func post(service http.Handler, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	service.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/embed", strings.NewReader(body)))
	return w
}

func checkVectors(t *testing.T, service http.Handler, texts []string, want [][]float32) {
	body, err := json.Marshal(request{texts})
	require.NoError(t, err)
	w := post(service, string(body))
	require.Equal(t, http.StatusOK, w.Code, w.Body)
	var got response
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &got))
	require.Len(t, got.Vectors, len(want))
	for i := range want {
		require.InDeltaSlice(t, want[i], got.Vectors[i], 1e-5, texts[i])
	}
}

// exportWith returns a copy of the example's export, in which the files are these.
func exportWith(t *testing.T, files map[string]string) string {
	all := fstest.MapFS{}
	for _, name := range []string{"model.onnx", "tokenizer.json"} {
		data, err := os.ReadFile("model/" + name)
		require.NoError(t, err)
		all[name] = &fstest.MapFile{Data: data}
	}
	for name, text := range files {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, all))
	return folder
}

func TestConcurrentRequestsAgreeWithONNXRuntime(t *testing.T) {
	text, err := os.ReadFile("testdata/expected.json")
	require.NoError(t, err)
	var expected struct {
		Texts   []string
		Vectors map[string][][]float32
	}
	require.NoError(t, json.Unmarshal(text, &expected))
	savedCLS := exportWith(t, map[string]string{"1_Pooling/config.json": `{"pooling_mode_cls_token": true}`})

	for _, c := range []struct{ model, flag, pooling string }{{"model", "", "mean"}, {savedCLS, "", "cls"}, {savedCLS, "mean", "mean"}} {
		service, want := serve(t, c.model, c.flag), expected.Vectors[c.pooling]
		t.Run("batches", func(t *testing.T) {
			t.Parallel()
			checkVectors(t, service, slices.Repeat(expected.Texts, 7), slices.Repeat(want, 7))
		})
		t.Run("unpadded", func(t *testing.T) {
			t.Parallel()
			for i := range want {
				checkVectors(t, service, expected.Texts[i:i+1], want[i:i+1])
			}
		})
	}
}

func TestThePlanFitsOtherSignatures(t *testing.T) {
	const inputs = "(int32[b, s] attention_mask, int32[b, s] input_ids) => "
	const pairs = "Concat<axis=2>(Unsqueeze(Cast<to=float>(input_ids), [2]), Unsqueeze(Cast<to=float>(attention_mask), [2]))"
	for _, model := range []string{
		inputs + "(float[b, s, 2] tokens) { tokens = " + pairs + " }",
		inputs + "(float[b, 2] pooled, tokens, same) { tokens = " + pairs + "\n pooled = ReduceSum<keepdims=0>(tokens, [1])\n same = Identity(tokens) }",
	} {
		folder := exportWith(t, map[string]string{"model.onnx": string(onnxtest.Bytes(model)), "sentence_bert_config.json": `{"max_seq_length": 3}`})
		// The ids of [CLS], the full stop and [SEP] are 2, 4 and 3, so the sums are 9 and 3.
		checkVectors(t, serve(t, folder, ""), []string{". cut off"}, [][]float32{{0.948683, 0.316228}})
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	service := serve(t, "model", "")
	for body, want := range map[string]string{
		"":                  "EOF",
		`{"text": "rain"}`:  "there are 0 texts",
		`{"texts": "rain"}`: "cannot unmarshal",
		`{"texts": [` + strings.Repeat(`"",`, maxTexts) + `""]}`:      "there are 1025 texts",
		`{"texts": ["` + strings.Repeat("a", maxRequestBytes) + `"]}`: "too large",
	} {
		w := post(service, body)
		require.Equal(t, http.StatusBadRequest, w.Code)
		require.Contains(t, w.Body.String(), want)
	}
}

func TestBadModelsAreExplained(t *testing.T) {
	_, err := newEmbedder("model", "max")
	require.ErrorContains(t, err, `mean or cls, not "max"`)
	_, err = newEmbedder(exportWith(t, map[string]string{"1_Pooling/config.json": `{"pooling_mode_max_tokens": true}`}), "")
	require.ErrorContains(t, err, "a pooling that embed.ir lacks")
	_, err = newEmbedder("../generate/model", "")
	require.ErrorContains(t, err, "position_ids")
}
