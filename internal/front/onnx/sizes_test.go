package onnx_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/front/onnx"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func build(t *testing.T, text string, o onnx.Options) *graph.Func {
	t.Helper()
	m, err := onnx.Load("m.onnx", onnxfile.InMemory(onnxtest.Bytes(text)), nil, 1<<30)
	require.NoError(t, err)
	f, err := m.Func(o)
	require.NoError(t, err)
	require.NoError(t, graph.Verify(f))
	return f
}

func count(f *graph.Func, op graph.Op) (n int) {
	f.Body.Walk(func(node *graph.Node) {
		if node.Op == op {
			n++
		}
	})
	return n
}

func TestShapeArithmeticStaysSymbolic(t *testing.T) {
	for _, c := range []struct{ nodes, want string }{
		{"Y = Reshape(X, [0, 0, 4, -1])", "f32[b, s, 4, 6]"},
		{"Y = Reshape(X, Concat<axis=0>(Slice(Shape(X), [0], [2]), [-1, 8]))", "f32[b, s, 3, 8]"},
		{"Y = Reshape(Reshape(X, [-1, 24]), Concat<axis=0>(Unsqueeze(Gather(Shape(X), 0), [0]), [-1, 24]))", "f32[b, s, 24]"},
		{"Y = Reshape(X, Cast<to=int64>(Mul(Cast<to=int32>(Shape(X)), int32[3] {1, 1, 1})))", "f32[b, s, 24]"},
		{"Y = Reshape(X, Concat<axis=0>(Shape<end=2>(X), [2], Div(Shape<start=-1>(X), 2)))", "f32[b, s, 2, 12]"},
		{"Y = Range(Gather(Shape(X), 0), Add(Gather(Shape(X), 0), Gather(Shape(X), 1)), 1)", "i64[s]"},
		{"S = Concat<axis=0>(Shape<end=1>(X), [-1, -1])  Y = Expand(X, Where(Equal(S, -1), 1, S))", "f32[b, s, 24]"},
		{"Y = Slice(X, [0], [9223372036854775807], [1])", "f32[b, s, 24]"},
		{"Y = ConstantOfShape(ReduceProd(Shape<end=2>(X)))", "f32[b * s]"},
		{"Y = Add(X, Slice(float[1, 512, 24] {1}, [0], Shape<start=1, end=2>(X), [1]))", "f32[b, s, 24]"},
	} {
		f := build(t, "(float[b, s, 24] X) => (Y) {"+c.nodes+"}", onnx.Options{})
		assert.Equal(t, c.want, f.Results[0].Text, c.nodes)
		assert.Zero(t, count(f, graph.If)+count(f, graph.Concat)+count(f, graph.Gather), c.nodes)
	}
}

func TestFixedSizes(t *testing.T) {
	const model = "(float[batch, ?] X) => (Y) { Y = Transpose(X) }"
	f := build(t, model, onnx.Options{Sizes: map[string]int{"batch": 3}})
	assert.Equal(t, []string{"X_1"}, f.Sizes)
	assert.Equal(t, "f32[X_1, 3]", f.Results[0].Text)

	m, err := onnx.Load("m.onnx", onnxfile.InMemory(onnxtest.Bytes(model)), nil, 1<<30)
	require.NoError(t, err)
	_, err = m.Func(onnx.Options{Sizes: map[string]int{"bacth": 3}})
	assert.ErrorContains(t, err, `m.onnx has no dynamic size "bacth"; did you mean batch?`)
}

func TestDynamicSizesBroadcast(t *testing.T) {
	onnxtest.Check(t, "(float[a] X, float[b] Y) => (Z) { [sum] Z = Add(X, Y) }",
		"float[2] {1, 2}, float[2] {10, 20} => float[2] {11, 22}",
		"float[1] {1}, float[2] {10, 20} => float[2] {11, 21}",
		"float[2] {1, 2}, float[1] {10} => float[2] {11, 12}",
		"float[0] {}, float[1] {10} => float[0] {}",
		`float[2] {1, 2}, float[3] {0} => error "Add \"sum\": the shapes do not agree"`)
	onnxtest.Check(t, "(int32[?, ?] X) => (Z) { Z = Mul(X, int32[3] {1, 2, 3}) }",
		"int32[2, 1] {1, 2} => int32[2, 3] {1, 2, 3, 2, 4, 6}",
		"int32[1, 3] {4, 5, 6} => int32[1, 3] {4, 10, 18}")
}

// The product requires the scores to keep their width, so only the mask may need stretching.
func TestLaterOperationsDecideABroadcast(t *testing.T) {
	const model = `(float[2, n] S, float[m] M, float[n, 1] V) => (Y) { Y = MatMul(Add(Neg(S), M), V) }`
	assert.Equal(t, 1, count(build(t, model, onnx.Options{}), graph.If))
	onnxtest.Check(t, model,
		"float[2, 2] {1, 2, 3, 4}, float[2] {10, 20}, float[2, 1] {1, 1} => float[2, 1] {27, 23}",
		"float[2, 2] {1, 2, 3, 4}, float[1] {10}, float[2, 1] {1, 1} => float[2, 1] {17, 13}")
}

func TestShapesFromData(t *testing.T) {
	onnxtest.Check(t, "(float[2, 3] X, int64[2] S) => (Y) { Y = Reshape(X, S) }",
		"float[2, 3] {1, 2, 3, 4, 5, 6}, int64[2] {-1, 2} => float[3, 2] {1, 2, 3, 4, 5, 6}",
		"float[2, 3] {1, 2, 3, 4, 5, 6}, int64[2] {0, -1} => float[2, 3] {1, 2, 3, 4, 5, 6}",
		`float[2, 3] {0}, int64[2] {4, 2} => error "do not fill the shape [4, 2]"`,
		`float[2, 3] {0}, int64[2] {-1, -1} => error "more than one -1"`,
		`float[2, 3] {0}, int64[2] {-2, -3} => error "negative size"`)
	onnxtest.Check(t, "(int32[2, 2] X, int64[1] A) => (Y) { Y = ReduceSum<keepdims=0>(X, A) }",
		"int32[2, 2] {1, 2, 3, 4}, int64[1] {0} => int32[2] {4, 6}",
		"int32[2, 2] {1, 2, 3, 4}, int64[1] {-1} => int32[2] {3, 7}",
		`int32[2, 2] {0}, int64[1] {2} => error "has no axis 2"`)
	onnxtest.Check(t, "(float[3] X, int64[n] I) => (Y) { Y = Gather(X, I) }",
		"float[3] {1, 2, 3}, int64[2] {-1, 0} => float[2] {3, 1}",
		`float[3] {0}, int64[2] {0, 3} => error "the index 3 is outside an axis of size 3"`,
		`float[3] {0}, int64[1] {-4} => error "the index -4 is outside"`)
}
