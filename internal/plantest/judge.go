package plantest

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/guard"
	"github.com/opcc/opcc/internal/reference"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/tensor"
)

var types = map[syntax.Elem]tensor.Type{
	syntax.F32: tensor.Float32, syntax.F64: tensor.Float64, syntax.Int: tensor.Int, syntax.Bool: tensor.Bool,
}

// Tensor returns a value of the reference evaluator as a tensor of its type.
func Tensor(v reference.Value) tensor.Tensor {
	switch {
	case v.Elem == syntax.String:
		return tensor.Scalar(v.Text)
	case v.Scalar:
		return tensor.Scalar(v.Cells[0]).Convert(types[v.Elem])
	}
	return tensor.Of(slices.Clone(v.Cells), v.Rows, v.Cols).Convert(types[v.Elem])
}

// Random returns a seeded matrix of multiples of 1/64 from -2 to 2.
func Random(seed int, elem syntax.Elem, rows, cols int) reference.Value {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	cells := make([]float64, rows*cols)
	for i := range cells {
		cells[i] = float64(random.IntN(257)-128) / 64
	}
	v := reference.Matrix(rows, cols, cells)
	v.Elem = elem
	return v
}

// Guarded returns a copy of a dense float matrix that touches an inaccessible page. Anything else is returned as it is.
func Guarded(t T, v tensor.Tensor, side guard.Side) tensor.Tensor {
	if v.IsScalar() || v.IsSparse() {
		return v
	}
	switch v.Type() {
	case tensor.Float32:
		return tensor.Of(guard.Clone(t, v.Float32s(), side), v.Rows(), v.Cols())
	case tensor.Float64:
		return tensor.Of(guard.Clone(t, v.Float64s(), side), v.Rows(), v.Cols())
	}
	return v
}

// Check calls the function on guarded arguments and dirty, guarded buffers, once for each side, and compares its
// results with those wanted. It returns the results.
func (f Func) Check(t T, args, want []reference.Value) (results []tensor.Tensor) {
	t.Helper()
	for _, side := range guard.Sides {
		given, buffers := make([]tensor.Tensor, len(args)), make([]tensor.Tensor, len(want))
		for i, arg := range args {
			given[i] = Guarded(t, Tensor(arg), side)
		}
		for i, w := range want {
			if !w.Scalar {
				w.Cells = slices.Repeat([]float64{math.Pi}, len(w.Cells))
				buffers[i] = Guarded(t, Tensor(w), side)
			}
		}
		got, err := f(given, buffers)
		require.NoError(t, err)
		for i, w := range want {
			require.Equal(t, [2]int{w.Rows, w.Cols}, [2]int{got[i].Rows(), got[i].Cols()}, "shape of result %d", i)
			require.NoError(t, reference.Check(w, Cells(got[i])), "result %d", i)
			if results != nil {
				require.True(t, slices.Equal(Bits(results[i]), Bits(got[i])), "result %d depends on alignment", i)
			}
		}
		for i, arg := range args {
			if !arg.Scalar {
				require.True(t, slices.Equal(Bits(Tensor(arg)), Bits(given[i])), "argument %d has changed", i)
			}
		}
		results = got
	}
	return results
}

// Judge checks the last function of a plan against the reference evaluator, on each engine and each set of arguments.
func Judge(t T, engines []Engine, src string, calls ...[]reference.Value) {
	t.Helper()
	funcs := make([]Func, len(engines))
	for i, e := range engines {
		funcs[i] = e.Compile(t, src)
	}
	for _, args := range calls {
		want, err := reference.Eval(src, args...)
		require.NoError(t, err)
		for i, f := range funcs {
			f.Check(labelled{t, engines[i], args}, args, want)
		}
	}
}

// labelled adds the engine and the shapes of the arguments to a failure.
type labelled struct {
	T
	engine Engine
	args   []reference.Value
}

func (l labelled) Errorf(format string, values ...any) {
	var shapes [][2]int
	for _, arg := range l.args {
		shapes = append(shapes, [2]int{arg.Rows, arg.Cols})
	}
	l.T.Errorf("on %v, with arguments %v: "+format, append([]any{l.engine, shapes}, values...)...)
}
