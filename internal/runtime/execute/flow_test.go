package execute_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/flowtest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

func load(t *testing.T, f *graph.Func, compile compiler.Options) *execute.Func {
	t.Helper()
	require.NoError(t, graph.Verify(f))
	s, err := compiler.Schedule(f, compile)
	require.NoError(t, err)
	var kernels []rt.Kernel
	for _, g := range s.Fused.Groups {
		code := portable.Compile(compiler.Lower(g, vir.Go))
		kernels = append(kernels, rt.Kernel{Code: code.Run, BlockBytes: code.BlockBytes, LaunchConfig: g.Launch})
	}
	loaded, err := execute.New(s, kernels, execute.Options{})
	require.NoError(t, err)
	return loaded
}

func TestRandomControlFlowKeepsEveryValue(t *testing.T) {
	seeds := 150
	if testenv.Long() {
		seeds = 5000
	}
	for seed := range seeds {
		f := flowtest.New(seed)
		m := load(t, f.Graph, compiler.Options{Unfused: seed%2 == 0}).NewMachine()
		for k := range 16 {
			n := (k + seed) % 5
			var args [flowtest.Matrices][]float64
			inPlace := k >= 8
			for i := range args {
				args[i] = make([]float64, n*n)
				for j := range args[i] {
					args[i][j] = float64(100*i + j*j + k)
				}
				arg, buffer := new(tensor.Of(args[i], n, n)), &tensor.Tensor{}
				require.NoError(t, m.SetArg(i, arg))
				require.NoError(t, m.SetBuffer((i+k)%len(args), scalar.Choose(inPlace, arg, buffer)))
			}
			require.NoError(t, m.SetArg(flowtest.Matrices, new(tensor.Scalar(k))))
			want, before := f.Eval(args, n, k), slices.Concat(args[:]...)
			require.NoError(t, m.Call(t.Context()))
			for i := range want {
				require.Equal(t, want[i], m.Result(i).Float64s(), "seed %d, k %d, result %d", seed, k, i)
			}
			if !inPlace {
				require.Equal(t, before, slices.Concat(args[:]...), "seed %d changed an argument", seed)
			}
		}
	}
}
