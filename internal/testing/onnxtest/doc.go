// Package onnxtest makes ONNX models from text, and runs them for tests as package plantest runs plans.
// [Check] compares with results that a test gives, [Judge] with those of package onnxref, and [Refused] expects an error.
//
// The text is ONNX's own textual syntax, with less to write:
//
//	<opset: 17, ai.onnx.ml: 3>                  // optional: DefaultOpset, and a version for each domain in use
//	(float[n, 3] X, int64 k, bool[?] "a/mask") => (Y, float[n] Z)
//	<float[3, 2] W = {1, 2, 3, 4, 5, 6}, float[2] B = random>    // optional initializers
//	{
//		[first] T = Gemm<alpha=0.5>(X, W, B)    // a node's name is optional
//		U = Clip(Relu(T), , 6.0)                // calls nest, and an input may be left out
//		V = Reshape(U, [-1, 1])                 // constants: 2, 0.5, true, [1, 2], [0.5], int32[2] {1, 2}
//		Y = If<then_branch = () => (A) { A = local.Scale(V) }, else_branch = () => (B) { B = Neg(V) }>(true)
//		Z = Cast<to=float>(ArgMax<axis=1, keepdims=0>(X))
//	}
//	local.Scale<by=2.0>(A) => (B) { B = Mul(A, Constant<value_float: float = @by>()) }
//
// The type float is a scalar, float[] has no known rank, and ? is a size without a name. There are also seq(T),
// optional(T) and map(int64, T). An attribute's kind follows from its value, or is stated, as in pads: ints = [].
//
// A tensor is a type and its cells: float[2] {1, nan}, string {"a"}, or float[2, 3] {7} for one value throughout.
// The word random in place of the cells gives seeded floats from -2 to 2, or small integers, and random(0, 9) gives
// values between those bounds. A third argument is the seed.
package onnxtest
