package jit_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

const plan = `
func axpy(a: f32, x: f32[n], y: f32[n]) -> (r: f32[n], s: f32) {
  r = a * x + y
  s = sum(r)
}

func flip(X: f64[n, d]) -> (T: f64[d, n]) {
  T = t(X)
}

func swap(x: f64[n], y: f64[n]) -> (a: f64[n], b: f64[n]) {
  a = y
  b = x
}

func square(X: f64[n, n]) -> (Y: f64[n, n]) {
  Y = X %*% X
}

func tiny(x: f64[1, 1], k: int, z: f64[k + 1, 2]) -> (y: f64[1, 1], twice: int, big: bool) {
  y = x + sum(z)
  twice = 2 * k
  big = k > 3
}

func open(x: f64[n]) -> (y: f64[?, 1]) {
  y = x + 1
}

func outer(x: f32[n], y: f32[1, m]) -> (Z: f32[n, m]) {
  Z = exp(x * y)
}
`

func compile(t testing.TB, name string, options ...jit.Option) (*jit.Program, *jit.Func) {
	t.Helper()
	prog, err := jit.Compile("plan.ir", plan, options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, prog.Close()) })
	f, err := prog.Func(name)
	require.NoError(t, err)
	return prog, f
}

func frameOf(t testing.TB, f *jit.Func, args ...tensor.Tensor) *jit.Frame {
	t.Helper()
	frame := f.NewFrame()
	for i, a := range args {
		require.NoError(t, frame.SetArg(i, a))
	}
	return frame
}

func column[T tensor.Element](cells ...T) tensor.Tensor { return tensor.Of(cells, len(cells), 1) }

func axpyFrame(t testing.TB, f *jit.Func) *jit.Frame {
	t.Helper()
	return frameOf(t, f, tensor.Scalar[float32](2), column[float32](1, 2, 3), column[float32](10, 20, 30))
}

func retval(t testing.TB, frame *jit.Frame, i int) tensor.Tensor {
	t.Helper()
	result, err := frame.Retval(i)
	require.NoError(t, err)
	return result
}

func requireFailure(t *testing.T, err error, code status.Status, message string) {
	t.Helper()
	require.IsType(t, &status.Error{}, err)
	require.ErrorIs(t, err, code)
	require.ErrorContains(t, err, message)
}

func TestFrameRefusesMisuse(t *testing.T) {
	_, f := compile(t, "axpy")
	frame, x := f.NewFrame(), column[float32](1, 2, 3)
	second := func(_ tensor.Tensor, err error) error { return err }
	for message, err := range map[string]error{
		"there is no argument 3":                    frame.SetArg(3, x),
		"there is no argument -1":                   second(frame.Arg(-1)),
		"there is no result 2":                      second(frame.Retval(2)),
		"there is no result 5":                      frame.SetBuffer(5, x),
		"argument a must be f32, not f64":           frame.SetArg(0, tensor.Scalar(2.0)),
		"argument a must be f32, not f32[3, 1]":     frame.SetArg(0, x),
		"argument x must be f32[n], not f32":        frame.SetArg(1, tensor.Scalar[float32](2)),
		"argument x must be f32[n], not f64[1, 1]":  frame.SetArg(1, column(1.0)),
		"not sparse f32[1, 1]":                      frame.SetArg(1, tensor.CSR([]int{0, 0}, nil, []float32{}, 1, 1)),
		"a slice of length 3 is not a 4 x 1 matrix": frame.SetArg(1, tensor.Of(x.Float32s(), 4, 1)),
		"argument y is not set":                     second(frame.Arg(2)),
		"axpy: argument a is not set":               f.Call(t.Context(), frame),
		"result s is a scalar":                      frame.SetBuffer(1, x),
		"the buffer for r must be f32[n]":           frame.SetBuffer(0, column(1.0)),
		"result r must be f32[n]":                   frame.SetRetval(0, column(1.0)),
		"needs a context and a frame":               f.Call(t.Context(), (*jit.Frame)(nil)),
	} {
		requireFailure(t, err, status.InvalidArguments, message)
	}
	requireFailure(t, second(frame.Retval(0)), status.NotReady, "result r is not set")
	require.NoError(t, frame.SetRetval(0, x))
	requireFailure(t, frame.SetRetval(0, x), status.InvalidArguments, "already set")
}

func TestShapesAreCheckedAtEachCall(t *testing.T) {
	_, f := compile(t, "axpy")
	frame := axpyFrame(t, f)
	require.NoError(t, f.Call(t.Context(), frame))
	require.Equal(t, []float32{12, 24, 36}, retval(t, frame, 0).Float32s())
	require.Equal(t, tensor.Scalar[float32](72), retval(t, frame, 1))

	require.NoError(t, frame.SetArg(2, column[float32](1, 2)))
	requireFailure(t, f.Call(t.Context(), frame), status.InvalidArguments, "argument y is f32[2, 1], but must be f32[n], here f32[3, 1]")
	_, err := frame.Retval(0)
	require.ErrorIs(t, err, status.NotReady, "a failed call leaves no stale result")

	require.NoError(t, frame.SetArg(1, column[float32](5, 6)))
	require.NoError(t, frame.SetBuffer(0, column[float32](0, 0, 0)))
	requireFailure(t, f.Call(t.Context(), frame), status.InvalidArguments, "the buffer for r is f32[3, 1], but must be f32[n], here f32[2, 1]")
	require.NoError(t, frame.SetBuffer(0, tensor.Tensor{}))
	require.NoError(t, f.Call(t.Context(), frame))
	require.Equal(t, []float32{11, 14}, retval(t, frame, 0).Float32s())
}

func TestScalarsAndComputedSizes(t *testing.T) {
	_, f := compile(t, "tiny")
	frame := frameOf(t, f, column(0.5), tensor.Scalar(1), tensor.Of([]float64{1, 2, 3, 4}, 2, 2))
	require.NoError(t, f.Call(t.Context(), frame))
	require.False(t, retval(t, frame, 0).IsScalar())
	require.Equal(t, []float64{10.5}, retval(t, frame, 0).Float64s())
	require.Equal(t, tensor.Scalar(2), retval(t, frame, 1))
	require.Equal(t, tensor.Scalar(false), retval(t, frame, 2))

	require.NoError(t, frame.SetArg(1, tensor.Scalar(-5)))
	requireFailure(t, f.Call(t.Context(), frame), status.InvalidArguments, "here f64[-4, 2]")
	require.Equal(t, jit.Param{Name: "z", Type: tensor.Float64, Matrix: true, Shape: []int{-1, 2}, Rows: -1, Cols: 2, Decl: "f64[k + 1, 2]"}, f.Params()[2])
	require.Equal(t, jit.Param{Name: "big", Type: tensor.Bool, Rows: 1, Cols: 1, Decl: "bool"}, f.Results()[2])
}

func TestOpenResultGoesToABufferThatItFits(t *testing.T) {
	_, f := compile(t, "open")
	frame := frameOf(t, f, column(1.0, 2))
	for _, buffer := range [][]float64{{0}, {2, 3, 0}} {
		got := make([]float64, len(buffer))
		require.NoError(t, frame.SetBuffer(0, column(got...)))
		require.NoError(t, f.Call(t.Context(), frame))
		require.Equal(t, []float64{2, 3}, retval(t, frame, 0).Float64s())
		require.Equal(t, buffer, got)
	}
}

func TestResultMayBeTheVerySliceOfAnArgument(t *testing.T) {
	_, flip := compile(t, "flip")
	x := []float64{0, 1, 2, 3, 4, 5}
	frame := frameOf(t, flip, tensor.Of(x, 2, 3))
	require.NoError(t, frame.SetBuffer(0, tensor.Of(x, 3, 2)))
	require.NoError(t, flip.Call(t.Context(), frame))
	require.Equal(t, []float64{0, 3, 1, 4, 2, 5}, x)

	_, swap := compile(t, "swap")
	a, b := column(1.0, 2), column(3.0, 4)
	frame = frameOf(t, swap, a, b)
	require.NoError(t, errors.Join(frame.SetBuffer(0, a), frame.SetBuffer(1, b), swap.Call(t.Context(), frame)))
	require.Equal(t, [][]float64{{3, 4}, {1, 2}}, [][]float64{a.Float64s(), b.Float64s()})
}

func TestAnyOtherOverlapIsRefused(t *testing.T) {
	_, swap := compile(t, "swap")
	x, spare := []float64{1, 2, 3, 4, 5, 6}, column(0.0, 0)
	frame := frameOf(t, swap, column(x[0:2]...), column(x[4:6]...))
	require.NoError(t, errors.Join(frame.SetBuffer(0, column(x[1:3]...)), frame.SetBuffer(1, spare)))
	requireFailure(t, swap.Call(t.Context(), frame), status.InvalidArguments, "a overlaps x")
	require.NoError(t, frame.SetBuffer(0, spare))
	requireFailure(t, swap.Call(t.Context(), frame), status.InvalidArguments, "b overlaps a")
	require.Equal(t, []float64{1, 2, 3, 4, 5, 6}, x)

	require.NoError(t, frame.SetBuffer(0, column(x[2:4]...)))
	require.NoError(t, swap.Call(t.Context(), frame), "neighbours do not overlap")
	require.Equal(t, []float64{1, 2, 5, 6, 5, 6}, x)
}

func TestResultMayComeBackAsAnArgument(t *testing.T) {
	_, f := compile(t, "square")
	frame := frameOf(t, f, tensor.Of([]float64{1, 1, 0, 1}, 2, 2))
	for _, corner := range []float64{2, 4, 8, 16} {
		require.NoError(t, f.Call(t.Context(), frame))
		require.Equal(t, []float64{1, corner, 0, 1}, retval(t, frame, 0).Float64s())
		require.NoError(t, frame.SetArg(0, retval(t, frame, 0)))
	}
	require.NoError(t, frame.SetArg(0, column(retval(t, frame, 0).Float64s()[1:2]...)))
	require.NoError(t, f.Call(t.Context(), frame))
	require.Equal(t, []float64{256}, retval(t, frame, 0).Float64s())
}

// listFrame is a frame of the user's own.
type listFrame struct {
	args, results []tensor.Tensor
	err           error
}

func (l *listFrame) NumArgs() int                     { return len(l.args) }
func (l *listFrame) NumRetvals() int                  { return 1 }
func (l *listFrame) Arg(i int) (tensor.Tensor, error) { return l.args[i], l.err }

func (l *listFrame) SetRetval(_ int, t tensor.Tensor) error {
	l.results = append(l.results, t)
	return nil
}

func TestOwnFrameKeepsItsResults(t *testing.T) {
	_, f := compile(t, "square")
	frame := &listFrame{}
	requireFailure(t, f.Call(t.Context(), frame), status.InvalidArguments, "the frame has 0 arguments")
	for _, x := range []float64{2, 3} {
		frame.args = []tensor.Tensor{column(x)}
		require.NoError(t, f.Call(t.Context(), frame))
	}
	require.Equal(t, [][]float64{{4}, {9}}, [][]float64{frame.results[0].Float64s(), frame.results[1].Float64s()})

	frame.args[0] = column[float32](1)
	requireFailure(t, f.Call(t.Context(), frame), status.InvalidArguments, "must be f64[n, n], not f32[1, 1]")
	frame.err = errors.New("gone")
	require.ErrorIs(t, f.Call(t.Context(), frame), frame.err)
}

func TestEmbeddedFrameCanBeReused(t *testing.T) {
	_, f := compile(t, "axpy")
	frame, buffer := struct{ *jit.Frame }{axpyFrame(t, f)}, column[float32](0, 0, 0)
	require.NoError(t, f.Call(t.Context(), frame))
	require.NoError(t, frame.SetBuffer(0, buffer))
	require.NoError(t, f.Call(t.Context(), frame))
	require.Equal(t, []float32{12, 24, 36}, buffer.Float32s())
}

func TestReusedFrameAllocatesNothing(t *testing.T) {
	const n = 160 // enough for several goroutines
	x := tensor.Of(make([]float64, n*n), n, n)
	for _, options := range [][]jit.Option{{jit.Threads(1)}, {jit.Threads(3)}, {jit.Unregistered()}} {
		prog, square := compile(t, "square", options...)
		axpy, err := prog.Func("axpy")
		require.NoError(t, err)
		large, small, ctx := frameOf(t, square, x), axpyFrame(t, axpy), t.Context()
		require.Zero(t, testing.AllocsPerRun(20, func() {
			err = errors.Join(err, large.SetArg(0, x), square.Call(ctx, large), axpy.Call(ctx, small))
		}))
		require.NoError(t, err)
	}
}

func BenchmarkSmallCall(b *testing.B) {
	_, f := compile(b, "axpy")
	frame, ctx := axpyFrame(b, f), b.Context()
	for b.Loop() {
		if err := f.Call(ctx, frame); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAFrameConvertsStringsAndFourBitIntegersWithoutAllocating(t *testing.T) {
	prog, err := jit.Compile("test.ir", `func f(S: string[n], Q: i4[n]) -> (T: string[?], R: u4[n]) { T = ifelse(Q < 0, "none", S); R = Q }`)
	require.NoError(t, err)
	defer prog.Close()
	f := prog.Funcs()[0]
	require.Equal(t, []tensor.Type{tensor.String, tensor.Int4}, []tensor.Type{f.Params()[0].Type, f.Params()[1].Type})
	frame, texts, packed, buffer := f.NewFrame(), []string{"a", "b", "c"}, []byte{0x21, 0x03}, []byte{0xff, 0xff}
	require.NoError(t, frame.SetArg(0, tensor.Shaped(texts, 3)))
	require.NoError(t, frame.SetArg(1, tensor.FromBytes(tensor.Int4, packed, 3)))
	require.NoError(t, frame.SetBuffer(1, tensor.FromBytes(tensor.Uint4, buffer, 3)))
	require.NoError(t, f.Call(t.Context(), frame))
	texts[0], packed[0] = "z", 0xe1
	require.Zero(t, testing.AllocsPerRun(3, func() { err = f.Call(t.Context(), frame) }))
	require.NoError(t, err)
	result, err := frame.Retval(0)
	require.NoError(t, err)
	require.Equal(t, []string{"z", "none", "c"}, tensor.Cells[string](result))
	require.Equal(t, []byte{0xe1, 0x03}, buffer)
}

func TestDistinctStringsCountAgainstTheMemoryLimit(t *testing.T) {
	prog, err := jit.Compile("test.ir", `func f(S: string[n]) -> (k: int) { k = sum(S == "7") }`, jit.MemoryLimit(1<<20))
	require.NoError(t, err)
	defer prog.Close()
	_, err = prog.Funcs()[0].Run(t.Context(), tensor.Shaped(make([]string, 50_000), 50_000))
	require.NoError(t, err)
	texts := make([]string, 50_000)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	_, err = prog.Funcs()[0].Run(t.Context(), tensor.Shaped(texts, len(texts)))
	require.ErrorIs(t, err, status.OutOfMemory)
}
