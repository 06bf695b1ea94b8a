package operator_test

import (
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// The results here are those of onnxruntime, or of ONNX's reference where that lacks an operator.

func TestGridSample(t *testing.T) {
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, float[1, 1, 3, 2] B) => (Y) { Y = GridSample(A, B) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, float[1, 1, 3, 2] {-1.25, 0.25, 0.5, -0.5, 3.5, 0.75} => float[1, 1, 1, 3] {0.78125, 2.75, 0}`,
		`float[1, 1, 1, 1] {inf}, float[1, 1, 3, 2] {1e30} => float[1, 1, 1, 3] {0}`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, float[1, 1, 3, 2] B) => (Y) { Y = GridSample<mode="nearest", padding_mode="border">(A, B) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, float[1, 1, 3, 2] {-1.25, 0.25, 0.5, -0.5, 3.5, 0.75} => float[1, 1, 1, 3] {8, 2, 0}`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, float[1, 1, 3, 2] B) => (Y) { Y = GridSample<mode="cubic", padding_mode="reflection">(A, B) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, float[1, 1, 3, 2] {-1.25, 0.25, 0.5, -0.5, 3.5, 0.75} =>
		float[1, 1, 1, 3] {6.656952, 2.820312, 7.670288}`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, float[1, 1, 3, 2] B) => (Y) { Y = GridSample<padding_mode="reflection", align_corners=1>(A, B) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, float[1, 1, 3, 2] {-1.25, 0.25, 0.5, -0.5, 3.5, 0.75} => float[1, 1, 1, 3] {4.96875, 3, 5.1875}`)
	onnxtest.Check(t, `(float[?, ?, ?] A, int64[4] B) => (Y) { Y = AffineGrid(A, B) }`,
		`float[1, 2, 3] {1, 0.5, 0, -1, 2, 3}, int64[4] {1, 1, 2, 2} => float[1, 2, 2, 2] {-0.75, 2.5, 0.25, 1.5, -0.25, 4.5, 0.75, 3.5}`)
}

func TestDeformConv(t *testing.T) {
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, float[1, 4, 1, 2] C, float[1, 2, 1, 2] E) => (Y)
		{ Y = DeformConv<strides=[2, 1]>(A, float[1, 1, 1, 2] {1, -2}, C, float[1] {3}, E) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, float[1, 4, 1, 2] {0.5, 0, -1, 0.25, 0, 1.5, 0, 0}, float[1, 2, 1, 2] {1, 0.5, 2, 1} =>
		float[1, 1, 1, 2] {-17, 5.125}`)
}

func TestRegionsOfInterest(t *testing.T) {
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, float[2, 4] B, int64[2] C) => (Y) { Y = RoiAlign<output_width=2>(A, B, C) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, float[2, 4] {0, 0, 3, 2, -4, 0.5, 2.5, 1}, int64[2] {0, 0} =>
		float[2, 1, 1, 2] {4.34375, 1.9375, 0, 3.083984}`,
		`float[1, 1, 1, 1] {1}, float[2, 4] {0}, int64[2] {0, 1} => error "is in image 1"`,
		`float[1, 1, 1, 1] {1}, float[2, 4] {nan}, int64[2] {0} => error "an edge at NaN"`)
	onnxtest.Check(t, `<opset: 10> (float[?, ?, ?, ?] A, float[1, 4] B, int64[1] C) => (Y)
		{ Y = RoiAlign<mode="max", sampling_ratio=2>(A, B, C) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, float[1, 4] {0, 0, 2, 1}, int64[1] {0} => float[1, 1, 1, 1] {3}`)
	onnxtest.Check(t, `(float[?, ?, ?, ?] A, float[2, 5] B) => (Y) { Y = MaxRoiPool<pooled_shape=[1, 2], spatial_scale=0.5>(A, B) }`,
		`float[1, 1, 2, 3] {1, 5, 2, 8, 3, 0}, float[2, 5] {0, 0, 0, 4, 2, 0, 20, 20, 30, 30} => float[2, 1, 1, 2] {8, 5, 0, 0}`)
}
