package onnx_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// These are small forms of random and mutated models that once went wrong.

func TestChoiceBetweenHalfScalars(t *testing.T) {
	onnxtest.Check(t, `(bool[n] C, float16 A, float16 B) => (Y) { Y = Where(C, A, B) }`,
		`[true, false], float16 {1}, float16 {2} => float16[2] {1, 2}`)
}

func TestLoopThatNeverRunsGivesTheDeclaredShape(t *testing.T) {
	onnxtest.Check(t, `(int64 M, float[2] X) => (Y) {
		Z, Y = Loop<body = (i, c, A) => (c, B, float[4] S) { B = Concat<axis=0>(A, X) S = Neg(B) }>(M, , X)
	}`, `0, [1.0, 2.0] => float[0, 4] {}`, `1, [1.0, 2.0] => float[1, 4] {-1, -2, -1, -2}`)
}

func TestEmptyAxis(t *testing.T) {
	onnxtest.Check(t, `(float[2, n] X) => (Y) { Y = Hardmax(X) }`, `float[2, 0] {} => float[2, 0] {}`)
	onnxtest.Check(t, `(float[2, n] X) => (Y) { Y = ArgMax<axis=1>(X) }`, `float[2, 0] {} => error "is empty"`)
}

func TestNegativeSizeOfAnOutputNamesItsNode(t *testing.T) {
	onnxtest.Check(t, `(float[1, 1, n] X) => (Y) { [pool] Y = MaxPool<kernel_shape=[5]>(X) }`, `float[1, 1, 2] {1} => error "MaxPool \"pool\": a window"`)
}

func TestReferenceToAnAttributeOutsideAFunction(t *testing.T) {
	onnxtest.Refused(t, `(float[2, 2] X) => (Y) { Y = Softmax<axis: int = @axis>(X) }`, "the node is in none")
}

func TestHalfIsStretchedBothAsItselfAndWidened(t *testing.T) {
	onnxtest.Judge(t, `(float16[n, 2, 2] X, float16[3, 2, 2] W) => (L, P) { A = Neg(X) L = Less(A, W) P = MatMul(A, W) }`,
		`float16[1, 2, 2] random, float16[3, 2, 2] random`, `float16[3, 2, 2] random, float16[3, 2, 2] random`)
}

func TestOutputThatNothingGives(t *testing.T) {
	onnxtest.Refused(t, `(float X) => (Y) { Z = Neg(X) }`, `output "Y": nothing gives its value`)
}

func TestNodeWithoutAnOperator(t *testing.T) {
	onnxtest.Refused(t, `(float X) => (Y) { Y = ""(X) }`, `an operator without a name, at the node "Y"`)
}
