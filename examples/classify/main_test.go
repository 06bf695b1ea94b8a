package main

import (
	"encoding/json"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
)

func write(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestItAgreesWithTorchvisionAndONNXRuntime(t *testing.T) {
	plantest.NeedSpeed(t)
	text, err := os.ReadFile("testdata/expected.json")
	require.NoError(t, err)
	var expected map[string][]float32
	require.NoError(t, json.Unmarshal(text, &expected))
	require.Len(t, expected, 2)

	c, err := newClassifier("model.onnx", imageNet)
	require.NoError(t, err)
	defer c.Close()
	for path, want := range expected {
		img, err := readImage(path)
		require.NoError(t, err)
		got, err := c.classify(t.Context(), img)
		require.NoError(t, err)
		require.InDeltaSlice(t, want, got, 3e-3, path) // Pillow rounds the resized image to bytes, and decodes JPEG in its own way
	}
}

func TestItPrintsTheLabels(t *testing.T) {
	plantest.NeedSpeed(t)
	var out strings.Builder
	require.NoError(t, run(&out, "model.onnx", "labels.txt", imageNet, []string{"circle.jpg", "triangle.png"}))
	require.Regexp(t, `^circle.jpg\n  0.\d+  red circle\n.*\n.*\ntriangle.png\n  0.\d+  blue triangle\n`, out.String())
}

func TestItFitsAnotherModelAndEnlargesASmallImage(t *testing.T) {
	model := write(t, "mean colour.onnx", onnxtest.Bytes(`(float[1, 3, 6, 6] X) => (Y) { Y = Flatten(GlobalAveragePool(X)) }`))
	var transparent, out strings.Builder
	require.NoError(t, png.Encode(&transparent, image.NewNRGBA(image.Rect(0, 0, 2, 1))))
	p := preparation{mean: []float32{1, 0, 0.5}, std: []float32{1, 0.5, 0.5}} // white becomes 0, 2, 1
	require.NoError(t, run(&out, model, "", p, []string{write(t, "clear.png", []byte(transparent.String()))}))
	require.Contains(t, out.String(), "  0.6652  1\n  0.2447  2\n  0.0900  0\n")
}

func TestBadInputIsExplained(t *testing.T) {
	plantest.NeedSpeed(t)
	jpeg, err := os.ReadFile("circle.jpg")
	require.NoError(t, err)
	channelsLast := write(t, "m.onnx", onnxtest.Bytes(`(float[1, 8, 8, 3] X) => (Y) { Y = Flatten(X) }`))
	for want, c := range map[string]struct{ model, labels, image string }{
		"is not a JPEG or PNG image":         {"model.onnx", "", "labels.txt"},
		"cut.jpg: ":                          {"model.onnx", "", write(t, "cut.jpg", jpeg[:len(jpeg)/2])},
		"2 lines, but the model has 9":       {"model.onnx", write(t, "two.txt", []byte("a\r\nb\r\n")), "circle.jpg"},
		"[batch, 3, side, side], not [1 8 8": {channelsLast, "", "circle.jpg"},
	} {
		require.ErrorContains(t, run(io.Discard, c.model, c.labels, imageNet, []string{c.image}), want)
	}
	require.ErrorContains(t, run(io.Discard, "model.onnx", "", preparation{edge: 20}, nil), "cannot crop 28 pixels")

	var colours []float32
	require.Error(t, parseColours(&colours)("1,2"))
	require.Error(t, parseColours(&colours)("1,2,3,4"))
	require.NoError(t, parseColours(&colours)("0.5, 1, 2"))
	require.Equal(t, []float32{0.5, 1, 2}, colours)
}
