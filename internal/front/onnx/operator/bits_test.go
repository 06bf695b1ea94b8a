package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// The results here are those of onnxruntime, or of ONNX's reference where that lacks an operator.

func TestBits(t *testing.T) {
	onnxtest.Check(t, `(uint8[?] A, uint8[3] B) => (Y) { Y = BitShift<direction="LEFT">(A, B) }`,
		`uint8[3] {1, 129, 255}, uint8[3] {7, 1, 0} => uint8[3] {128, 2, 255}`,
		`uint8[1] {1}, uint8[3] {8, 64, 255} => uint8[3] {0}`)
	onnxtest.Check(t, `(uint64[?] A) => (Y) { Y = BitShift<direction="RIGHT">(A, uint64[1] {2}) }`,
		`uint64[2] {18446744073709551615, 5} => uint64[2] {4611686018427387903, 1}`)
	onnxtest.Check(t, `(int8[?] A) => (Y) { Y = BitwiseNot(A) }`,
		`int8[3] {0, -128, 5} => int8[3] {-1, 127, -6}`)
	onnxtest.Check(t, `(int64[?] A, int64 B) => (Y) { Y = BitwiseAnd(A, B) }`,
		`int64[2] {4611686018427387910, -1}, int64 {3} => int64[2] {2, 3}`)
	onnxtest.Check(t, `(int64[?] A, int64 B) => (Y) { Y = BitwiseOr(A, B) }`,
		`int64[2] {4611686018427387910, -1}, int64 {3} => int64[2] {4611686018427387911, -1}`)
	onnxtest.Check(t, `(int64[?] A, int64 B) => (Y) { Y = BitwiseXor(A, B) }`,
		`int64[2] {4611686018427387910, -1}, int64 {3} => int64[2] {4611686018427387909, -4}`)
	onnxtest.Check(t, `<opset: 26> (float[?] A) => (Y) { Y = BitCast<to=6>(A) }`,
		`float[2] {1, -2} => int32[2] {1065353216, -1073741824}`)
	onnxtest.Check(t, `<opset: 26> (uint16 A) => (Y) { Y = BitCast<to=10>(A) }`,
		`uint16 {15360} => float16 {1}`)
	onnxtest.Refused(t, `<opset: 26> (float X) => (Y) { Y = BitCast<to=int64>(X) }`, "same number of bits")
}
