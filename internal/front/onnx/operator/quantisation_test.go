package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

func TestQuantizeLinear(t *testing.T) {
	onnxtest.Check(t, `<opset: 23> (float[2, n] X) => (Bytes, Rows, Blocks) {
		Bytes = QuantizeLinear(X, 2.0, uint8 {1})
		Rows = QuantizeLinear<axis=0, output_dtype=int8>(X, [1.0, 0.5])
		Blocks = QuantizeLinear<block_size=2>(X, float[2, 2] {1, 2, 4, 8}, int4[2, 2] {0, 1, 2, -3})
	}`,
		// A tie goes to the even number before the zero point is added.
		`float[2, 3] {1, 3, 5, -inf, 1e30, -4} => uint8[2, 3] {1, 3, 3, 0, 255, 0}, int8[2, 3] {1, 3, 5, -128, 127, -8}, int4[2, 3] {1, 3, 3, -8, 7, -3}`,
		`float[2, 5] {0} => error "y_scale must have the shape [2, 3]"`)
	onnxtest.Refused(t, `<opset: 23> (float[2] X) => (Y) { Y = QuantizeLinear(X, 1.0, int64 {0}) }`, "not to i64")
	onnxtest.Refused(t, `<opset: 23> (float[2] X) => (Y) { Y = QuantizeLinear<output_dtype=int8>(X, 1.0, uint8 {0}) }`, "output_dtype is i8")
}

func TestDequantizeLinear(t *testing.T) {
	onnxtest.Check(t, `<opset: 23> (int8[n, 2] X, uint4[m] N, float[k] S) => (Columns, Blocks, Half) {
		Columns = DequantizeLinear(X, S, int8[2] {127, -128})
		Blocks = DequantizeLinear<axis=0, block_size=2>(N, [1.0, 0.5], uint4[2] {15, 1})
		Half = DequantizeLinear<output_dtype=float16>(int32[1] {100000}, 0.5)
	}`,
		`int8[1, 2] {-128, 127}, uint4[3] {0, 15, 4}, [1.0, 2.0] => float[1, 2] {-255, 510}, [-15.0, 0.0, 1.5], float16[1] {50000}`,
		`int8[1, 2] {0}, uint4[3] {0}, [1.0, 2.0, 3.0] => error "x_scale must have 1 or 2 values"`)
}

func TestDynamicQuantizeLinear(t *testing.T) {
	onnxtest.Check(t, `(float[n] X) => (Y, Scale, Zero) { Y, Scale, Zero = DynamicQuantizeLinear(X) }`,
		`[-10.0, 3.0, 500.0] => uint8[3] {0, 7, 255}, 2.0, uint8 {5}`,
		`[-510.0, -4.0] => uint8[2] {0, 253}, 2.0, uint8 {255}`,
		`[0.0] => uint8[1] {0}, 1.0, uint8 {0}`,
		`float[0] {} => uint8[0] {}, 1.0, uint8 {0}`)
}

func TestIntegerProducts(t *testing.T) {
	// An f32 cannot hold this sum, and pairs of its terms would saturate in 16 bits.
	onnxtest.Check(t, `(uint8[m, k] A, int8[k, n] B) => (Y) { Y = MatMulInteger(A, B) }`,
		`uint8[1, 1001] {255}, int8[1001, 1] {127} => int32[1, 1] {32417385}`)
	onnxtest.JudgeBy(t, `(uint8[m, 3] A, int8[b, 3, n] B, uint8[m] ZA, int8[b, 1, n] ZB) => (Y)`,
		`Y = MatMulInteger(A, B, ZA, ZB)`,
		`Y = MatMul(Sub(Cast<to=int32>(A), Unsqueeze(Cast<to=int32>(ZA), [1])), Sub(Cast<to=int32>(B), Cast<to=int32>(ZB)))`,
		`uint8[3, 3] random(0, 255), int8[2, 3, 5] random(-128, 127), uint8[3] random(0, 255), int8[2, 1, 5] random(-128, 127)`)
	onnxtest.Check(t, `(int8[m, 2] A) => (Y) {
		Y = QLinearMatMul(A, 0.5, int8 {1}, int8[2, 2] {1, 3, 2, 4}, [1.0, 2.0], int8[2] {0, 1}, 1.0, int8 {-1})
	}`, `int8[3, 2] {2, 3, 127, 127, -128, 1} => int8[3, 2] {1, 7, 127, 127, -65, -128}`)
	onnxtest.Refused(t, `(uint8[2, 2] A) => (Y) { Y = MatMulInteger(A, A, A) }`, "must have the size 1")
	onnxtest.Refused(t, `(int32[2, 2] A) => (Y) { Y = MatMulInteger(A, A) }`, "must be i8 or u8")
}

func TestIntegerConvolutions(t *testing.T) {
	const window = `<group=2, pads=[1, 0, 2, 1], strides=[2, 1], dilations=[1, 2]>`
	onnxtest.JudgeBy(t, `(uint8[n, 4, h, w] X) => (Y) <int8[6, 2, 3, 2] W = random(-128, 127), int8[6] Z = random>`,
		`Y = ConvInteger`+window+`(X, W, uint8 {9}, Z)`,
		`filters = Sub(Cast<to=double>(W), Reshape(Cast<to=double>(Z), [6, 1, 1, 1]))
		Y = Cast<to=int32>(Round(Conv`+window+`(Sub(Cast<to=double>(X), double {9}), filters)))`,
		`uint8[2, 4, 5, 4] random(0, 255)`)
	onnxtest.Check(t, `(uint8[n, 1, w] X) => (Y) {
		Y = QLinearConv<pads=[1, 0]>(X, 0.5, uint8 {10}, int8[2, 1, 2] {1, 1, -1, 2}, [1.0, 4.0], int8 {0}, 1.0, uint8 {3}, int32[2] {2, 0})
	}`, `uint8[1, 1, 3] {12, 255, 0} => uint8[1, 2, 3] {5, 127, 121, 11, 255, 0}`)
}
