package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// The weights are 1, 2, 3 and 4, 5, 6, in blocks of two. The identity shows them dequantised.
func TestMatMulNBits(t *testing.T) {
	onnxtest.Check(t, microsoft+`(float[m, 3] A) => (Symmetric, Packed, Reordered, TwoBits)
		<uint8[2, 2, 1] B = {33, 3, 84, 6}, float[4] S = {1, 2, 3, 4}> {
		Symmetric = com.microsoft.MatMulNBits<K=3, N=2, block_size=2>(A, B, S, , , [100.0, 0.0])
		Packed = com.microsoft.MatMulNBits<K=3, N=2, block_size=2>(A, B, S, uint8[2] {16, 50})
		Reordered = com.microsoft.MatMulNBits<K=3, N=2, block_size=2>(A, B, S, [0.0, 1.0, 2.0, 3.0], int32[3] {1, 0, 0})
		TwoBits = com.microsoft.MatMulNBits<K=3, N=1, bits=2, block_size=4>(A, uint8[1, 1, 1] {52}, [2.0])
	}`, `float[3, 3] {1, 0, 0, 0, 1, 0, 0, 0, 1} => float[3, 2] {93, -12, 94, -9, 90, -8}, float[3, 2] {1, 6, 2, 9, 4, 12},
		float[3, 2] {0, 4, 2, 9, 3, 12}, float[3, 1] {-4, -2, 2}`)
	onnxtest.Refused(t, microsoft+`(float[1, 3] A) => (Y) { Y = com.microsoft.MatMulNBits<K=3, N=1, bits=3, block_size=4>(A, uint8[2] {0}, [1.0]) }`,
		"bits other than 2, 4 or 8")
}

func TestGatherBlockQuantized(t *testing.T) {
	onnxtest.Check(t, microsoft+`(int64[n] I) => (Packed, Signed, Along) <float[2, 2] S = {1, 2, 3, 4}> {
		Packed = com.microsoft.GatherBlockQuantized<block_size=2>(uint8[2, 2] {33, 67, 101, 135}, I, S)
		Signed = com.microsoft.GatherBlockQuantized<block_size=2>(int4[2, 3] {1, 2, 3, -4, -5, -6}, I, S, int4[2, 2] {0, 0, 1, -8})
		Along = com.microsoft.GatherBlockQuantized<block_size=2, gather_axis=1>(int4[2, 3] {1, 2, 3, -4, -5, -6}, I, S)
	}`,
		`[-1, 0] => float[2, 4] {-9, -6, -4, 0, -7, -6, -10, -8}, float[2, 3] {-15, -18, 8, 1, 2, 6}, float[2, 2] {6, 1, -24, -12}`,
		`[2] => error "the index 2 is outside an axis of size 2"`)
}

// The range of A is 510, so it is quantised in steps of 2, and 3 becomes 4.
func TestMicrosoftIntegerProducts(t *testing.T) {
	onnxtest.Check(t, microsoft+`(float[m, 2] A) => (Dynamic, Given, Restored, Attended) <int8[2, 2] B = {1, 0, 2, 3}, float[2] S = {1, 0.5}> {
		Dynamic = com.microsoft.DynamicQuantizeMatMul(A, B, S, int8[2] {0, 1}, [0.0, 100.0])
		q = com.microsoft.QuantizeLinear(A, 2.0, uint8 {5})
		Given = com.microsoft.MatMulIntegerToFloat(q, B, 2.0, S, uint8 {5})
		Restored = com.microsoft.DequantizeLinear(q, 2.0, uint8 {5})
		Attended = com.microsoft.QAttention<num_heads=1>(Unsqueeze(q, [0]), int8[2, 3] {0, 0, 1, 0, 0, 2}, [0.0, 0.0, 1.0], 2.0, 0.5, , uint8 {5})
	}`, `float[2, 2] {-10, 3, 500, 0} => float[2, 2] {-2, 109, 500, -150}, float[2, 2] {-2, 6, 500, 0}, float[2, 2] {-10, 4, 500, 0}, float[1, 2, 1] {125.5}`)
}
