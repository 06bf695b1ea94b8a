package onnxsuite

import (
	"fmt"
	"testing"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
)

const (
	wraps      = "the expected file wraps results below -128, where quantisation saturates"
	offCorners = "the expected file divides by an unrounded size, and so misses the corners; onnxruntime agrees with opcc"
)

// exceptions gives the reason for each backend test that does not pass.
var exceptions = map[string]string{

	"test_qlinearmatmul_2D_int8_float16": wraps, "test_qlinearmatmul_2D_int8_float32": wraps,
	"test_qlinearmatmul_3D_int8_float16": wraps, "test_qlinearmatmul_3D_int8_float32": wraps,

	"test_resize_downsample_scales_cubic_align_corners":  offCorners,
	"test_resize_downsample_scales_linear_align_corners": offCorners,

	"test_maxunpool_export_with_output_shape": "the expected file counts the indices through the default shape, " +
		"and not through output_shape, which MaxPool took them from; onnxruntime agrees with opcc",
}

// TestBackend runs each case with guard pages. -run Backend/avx2/conv picks an instruction set and some cases.
func TestBackend(t *testing.T) {
	plantest.Each(t, func(t *testing.T, e plantest.Engine) {
		var cases, passes int
		eachCase(t, func(t *testing.T, name string, c backendCase) {
			cases++
			switch err, reason := c.run(t, e), exceptions[name]; {
			case err == nil && reason != "":
				t.Error("it passes, so take it from the exceptions")
			case err == nil:
				passes++
			case reason != "":
				t.Skipf("%s: %v", reason, err)
			default:
				t.Error(err)
			}
		})
		t.Logf("%d of %d pass", passes, cases)
	})
}

// TestPrinted checks that each case that compiles gives the same bits as a printed plan.
func TestPrinted(t *testing.T) {
	eachCase(t, func(t *testing.T, _ string, c backendCase) {
		if _, err := compiler.CompileModel("model.onnx", c.file, compiler.Options{}); err != nil {
			t.Skip(err)
		}
		onnxtest.CheckPrinted(t, plantest.Native()[0], c.file, c.args)
	})
}

func (c backendCase) run(t *testing.T, e plantest.Engine) error {
	prog, err := compiler.CompileModel("model.onnx", c.file, e.Options())
	if err != nil {
		return fmt.Errorf("refused: %w", err)
	}
	got, err := e.Load(t, prog)((&plantest.Fence{}).Context(), c.args, nil)
	if err != nil {
		return fmt.Errorf("failed: %w", err)
	}
	for i, want := range c.want {
		if err := onnxtest.Within(got[i], want, 1e-3); err != nil {
			return fmt.Errorf("wrong: output %d: %w", i, err)
		}
	}
	return nil
}
