package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// The results here are those of onnxruntime, or of ONNX's reference where that lacks an operator.

func TestScatter(t *testing.T) {
	onnxtest.Check(t, `(float[?, ?] A, int64[2, 1] B, float[2, 1] C) => (Y) { Y = ScatterElements<axis=1>(A, B, C) }`,
		`float[2, 3] {0, 1, 2, 3, 4, 5}, int64[2, 1] {-1, 0}, float[2, 1] {7, 8} => float[2, 3] {0, 1, 7, 8, 4, 5}`,
		`float[2, 3] {0}, int64[2, 1] {0, 3}, float[2, 1] {1} => error "the index 3 is outside"`)
	onnxtest.Check(t, `(int64[?, ?] A) => (Y) { Y = ScatterND<reduction="add">(A, int64[2, 1] {0, -2}, int64[2, 2] {1, 2, -1, 9}) }`,
		`int64[2, 2] {4611686018427387905, 5, 6, 7} => int64[2, 2] {4611686018427387905, 16, 6, 7}`)
	onnxtest.Check(t, `(int64[?, ?] A) => (Y) { Y = ScatterND<reduction="mul">(A, int64[2, 1] {0, -2}, int64[2, 2] {1, 2, -1, 9}) }`,
		`int64[2, 2] {4611686018427387905, 5, 6, 7} => int64[2, 2] {-4611686018427387905, 90, 6, 7}`)
	onnxtest.Check(t, `(int64[?, ?] A) => (Y) { Y = ScatterND<reduction="min">(A, int64[2, 1] {0, -2}, int64[2, 2] {1, 2, -1, 9}) }`,
		`int64[2, 2] {4611686018427387905, 5, 6, 7} => int64[2, 2] {-1, 2, 6, 7}`)
	onnxtest.Check(t, `(int64[?, ?] A) => (Y) { Y = ScatterND<reduction="max">(A, int64[2, 1] {0, -2}, int64[2, 2] {1, 2, -1, 9}) }`,
		`int64[2, 2] {4611686018427387905, 5, 6, 7} => int64[2, 2] {4611686018427387905, 9, 6, 7}`)
	onnxtest.Check(t, `(string[?] A, string[1] C) => (Y) { Y = ScatterND(A, int64[1, 1] {1}, C) }`,
		`string[2] {"a", "b"}, string[1] {"c"} => string[2] {"a", "c"}`)
	onnxtest.Check(t, `(int8[?] A, int8[2] C) => (Y) { Y = ScatterElements<reduction="add">(A, int64[2] {0, 0}, C) }`,
		`int8[2] {100, 1}, int8[2] {100, 1} => int8[2] {-55, 1}`)
}

func TestTensorScatter(t *testing.T) {
	onnxtest.Check(t, `<opset: 24> (float[?, ?, ?] A, float[2, 2, 1] B, int64[2] C) => (Y) { Y = TensorScatter(A, B, C) }`,
		`float[2, 3, 1] {0, 0, 0, 0, 0, 0}, float[2, 2, 1] {1, 2, 3, 4}, int64[2] {1, 0} => float[2, 3, 1] {0, 1, 2, 3, 4, 0}`,
		`float[2, 3, 1] {0}, float[2, 2, 1] {1}, int64[2] {2, 0} => error "outside the cache"`)
	onnxtest.Check(t, `<opset: 24> (float[?, ?, ?] A, float[2, 2, 1] B, int64[2] C) => (Y) { Y = TensorScatter<mode="circular">(A, B, C) }`,
		`float[2, 3, 1] {0, 0, 0, 0, 0, 0}, float[2, 2, 1] {1, 2, 3, 4}, int64[2] {2, 7} => float[2, 3, 1] {2, 0, 1, 0, 3, 4}`)
}

func TestMaxUnpoolAndCol2Im(t *testing.T) {
	onnxtest.Check(t, `(float[?, ?, ?] A, int64[1, 1, 2] B) => (Y) { Y = MaxUnpool<kernel_shape=[2], strides=[2]>(A, B) }`,
		`float[1, 1, 2] {5, 6}, int64[1, 1, 2] {1, 2} => float[1, 1, 4] {0, 5, 6, 0}`,
		`float[1, 1, 2] {1}, int64[1, 1, 2] {0, 4} => error "the index 4 is outside"`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, int64[1, 1, 2, 1] B) => (Y)
		{ Y = MaxUnpool<kernel_shape=[2, 2], strides=[2, 2]>(A, B, int64[4] {1, 1, 4, 3}) }`,
		`float[1, 1, 2, 1] {5, 6}, int64[1, 1, 2, 1] {4, 10} => float[1, 1, 4, 3] {0, 0, 0, 0, 5, 0, 0, 0, 0, 0, 6, 0}`)
	onnxtest.Check(t, `(float[?, ?, ?] A, int64[2] B) => (Y) { Y = Col2Im<pads=[0, 1, 0, 0], dilations=[1, 2]>(A, B, int64[2] {1, 2}) }`,
		`float[1, 4, 3] {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, int64[2] {1, 4} => float[1, 2, 1, 4] {2, 7, 5, 6, 8, 19, 11, 12}`)
}

// A scatter overwrites a matrix that dies there, and so must leave alone one that anything else still reads.
func TestScatterKeepsWhatIsReadElsewhere(t *testing.T) {
	const x = "float[3, 2] {1, 2, 3, 4, 5, 6} => "
	for body, want := range map[string]string{
		"Y = ScatterND(B, int64[1, 1] {0}, float[1, 2] {0})":                                        "float[3, 2] {0, 0, -3, -4, -5, -6}",
		"Y = Add(ScatterND(B, int64[1, 1] {0}, float[1, 2] {0}), B)":                                "float[3, 2] {-1, -2, -6, -8, -10, -12}",
		"Y = Add(ScatterND(B, int64[1, 1] {0}, float[1, 2] {0}), Gather(B, 0))":                     "float[3, 2] {-1, -2, -4, -6, -6, -8}",
		"Y = ScatterND(B, int64[3, 1] {2, 1, 0}, B)":                                                "float[3, 2] {-5, -6, -3, -4, -1, -2}",
		"Y = ScatterND(B, int64[2, 1] {1, 0}, Slice(B, [0], [2]))":                                  "float[3, 2] {-3, -4, -1, -2, -5, -6}",
		"Y = ScatterND(Slice(B, [1], [3]), int64[1, 1] {1}, float[1, 2] {0})":                       "float[2, 2] {-3, -4, 0, 0}",
		"Y = ScatterND<reduction=\"add\">(Slice(B, [1], [3]), int64[2, 1] {1, 1}, float[2, 2] {1})": "float[2, 2] {-3, -4, -3, -4}",
		"Y = ScatterElements(B, int64[3, 2] {2, 2, 1, 1, 0, 0}, B)":                                 "float[3, 2] {-5, -6, -3, -4, -1, -2}",
	} {
		onnxtest.Check(t, "(float[n, 2] A) => (Y) {\nB = Neg(A)\n"+body+"\n}", x+want)
	}
}
