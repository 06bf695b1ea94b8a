package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func TestEinsum(t *testing.T) {
	onnxtest.JudgeBy(t, `(float[n, 3, 4] A, float[4, m] B, float[m, 2] C, int64[k, 2, k] D) => (Implicit, Chain, Batched, Outer, Total, Diagonal, Trace)`,
		`Implicit = Einsum<equation="...zj, jA">(A, B)
		Chain = Einsum<equation="nij,kl,jk->lin">(A, C, B)
		Batched = Einsum<equation="...ij,...kj->k...i">(A, Slice(A, [0], [1]))
		Outer = Einsum<equation="jk,kl->jkl">(B, C)
		Total = Einsum<equation="nij,jk->">(A, B)
		Diagonal = Einsum<equation="iji->ji">(D)
		Trace = Einsum<equation="iji">(D)`,
		`Implicit = Transpose<perm=[0, 2, 1]>(MatMul(A, B))
		Chain = Transpose(MatMul(MatMul(A, B), C))
		Batched = Transpose<perm=[2, 0, 1]>(MatMul(A, Transpose(Gather(A, 0))))
		Outer = Mul(Unsqueeze(B, [2]), C)
		Total = ReduceSum<keepdims=0>(MatMul(A, B))
		Diagonal = Transpose(ReduceSum<keepdims=0>(Mul(D, int64[3, 1, 3] {1, 0, 0, 0, 1, 0, 0, 0, 1}), [2]))
		Trace = ReduceSum<keepdims=0>(Diagonal, [1])`,
		`float[2, 3, 4] random, float[4, 5] random, float[5, 2] random, int64[3, 2, 3] random`)
}

func TestEinsumRefusals(t *testing.T) {
	for equation, message := range map[string]string{
		"ij":          "1 terms, but there are 2 inputs",
		"ijk,jk":      `the term "ijk" does not suit`,
		"i,jk":        `the term "i" does not suit`,
		"i1,jk":       "must be letters",
		"......,jk":   "at most one ellipsis",
		"ij,kl->m":    "must be in an input",
		"ij,kl->ii":   "in the output once",
		"ii,jk":       "differ in size",
		"ij,jk->ik":   "does not broadcast",
		"ij,kl->i->j": "must be letters",
	} {
		onnxtest.Refused(t, `(float[2, 3] X) => (Y) { Y = Einsum<equation="`+equation+`">(X, X) }`, message)
	}
}
