package onnx_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func TestBranchesOfDifferentSizes(t *testing.T) {
	onnxtest.Check(t, `(float[n] X, bool C) => (Y) {
		Y = If<then_branch = () => (A) { A = Concat<axis=0>(X, X) }, else_branch = () => (B) { B = Neg(X) }>(C) }`,
		"float[2] {1, 2}, true => float[4] {1, 2, 1, 2}",
		"float[2] {1, 2}, false => float[2] {-1, -2}")
}

// squeezed is how PyTorch exports X.squeeze(1).
const squeezed = `S = If<then_branch = () => (A) { A = Squeeze(X, [1]) }, else_branch = () => (B) { B = Identity(X) }>(Equal(Gather(Shape(X), 1), 1))`

func TestBranchesOfDifferentRanks(t *testing.T) {
	onnxtest.Check(t, "(float[2, n] X) => (Y) {"+squeezed+" Y = ReduceMax<keepdims=0>(Add(S, Cast<to=float>(Size(Shape(S))))) }",
		"float[2, 1] {1, 2} => 3.0",
		"float[2, 2] {1, 2, 3, 4} => 6.0")
	onnxtest.Check(t, "(float[2, n] X) => (float[2] Y) {"+squeezed+" Y = Neg(S) }",
		"float[2, 1] {1, 2} => float[2] {-1, -2}",
		`float[2, 2] {0} => error "these inputs take else_branch"`)
	onnxtest.Refused(t, "(float[2, n] X) => (Y) {"+squeezed+" Y = Neg(S) }", "the ranks of its results depend")
}

func TestLoop(t *testing.T) {
	onnxtest.Check(t, `(int64 M, float[n] X) => (Grown, Sums) {
		Grown, Sums = Loop<body = (i, go, G) => (again, H, S) {
			H = Concat<axis=0>(G, Unsqueeze(Cast<to=float>(i), [0]))
			S = ReduceSum(H)
			again = Less(ReduceSum<keepdims=0>(H), 13.0)
		}>(M, true, X) }`,
		"2, float[1] {10} => float[3] {10, 0, 1}, float[2, 1] {10, 11}",
		"9, float[1] {10} => float[4] {10, 0, 1, 2}, float[3, 1] {10, 11, 13}",
		"0, float[1] {10} => float[1] {10}, float[0, 1] {}")
	onnxtest.Check(t, `(int64 M) => (Y) { Y = Loop<body = (i, go) => (go, R) { R = Range(0, i, 1) }>(M, ) }`,
		"1 => int64[1, 0] {}",
		`2 => error "a loop gives i64[1] after a size of 0"`)
}

func TestScanAlongOtherAxes(t *testing.T) {
	onnxtest.Check(t, `(int32[2, n] X) => (Total, Running) {
		Total, Running = Scan<num_scan_inputs=1, scan_input_axes=[1], scan_input_directions=[1], scan_output_axes=[-1],
			body = (S, C) => (T, U) { T = Add(S, C)  U = Identity(T) }>(int32[2] {0, 0}, X) }`,
		"int32[2, 3] {1, 2, 3, 10, 20, 30} => int32[2] {6, 60}, int32[2, 3] {3, 5, 6, 30, 50, 60}")
}

func TestSequencesThatChangeAtRunTime(t *testing.T) {
	onnxtest.Check(t, `(int64 M, int64 P) => (All, One, N) {
		S = Loop<body = (i, go, R) => (go, T) { T = SequenceInsert(R, Unsqueeze(Range(0, Add(i, 1), 1), [0]), 0) }>(M, , SequenceEmpty<dtype=int64>())
		All = ConcatFromSequence<axis=1>(S)
		One = SequenceAt(SequenceErase(S, 0), P)
		N = SequenceLength(S) }`,
		"3, -2 => int64[1, 6] {0, 1, 2, 0, 1, 0}, int64[1, 2] {0, 1}, 3",
		`3, 2 => error "a sequence of 2 has no position 2"`,
		`0, 0 => error "the sequence is empty"`)
	onnxtest.Check(t, `(float[n] X) => (Y) {
		Y = ConcatFromSequence<axis=0, new_axis=1>(SequenceMap<body = (P) => (Q) { Q = ReduceSum(P) }>(SplitToSequence(X, 2))) }`,
		"float[5] {1, 2, 3, 4, 5} => float[3, 1] {3, 7, 5}")
}

func TestFunctions(t *testing.T) {
	onnxtest.Check(t, `(float[2] X) => (Y, Z) { Y = local.Twice<by=3.0>(X)  Z = local.Twice(X, 5.0) }
		local.Twice<by=2.0>(A, Top) => (B) { B = Clip(local.Scale<factor: float = @by>(local.Scale<factor: float = @by>(A)), , Top) }
		local.Scale<factor=1.0>(A) => (B) { B = Mul(A, Constant<value_float: float = @factor>()) }`,
		"float[2] {1, 2} => float[2] {9, 18}, float[2] {4, 5}")
}
