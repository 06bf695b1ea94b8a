package jit_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestModelPortsNeedsNoCompiling(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.onnx")
	model := onnxtest.Bytes(`(int64[batch, 4] ids, float scale, float[2] W) => (float[batch, 2] Y, Z) <float[2] W = random> {
		Y, Z = NoSuchOperator(ids, scale, W)
	}`)
	require.NoError(t, os.WriteFile(path, model, 0o600))
	inputs, outputs, err := jit.ModelPorts(path)
	require.NoError(t, err)
	require.Equal(t, []jit.Port{{"ids", tensor.Int64, []int{-1, 4}}, {"scale", tensor.Float32, []int{}}}, inputs)
	require.Equal(t, []jit.Port{{"Y", tensor.Float32, []int{-1, 2}}, {Name: "Z"}}, outputs)
}

func TestModelPortsNamesABadFile(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{"empty.onnx": "", "text.onnx": "not a model"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	for _, name := range []string{"empty.onnx", "text.onnx", "absent.onnx", "."} {
		_, _, err := jit.ModelPorts(filepath.Join(folder, name))
		require.ErrorIs(t, err, status.InvalidArguments, name)
		require.ErrorContains(t, err, filepath.Join(folder, name))
	}
}
