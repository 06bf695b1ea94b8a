package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// The results are onnxruntime 1.24's, but for QLinearReduceMean, which it cannot run.
func TestMicrosoftQLinearOperators(t *testing.T) {
	for _, c := range [][2]string{
		{`QLinearAdd(uint8[2, 2] {121, 131, 193, 243}, float {0.3}, uint8 {100}, uint8[2] {8, 36}, float {0.7}, uint8 {9}, float {0.9}, uint8 {30})`,
			"uint8[2, 2] {36, 61, 60, 99}"},
		{`QLinearMul(int8[3] {38, 53, -31}, float {0.3}, int8 {4}, int8[3] {-23, 44, -10}, float {0.07}, int8 {0}, float {0.9}, int8 {1})`,
			"int8[3] {-17, 51, 9}"},
		{`QLinearSigmoid(uint8[4] {69, 211, 65, 104}, float {0.03}, uint8 {100}, float {0.003921569}, uint8 {0})`,
			"uint8[4] {72, 246, 66, 135}"},
		{`QLinearLeakyRelu<alpha=0.25>(int8[4] {17, 5, -50, -57}, float {0.3}, int8 {5}, float {0.2}, int8 {-3})`,
			"int8[4] {15, -3, -24, -26}"},
		{`QLinearSoftmax<axis=1, opset=13>(uint8[1, 2, 2] {221, 192, 214, 137}, float {0.01}, uint8 {100}, float {0.00390625}, uint8 {0})`,
			"uint8[1, 2, 2] {132, 162, 124, 94}"},
		{`QLinearSoftmax<axis=1, opset=11>(uint8[1, 2, 2] {209, 84, 115, 201}, float {0.01}, uint8 {100}, float {0.00390625}, uint8 {0})`,
			"uint8[1, 2, 2] {98, 28, 38, 91}"},
		{`QLinearAveragePool<kernel_shape=[2, 2], channels_last=1>(uint8[1, 2, 3, 2] {31, 77, 31, 116, 250, 34, 98, 103, 231, 52, 128, 67}, float {0.3}, uint8 {100}, float {0.37}, uint8 {90})`,
			"uint8[1, 1, 2, 2] {88, 79, 139, 63}"},
		{`QLinearGlobalAveragePool(uint8[1, 2, 1, 3] {5, 192, 15, 71, 127, 124}, float {0.3}, uint8 {100}, float {0.37}, uint8 {90})`,
			"uint8[1, 2, 1, 1] {66, 96}"},
		{`QLinearConv<channels_last=1>(uint8[1, 1, 3, 2] {29, 251, 191, 246, 23, 185}, float {0.03}, uint8 {100}, int8[2, 2, 1, 2] {-25, 4, 50, -27, 27, -41, -22, 56}, float {0.1}, int8 {0}, float {0.37}, uint8 {90}, int32[2] {700, -900})`,
			"uint8[1, 1, 2, 2] {142, 76, 115, 141}"},
		{`NhwcMaxPool<kernel_shape=[2, 2]>(uint8[1, 2, 3, 2] {107, 132, 74, 29, 108, 159, 116, 198, 92, 156, 197, 234})`,
			"uint8[1, 1, 2, 2] {116, 198, 197, 234}"},
		{`QLinearWhere(bool[3] {true, false, true}, uint8[3] {109, 10, 183}, float {0.3}, uint8 {100}, uint8[3] {135, 223, 117}, float {0.2}, uint8 {9}, float {0.47}, uint8 {80})`,
			"uint8[3] {86, 171, 133}"},
		{`QLinearConcat<axis=1>(float {0.47}, uint8 {80}, uint8[1, 2] {94, 15}, float {0.3}, uint8 {100}, uint8[1, 1] {117}, float {0.2}, uint8 {9})`,
			"uint8[1, 3] {76, 26, 126}"},
		{`QGemm<alpha=0.5, transB=1>(uint8[2, 3] {164, 197, 218, 55, 151, 205}, float {0.03}, uint8 {100}, int8[2, 3] {-29, -19, 40, 9, 1, 20}, float[2] {0.1, 0.2}, int8[2] {0, 0}, int32[2] {700, -900}, float {0.77}, uint8 {120})`,
			"uint8[2, 2] {123, 128, 130, 123}"},
		{`QGemm<transA=1>(uint8[3, 1] {130, 251, 192}, float {0.03}, uint8 {100}, int8[3, 2] {-54, -43, 5, 38, -52, 21}, float {0.1}, int8 {2})`,
			"float[1, 2] {-18.585, 17.502}"},
		{`MatMulInteger16(int16[1, 2] {30000, -7}, int16[2, 1] {-30000, 5})`,
			"int32[1, 1] {-900000035}"},
		{`DynamicQuantizeLSTM<hidden_size=1, direction="bidirectional">(float[2, 1, 2] {0.5, -1, 2, 0.3}, int8[2, 2, 4] {31, 34, 44, -38, 6, 36, -18, -38, -3, -51, -34, 42, 20, 43, 40, 45}, int8[2, 1, 4] {-23, -4, 14, -28, 50, -60, 40, 17}, , , , , , float[2] {0.02, 0.03}, int8[2] {0, 0}, float[2] {0.04, 0.01}, int8[2] {0, 0})`,
			"float[2, 2, 1, 1] {0.08009408, -0.01539219, -0.4216206, 0.02995881}"},
		{`QLinearReduceMean<axes=[1], keepdims=0>(uint8[2, 2] {1, 5, 9, 21}, 0.5, uint8 {1}, 0.25, uint8 {10})`, "uint8[2] {14, 38}"},
	} {
		onnxtest.Check(t, microsoft+"() => (Y) { Y = com.microsoft."+c[0]+" }", "=> "+c[1])
	}
	onnxtest.Refused(t, microsoft+"() => (Y) { Y = com.microsoft.QLinearConcat<axis=0>(1.0, uint8 {0}, uint8[1] {1}, 1.0) }", "needs a scale and a zero point")
}
