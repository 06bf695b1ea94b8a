package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// readZeros stands in for a checkpoint of a model with two layers.
func readZeros(path string, args map[string]tensor.Tensor) (tensor.Tensor, error) {
	shapes := map[string][2]int{"fc1.weight": {32, 64}, "fc1.bias": {32, 1}, "fc2.weight": {10, 32}, "fc2.bias": {10, 1}}
	s, ok := shapes[args["key"].Text()]
	if !ok {
		return tensor.Tensor{}, status.Errorf(status.InvalidArguments, "%s has no such key", path)
	}
	return tensor.Of(make([]float32, s[0]*s[1]), s[0], s[1]), nil
}

func checkText(text string, opts Options) (*graph.Program, error) {
	file, err := syntax.Parse("plan.ir", text, syntax.Plan)
	if err != nil {
		return nil, err
	}
	return Plan(file, opts)
}

func mustCheck(t *testing.T, text string) *graph.Program {
	t.Helper()
	program, err := checkText(text, Options{Read: readZeros})
	require.NoError(t, err, text)
	for _, f := range program.Funcs {
		require.NoError(t, graph.Verify(f), f.String())
	}
	return program
}

// forEachFile runs a subtest on each plan in a folder of testdata.
func forEachFile(t *testing.T, folder string, test func(t *testing.T, path, text string)) {
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.ir"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, strings.ReplaceAll(string(text), "\r\n", "\n")) })
	}
}

func TestRewriteCopiesCheckedPlans(t *testing.T) {
	forEachFile(t, "plans", func(t *testing.T, _, text string) {
		for _, f := range mustCheck(t, text).Funcs {
			copied := graph.Rewrite(f, nil)
			require.NoError(t, graph.Verify(copied))
			require.Equal(t, f.String(), copied.String())
		}
	})
}
