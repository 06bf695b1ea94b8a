package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// The results here are those of onnxruntime, or of ONNX's reference where that lacks an operator.

func TestResize(t *testing.T) {
	onnxtest.Check(t, `(int32[?, ?] A) => (Y) { Y = Resize(A, , float[2] {2, 2}) }`,
		`int32[1, 2] {1, 2} => int32[2, 4] {1, 1, 2, 2, 1, 1, 2, 2}`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, float[4] C) => (Y)
		{ Y = Resize<nearest_mode="ceil", coordinate_transformation_mode="asymmetric">(A, , C) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, float[4] {1, 1, 1, 1.5} => float[1, 1, 2, 4] {1, 5, 2, 2, 8, 3, 0, 0}`,
		`float[1, 1, 1, 1] {1}, float[4] {1, 1, 0, 1} => error "a scale must be above 0"`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, int64[4] D) => (Y) { Y = Resize<mode="linear">(A, , , D) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, int64[4] {1, 1, 3, 2} => float[1, 1, 3, 2] {2, 2.75, 4.375, 1.75, 6.75, 0.75}`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A) => (Y)
		{ Y = Resize<mode="linear", coordinate_transformation_mode="align_corners">(A, , float[4] {1, 1, 1, 0.5}) }`,
		`float[1, 1, 1, 7] {1, 5, 2, 8, 3, 0, 7} => float[1, 1, 1, 3] {1, 8, 7}`)
	onnxtest.Check(t, `(float[?, ?] A) => (Y)
		{ Y = Resize<nearest_mode="floor", coordinate_transformation_mode="asymmetric">(A, , float[2] {1, 0.7}) }`,
		`float[1, 10] {0, 1, 2, 3, 4, 5, 6, 7, 8, 9} => float[1, 7] {0, 1, 2, 4, 5, 7, 8}`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A) => (Y) { Y = Resize<mode="cubic", antialias=1, exclude_outside=1, axes=[3]>(A, , , int64[1] {3}) }`,
		`float[1, 1, 1, 7] {1, 5, 2, 8, 3, 0, 7} => float[1, 1, 1, 3] {2.892523, 4.63735, 3.269025}`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A) => (Y)
		{ Y = Resize<mode="linear", axes=[2, 3], keep_aspect_ratio_policy="not_larger">(A, , , int64[2] {9, 5}) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0} => float[1, 1, 3, 5] {1, 2.6, 5, 3.2, 2, 3.8, 3.96, 4.2, 2.4, 1.2, 8, 6, 3, 1.2, 0}`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A) => (Y)
		{ Y = Resize<mode="linear", axes=[3], coordinate_transformation_mode="tf_crop_and_resize", extrapolation_value=9.0>(A, float[2] {0.25, 1.25}, , int64[1] {4}) }`,
		`float[1, 1, 1, 7] {1, 5, 2, 8, 3, 0, 7} => float[1, 1, 1, 4] {3.5, 5.5, 3.5, 9}`)
	onnxtest.Check(t, `(uint8[?, ?] A) => (Y) { Y = Resize<mode="linear">(A, , float[2] {1, 2}) }`,
		`uint8[1, 2] {0, 255} => uint8[1, 4] {0, 64, 191, 255}`)
	onnxtest.Check(t, `<opset: 10> (float[?, ?, ?, ?] A) => (Y) { Y = Resize(A, float[4] {1, 1, 1, 0.6}) }`,
		`float[1, 1, 1, 7] {1, 5, 2, 8, 3, 0, 7} => float[1, 1, 1, 4] {1, 2, 3, 0}`)
	onnxtest.Check(t, `<opset: 7> (float[?, ?, ?, ?] A) => (Y) { Y = Upsample<mode="linear", scales=[1.0, 1.0, 1.0, 2.0]>(A) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0} => float[1, 1, 2, 6] {1, 3, 5, 3.5, 2, 2, 8, 5.5, 3, 1.5, 0, 0}`)
}
