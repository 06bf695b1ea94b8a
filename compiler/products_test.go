package compiler_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
)

// The weights span several blocks both ways, and the rows leave each lower tile.
func TestConstantProducts(t *testing.T) {
	onnxtest.JudgeOn(t, plantest.Native()[:1], "(float[n, 270] X) => (Y) { Y = Relu(MatMul(X, float[270, 290] random)) }",
		"float[1, 270] random", "float[11, 270] random", "float[27, 270] random")
	for rows := range 6 {
		onnxtest.Judge(t, fmt.Sprintf("(float[2, %d, 5] X) => (Y) { Y = MatMul(X, float[2, 5, 19] random) }", 6+rows), fmt.Sprintf("float[2, %d, 5] random", 6+rows))
	}
}

func TestSoftmaxDividesItsProduct(t *testing.T) {
	const plain = "(float[r, n] S, float[n, 2] V) => (Y) { Y = MatMul(Softmax(S), V) }"
	onnxtest.Judge(t, plain, "float[5, 21] random, float[21, 2] random", "float[2, 0] {}, float[0, 2] {}")
	onnxtest.Check(t, plain, "float[2, 4] {0, 0, 0, 0, 0, inf, 0, 0}, float[4, 2] {3e38} => float[2, 2] {3e38, 3e38, nan, nan}")

	const withoutNaN = "(float[r, n] S, float[n, 2] V) => (Y) { P = Softmax(S)  Y = MatMul(Where(IsNaN(P), 0.0, P), V) }"
	assert.Zero(t, countInKernels(t, withoutNaN, graph.NotEqual))
	onnxtest.Check(t, withoutNaN, "float[4, 2] {-inf, -inf, 1, nan, inf, 1, 5, 5}, float[2, 2] {1, 2, 3, inf} => float[4, 2] {0, nan, 0, nan, 0, nan, 2, inf}")
}
