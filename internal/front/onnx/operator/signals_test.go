package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// The results here are those of onnxruntime, or of ONNX's reference where that lacks an operator.

func TestFourier(t *testing.T) {
	onnxtest.Check(t, `(float[?, ?, ?] A, int64 C) => (Y) { Y = DFT(A, , C) }`,
		`float[2, 3, 1] {1, 2, 4, 0, 3, 9}, int64 {1} => float[2, 3, 2] {7, 0, -2, 1.732051, -2, -1.732051, 12, 0, -6, 5.196152, -6, -5.196152}`,
		`float[1, 1, 1] {1}, int64 {2} => error "the last axis"`)
	onnxtest.Check(t, `<opset: 17> (float[?, ?, ?] A) => (Y) { Y = DFT<axis=0, inverse=1>(A, int64 {2}) }`,
		`float[3, 1, 2] {1, 2, 4, 0, 3, 9} => float[2, 1, 2] {2.5, 1, -1.5, 1}`)
	onnxtest.Check(t, `(float[?, ?, ?] A) => (Y) { Y = DFT<inverse=1, onesided=1>(A) }`,
		`float[1, 3, 2] {6, 0, -2, 2, -2, 0} => float[1, 4, 1] {0, 1, 2, 3}`)
	onnxtest.Check(t, `(float[?, ?, ?] A, float[3] C) => (Y) { Y = STFT(A, int64 {2}, C) }`,
		`float[1, 6, 1] {1, 2, 4, 0, 3, 9}, float[3] {0.5, 1, 0.25} => float[1, 2, 2, 2] {3.5, 0, -1, -0.8660248, 2.75, 0, 1.625, 0.6495187}`,
		`float[1, 2, 1] {1}, float[3] {1} => error "does not fit in the signal"`)
}

func TestWindows(t *testing.T) {
	onnxtest.Check(t, `(int64 A) => (Y) { Y = HannWindow(A) }`,
		`int64 {4} => float[4] {0, 0.5, 1, 0.5}`)
	onnxtest.Check(t, `(int64 A) => (Y) { Y = HammingWindow<periodic=0>(A) }`,
		`int64 {4} => float[4] {0.0869565, 0.7717391, 0.7717391, 0.0869565}`)
	onnxtest.Check(t, `(int64 A) => (Y) { Y = BlackmanWindow(A) }`,
		`int64 {5} => float[5] {0, 0.2007702, 0.8492299, 0.8492299, 0.2007702}`)
	onnxtest.Check(t, `(int64 A) => (Y) { Y = MelWeightMatrix(A, int64 {14}, int64 {16000}, float {20}, float {8000}) }`,
		`int64 {2} => float[8, 2] {1, 0, 0, 1, 0, 0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}`)
}
