package compiler

import (
	"context"

	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// constantTarget is the machine that constants are computed on. It is interpreted, so a plan gives the same bytes on
// every host. Its wide vectors amortise the interpreter's overhead.
var constantTarget = &vir.Target{Name: "const", VectorBytes: 64, Registers: 32, FastFMA: true, MaskedMemory: true}

// evaluate runs a function that has no parameters.
func (b *budget) evaluate(ctx context.Context, f *graph.Func) ([]tensor.Tensor, error) {
	s, err := b.schedule(f, true)
	if err != nil {
		return nil, err
	}
	kernels := make([]rt.Kernel, len(s.Fused.Groups))
	for i, g := range s.Fused.Groups {
		code := portable.Compile(Lower(g, constantTarget))
		kernels[i] = rt.Kernel{Code: code.Run, BlockBytes: code.BlockBytes, LaunchConfig: g.Launch}
	}
	run, err := execute.New(s, kernels, execute.Options{Threads: b.Threads, MemoryLimit: b.MemoryLimit})
	if err != nil {
		return nil, err
	}
	return run.Run(ctx)
}
