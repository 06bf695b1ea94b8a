package compiler

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/loader"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Constants have the bits that AVX2's kernels give, so that a plan compiles to the same bytes on every host. A host
// runs machine code where that has those bits, and otherwise interprets AVX2's kernel.

// constantTarget returns the instruction set to lower a group for. AVX-512 has its own exp and log, and more lanes,
// so such a host uses AVX2. NEON has AVX2's bits in all but the order of sums and products.
func constantTarget(g *fused.Group, host *vir.Target) *vir.Target {
	dependsOnLanes := func(n *graph.Node) bool { return !n.Op.IsCellwise() && !n.Op.Has(graph.Moves) }
	if host == vir.NEON && !slices.ContainsFunc(g.Nodes, dependsOnLanes) {
		return vir.NEON
	}
	return vir.AVX2
}

// evaluate runs a function that has no parameters.
func (b *budget) evaluate(ctx context.Context, f *graph.Func) ([]tensor.Tensor, error) {
	s, err := b.schedule(f, true)
	if err != nil {
		return nil, err
	}
	pack([]*host.Func{s}, nil)
	native := b.Host != vir.Go && !isSmall(f)
	kernels := make([]rt.Kernel, len(s.Fused.Groups))
	for i, g := range s.Fused.Groups {
		if err := b.Stopped(g.Pos); err != nil {
			return nil, err
		}
		k := Lower(g, constantTarget(g, b.Host))
		if native && k.Target.RunsHere() {
			code, blockBytes, err := b.load(f.Name+"."+g.Name(), g.Pos, k)
			if err == nil {
				defer code.Close()
				kernels[i] = rt.Kernel{Code: code.Entry(0).Call, BlockBytes: blockBytes, LaunchConfig: g.Launch}
				continue
			} else if !errors.Is(err, loader.ErrUnavailable) {
				return nil, err
			}
		}
		code := portable.Compile(k)
		kernels[i] = rt.Kernel{Code: code.Run, BlockBytes: code.BlockBytes, LaunchConfig: g.Launch}
	}
	run, err := execute.New(s, kernels, execute.Options{Threads: b.Threads, MemoryLimit: b.MemoryLimit, Guard: loader.Guard})
	if err != nil {
		return nil, err
	}
	results, err := run.Run(ctx)
	for i, t := range results {
		if t.IsScalar() && t.Type().IsFloat() && math.IsNaN(t.Float64()) {
			results[i] = tensor.Scalar(math.NaN()).Convert(t.Type())
		} else {
			canonicaliseNaNs(t)
		}
	}
	return results, err
}

func (b *budget) load(name string, pos source.Pos, k *vir.Kernel) (code *loader.Program, blockBytes int, err error) {
	assembled, err := Assemble(k, false)
	if err != nil {
		return nil, 0, pos.Errorf(status.RuntimeError, "%w", err)
	}
	symbol := object.Symbol{Name: name, Kernel: assembled}
	if pos.File != nil {
		symbol.File = pos.File.Name
	}
	code, err = loader.Load([]object.Symbol{symbol}, loader.Options{Unregistered: b.Unregistered})
	return code, assembled.BlockBytes, err
}

// isSmall reports whether interpreting a function takes less time than assembling and loading its kernels.
func isSmall(f *graph.Func) bool {
	const smallBytes = 4 << 10
	return !slices.ContainsFunc(f.Body.Nodes, func(n *graph.Node) bool {
		return n.Op.IsControl() || !n.Type.IsKnown() || knownBytes(n.Type) > smallBytes
	})
}

// canonicaliseNaNs gives every NaN of a matrix the same bits, since their signs and payloads depend on the processor.
func canonicaliseNaNs(t tensor.Tensor) {
	switch t.Type() {
	case tensor.Float16:
		replaceNaNs(rt.Cells[uint16](t.Bytes()), 0x7c00, 0x7e00)
	case tensor.BFloat16:
		replaceNaNs(rt.Cells[uint16](t.Bytes()), 0x7f80, 0x7fc0)
	case tensor.Float32:
		replaceNaNs(rt.Cells[uint32](t.Bytes()), 0x7f80<<16, 0x7fc0<<16)
	case tensor.Float64:
		replaceNaNs(rt.Cells[uint64](t.Bytes()), 0x7ff0<<48, 0x7ff8<<48)
	}
}

func replaceNaNs[T uint16 | uint32 | uint64](cells []T, infinity, nan T) {
	for i, bits := range cells {
		if bits<<1 > infinity<<1 {
			cells[i] = nan
		}
	}
}
