package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// The results here are those of onnxruntime, or of ONNX's reference where that lacks an operator.

func TestNonZeroAndCompress(t *testing.T) {
	onnxtest.Check(t, `(float[?, ?] A) => (Y) { Y = NonZero(A) }`,
		`float[2, 3] {0, 2, 0, 3, 0, -1} => int64[2, 3] {0, 1, 1, 1, 0, 2}`,
		`float[2, 0] {} => int64[2, 0] {}`,
		`float[1, 1] {nan} => int64[2, 1] {0}`)
	onnxtest.Check(t, `(int64[?, ?] A, bool[2] B) => (Y) { Y = Compress<axis=-1>(A, B) }`,
		`int64[2, 3] {0, 1, 2, 3, 4, 5}, bool[2] {false, true} => int64[2, 1] {1, 4}`,
		`int64[1, 1] {5}, bool[2] {false, true} => error "outside an axis of size 1"`)
}

func TestUnique(t *testing.T) {
	onnxtest.Check(t, `(int64[?] A) => (Y, Z, V, W) { Y, Z, V, W = Unique(A) }`,
		`int64[4] {4611686018427387905, 4611686018427387904, 4611686018427387905, -4} =>
		int64[3] {-4, 4611686018427387904, 4611686018427387905}, int64[3] {3, 1, 0}, int64[4] {2, 1, 2, 0}, int64[3] {1, 1, 2}`)
	onnxtest.Check(t, `(float[?, ?] A) => (Y, Z, V, W) { Y, Z, V, W = Unique<axis=1, sorted=0>(A) }`,
		`float[2, 3] {2, 1, 2, 5, 0, 5} => float[2, 2] {2, 1, 5, 0}, int64[2] {0, 1}, int64[3] {0, 1, 0}, int64[2] {2, 1}`)
	onnxtest.Check(t, `(string[?] A) => (Y, Z, V) { Y, Z, V = Unique(A) }`,
		`string[4] {"pear", "fig", "pear", "apple"} => string[3] {"apple", "fig", "pear"}, int64[3] {3, 1, 0}, int64[4] {2, 1, 2, 0}`)
}

func TestTopK(t *testing.T) {
	onnxtest.Check(t, `(int64[?, ?] A, int64[1] B) => (Y, Z) { Y, Z = TopK<axis=0, largest=0>(A, B) }`,
		`int64[3, 2] {4611686018427387904, 3, 4611686018427387905, 3, -4611686018427387904, 3}, int64[1] {2} =>
		int64[2, 2] {-4611686018427387904, 3, 4611686018427387904, 3}, int64[2, 2] {2, 0, 0, 1}`,
		`int64[1, 1] {1}, int64[1] {2} => error "does not have 2 cells"`)
	onnxtest.Check(t, `<opset: 9> (float[?, ?] A) => (Y, Z) { Y, Z = TopK<k=3>(A) }`,
		`float[1, 4] {1, 7, 7, 2} => float[1, 3] {7, 7, 2}, int64[1, 3] {1, 2, 3}`)
}

func TestNonMaxSuppression(t *testing.T) {
	onnxtest.Check(t, `(float[?, ?, ?] A, float[1, 2, 3] B) => (Y) { Y = NonMaxSuppression(A, B, int64 {5}, float {0.5}, float {0}) }`,
		`float[1, 3, 4] {0, 0, 2, 2, 2, 2, 0, 0.25, 5, 5, 6, 6}, float[1, 2, 3] {0.5, 0.75, 0.25, 0.5, 0.5, 0} =>
		int64[3, 3] {0, 0, 1, 0, 0, 2, 0, 1, 0}`)
	onnxtest.Check(t, `(float[?, ?, ?] A, float[1, 1, 3] B) => (Y)
		{ Y = NonMaxSuppression<center_point_box=1>(A, B, int64 {4611686018427387904}, float {0.5}) }`,
		`float[1, 3, 4] {1, 1, 2, 2, 1, 1.25, 2, 2, 5, 5, 1, 1}, float[1, 1, 3] {-1, -2, -3} => int64[2, 3] {0, 0, 0, 0, 0, 2}`)
}

func TestDet(t *testing.T) {
	onnxtest.Check(t, `(float[?, ?, ?] A) => (Y) { Y = Det(A) }`,
		`float[3, 2, 2] {1, 2, 3, 4, 1, 2, 2, 4, 0, 1, 1, 0} => float[3] {-2, 0, -1}`)
}
