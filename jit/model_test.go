package jit_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func runOf(t *testing.T, text string, options ...jit.Option) *jit.Func {
	t.Helper()
	prog, err := jit.CompileModel("m.onnx", onnxtest.Bytes(text), options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, prog.Close()) })
	run, err := prog.Func("run")
	require.NoError(t, err)
	return run
}

func TestAModelHasExactRanks(t *testing.T) {
	run := runOf(t, `(float[batch, d] X) => (total, sums, stack, places) {
		total = ReduceSum<keepdims=0>(X)
		sums = ReduceSum<keepdims=0>(X, [1])
		stack = Unsqueeze(X, [0])
		places = Range(-1.0, total, 1.0)
	}`)
	var declared [][]int
	for _, r := range run.Results() {
		declared = append(declared, r.Shape)
	}
	require.Equal(t, [][]int{nil, {-1}, {1, -1, -1}, {-1}}, declared)

	x := tensor.Shaped([]float32{1, 0, 2}, 1, 3)
	results, err := run.Run(t.Context(), x)
	require.NoError(t, err)
	frame := run.NewFrame()
	require.NoError(t, frame.SetArg(0, x))
	require.NoError(t, run.Call(t.Context(), frame))
	for i, want := range [][]int{{}, {1}, {1, 1, 3}, {4}} {
		got, err := frame.Retval(i)
		require.NoError(t, err)
		require.Equal(t, want, got.Shape())
		require.Equal(t, want, results[i].Shape())
	}
	require.ErrorContains(t, frame.SetArg(0, x.Reshape(3)), "X must be f32[batch, d], of rank 2, not f32[3]")
}

func TestSizeFixesADynamicSize(t *testing.T) {
	const text = `(float[batch, d] X) => (Y) { Y = Relu(X) }`
	require.Equal(t, []int{4, -1}, runOf(t, text, jit.Size("batch", 4)).Params()[0].Shape)
	_, err := jit.CompileModel("m.onnx", onnxtest.Bytes(text), jit.Size("rows", 4))
	require.ErrorContains(t, err, `no dynamic size "rows"`)
	_, err = jit.Compile("p.ir", "func f(X: f32[n]) -> (Y: f32[n]) { Y = X }", jit.Size("n", 4))
	require.ErrorContains(t, err, "Size is for a model")
}

func TestARunTimeErrorNamesItsNode(t *testing.T) {
	run := runOf(t, `(int64[n] ids) => (Y) <float[4, 2] W = random> { [embed] Y = Gather(W, ids) }`)
	_, err := run.Run(t.Context(), tensor.Shaped([]int64{4}, 1))
	var e *status.Error
	require.ErrorAs(t, err, &e)
	require.Equal(t, []string{"Gather", "embed"}, []string{e.Primitive.Opcode, e.Primitive.Node})
}

func TestWhichFilesMayBeTouched(t *testing.T) {
	model := onnxtest.Parse(`() => (Y) <uint8 W = {0}> { Y = Identity(W) }`)
	model.GetGraph().Initializer[0] = &onnxpb.Tensor{
		Name: "W", DataType: onnxpb.DataType_UINT8, DataLocation: onnxpb.Tensor_EXTERNAL, ExternalData: []*onnxpb.Entry{{Key: "location", Value: "w"}},
	}
	dir := t.TempDir()
	written := filepath.ToSlash(filepath.Join(dir, "out.csv"))
	files := fstest.MapFS{
		"m/model.onnx": {Data: onnxtest.Marshal(model)},
		"m/w":          {Data: []byte{7}},
		"m/w.csv":      {Data: []byte("7\n")},
		"m/read.ir":    {Data: []byte("const W = read(\"w.csv\")\nfunc f() -> (y: f64) { y = sum(W) }")},
		"m/write.ir":   {Data: []byte("func f() -> (y: f64) { y = 7\nwrite(y, \"" + written + "\") }")},
	}
	require.NoError(t, os.CopyFS(dir, files))
	gives7 := func(prog *jit.Program, err error) error {
		if err != nil {
			return err
		}
		defer prog.Close()
		results, err := prog.Funcs()[0].Run(t.Context())
		if err == nil {
			require.Equal(t, 7, results[0].Int())
		}
		return err
	}
	for _, name := range []string{"m/model.onnx", "m/read.ir"} {
		require.NoError(t, gives7(jit.CompileFile(filepath.Join(dir, name))))
		require.NoError(t, gives7(jit.CompileFile(name, jit.Files(files))))
		require.Error(t, gives7(jit.CompileFile(filepath.Join(dir, name), jit.Files(files))))
	}
	path, data := filepath.Join(dir, "m/model.onnx"), files["m/model.onnx"].Data
	require.ErrorContains(t, gives7(jit.CompileModel(path, data)), "reading files is not allowed")
	require.NoError(t, gives7(jit.CompileModel(path, data, jit.HostFiles())))
	require.ErrorIs(t, gives7(jit.CompileFile(path, jit.MemoryLimit(8))), status.OutOfMemory)
	require.ErrorIs(t, gives7(jit.CompileFile(filepath.Join(dir, "absent.onnx"))), os.ErrNotExist)

	require.Error(t, gives7(jit.CompileFile(filepath.Join(dir, "m/write.ir"))))
	require.NoFileExists(t, written)
	require.NoError(t, gives7(jit.CompileFile(filepath.Join(dir, "m/write.ir"), jit.HostFiles())))
	require.FileExists(t, written)
}

// A decoder's cache grows by a token at each call, and is passed back in. It must go from one of two buffers to the
// other, by the model's own Concat alone.
func TestADecodersOutputsAreItsNextInputs(t *testing.T) {
	const heads, width, first, steps = 2, 64, 512, 64
	run := runOf(t, `(float[1, 2, before, 64] past, float[1, 2, 1, 64] token) => (present, total) {
		present = Concat<axis=2>(past, token)
		total = ReduceSum<keepdims=0>(present)
	}`, jit.Threads(1))
	token := make([]float32, heads*width)
	past := tensor.Shaped(make([]float32, heads*first*width), 1, heads, first, width)
	frame := run.NewFrame()
	require.NoError(t, frame.SetArg(1, tensor.Shaped(token, 1, heads, 1, width)))
	touched := map[*byte]bool{} // by the kernels of the last call
	ctx := execute.WithInterceptor(t.Context(), func(l *execute.Launch) error {
		for _, cells := range l.Cells {
			touched[unsafe.SliceData(cells)] = true
		}
		return l.Run()
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	buffers := map[*float32]bool{}
	for step := 1; step <= steps; step++ {
		token[width] = float32(step)
		require.NoError(t, frame.SetArg(0, past))
		clear(touched)
		require.NoError(t, run.Call(ctx, frame))
		past, _ = frame.Retval(0)
		require.True(t, touched[&past.Bytes()[0]], "the result is where the kernels had it, not a copy")
		total, _ := frame.Retval(1)
		require.Equal(t, step*(step+1)/2, total.Int())
		require.Equal(t, float32(1), past.Float32s()[(2*first+step)*width], "the first token of the second head")
		buffers[&past.Float32s()[0]] = true
	}
	runtime.ReadMemStats(&after)
	require.LessOrEqual(t, len(buffers), 4, "each of the two may grow once")
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(6*len(past.Bytes())), "a copy of the argument would need a third")
}
