package execute

import "github.com/opcc/opcc/tensor"

func init() {
	// positives gives the count of the positive cells of a column, and those cells.
	routines["positives"] = func(_ *Machine, args []tensor.Tensor) ([]tensor.Tensor, error) {
		var kept []float64
		for _, x := range args[0].Float64s() {
			if x > 0 {
				kept = append(kept, x)
			}
		}
		return []tensor.Tensor{tensor.Scalar(len(kept)), tensor.Of(kept, len(kept), 1)}, nil
	}
}
