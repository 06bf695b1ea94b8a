package hf

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestTheIDsAreHuggingFaces(t *testing.T) {
	text, err := os.ReadFile("testdata/cases.json")
	require.NoError(t, err)
	var cases map[string]struct {
		Tokenizer json.RawMessage
		IDs       map[string][]int
	}
	require.NoError(t, json.Unmarshal(text, &cases))
	require.Len(t, cases, 3)
	for name, c := range cases {
		tokenizer, err := parseTokenizer(c.Tokenizer)
		require.NoError(t, err, name)
		for text, want := range c.IDs {
			got, err := tokenizer.Encode(text)
			require.NoError(t, err)
			require.Equal(t, want, append([]int{}, got...), "%s: %q", name, text)
		}
	}
}

func TestOtherTokenizersAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"model": {"type": "Unigram"}}`:                    "SentencePiece is not supported",
		`{"model": {"type": "BPE", "byte_fallback": true}}`: "SentencePiece is not supported",
		`{"normalizer": {"type": "Precompiled"}}`:           "normalizer Precompiled is not supported",
		`{"pre_tokenizer": {"type": "Metaspace"}}`:          "pre-tokenizer Metaspace is not supported",
		`{"pre_tokenizer": {"type": "ByteLevel"}}`:          "the tokenizer library failed",
		"version https://git-lfs.github.com/spec/v1":        "invalid character",
	} {
		_, err := parseTokenizer([]byte(text))
		require.ErrorContains(t, err, want)
	}
}

func TestFindKnowsTheHubsLayout(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{"onnx/model.onnx": {}, "config.json": {Data: []byte("7")}}))
	for _, path := range []string{".", "onnx", "onnx/model.onnx"} {
		export, err := Find(filepath.Join(folder, path))
		require.NoError(t, err)
		require.Equal(t, filepath.Join(folder, "onnx/model.onnx"), export.Model)
		var setting int
		require.NoError(t, export.Settings("config.json", &setting))
		require.NoError(t, export.Settings("absent.json", &setting))
		require.Equal(t, 7, setting)
		_, err = export.Tokenizer()
		require.ErrorContains(t, err, "tokenizer.json")
	}
	_, err := Find(t.TempDir())
	require.ErrorContains(t, err, "neither a file nor a folder with model.onnx")
}
