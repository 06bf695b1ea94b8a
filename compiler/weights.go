package compiler

import (
	"slices"

	"github.com/opcc/opcc/compiler/internal/quant"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// WeightTypes returns what [Options.WeightsAs] may name.
func WeightTypes() []tensor.Type {
	return []tensor.Type{tensor.Float16, tensor.BFloat16, tensor.Int8, tensor.Int4}
}

// Savings is the bytes of the weights that [Options.WeightsAs] has narrowed, before and after.
type Savings struct{ Before, After int64 }

// chooseWeights reads [Options.WeightsAs].
func (b *budget) chooseWeights() error {
	i := slices.IndexFunc(WeightTypes(), func(t tensor.Type) bool { return t.String() == b.WeightsAs })
	switch {
	case i >= 0:
		b.weights.Type = WeightTypes()[i]
		b.distinct = distinctConstants{} // each function lays out the weights that it multiplies by
	case b.WeightsAs != "":
		return status.Errorf(status.InvalidArguments, "weights can be stored as f16, bf16, i8 or i4, not as %q", b.WeightsAs)
	}
	return nil
}

func (b *budget) narrowWeights(f *graph.Func) (*graph.Func, error) {
	if b.weights.Type == tensor.Invalid {
		return f, nil
	}
	return quant.Weights(f, &b.weights, b.compute)
}
