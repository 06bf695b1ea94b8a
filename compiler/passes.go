package compiler

import (
	"fmt"

	"github.com/opcc/opcc/amd64"
	"github.com/opcc/opcc/arm64"
	"github.com/opcc/opcc/compiler/internal/fuse"
	"github.com/opcc/opcc/compiler/internal/hoist"
	"github.com/opcc/opcc/compiler/internal/layout"
	"github.com/opcc/opcc/compiler/internal/lower"
	"github.com/opcc/opcc/compiler/internal/nhwc"
	"github.com/opcc/opcc/compiler/internal/planes"
	"github.com/opcc/opcc/compiler/internal/quant"
	"github.com/opcc/opcc/compiler/internal/rewrite"
	"github.com/opcc/opcc/compiler/internal/schedule"
	"github.com/opcc/opcc/compiler/internal/sparse"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
)

// graphPass rewrites the graph of a function.
type graphPass struct {
	name string
	run  func(*budget, *graph.Func) (*graph.Func, error)
	// forCalls marks a pass that is skipped for constants, which are computed only once.
	forCalls bool
}

func infallible(run func(*graph.Func) *graph.Func) func(*budget, *graph.Func) (*graph.Func, error) {
	return func(_ *budget, f *graph.Func) (*graph.Func, error) { return run(f), nil }
}

// computing adapts a pass that computes constants.
func computing(run func(*graph.Func, rewrite.Evaluator) (*graph.Func, error)) func(*budget, *graph.Func) (*graph.Func, error) {
	return func(b *budget, f *graph.Func) (*graph.Func, error) { return run(f, b.compute) }
}

func graphPasses() []graphPass {
	return []graphPass{
		{name: "sparse", run: infallible(sparse.Rewrite)},
		{name: "narrow", run: infallible(rewrite.NarrowIntegers)},
		{name: "simplify", run: infallible(rewrite.Simplify)},
		{name: "fold", run: computing(rewrite.FoldAllButWeights), forCalls: true},
		{name: "weights", run: (*budget).narrowWeights, forCalls: true},
		{name: "products", run: computing(quant.Products), forCalls: true},
		{name: "share", run: func(b *budget, f *graph.Func) (*graph.Func, error) { return b.distinct.share(f), nil }, forCalls: true},
		{name: "hoist", run: infallible(hoist.Func), forCalls: true},
		{name: "nhwc", run: func(b *budget, f *graph.Func) (*graph.Func, error) { return nhwc.Func(f, &b.filters), nil }, forCalls: true},
		{name: "windows", run: computing(quant.Windows), forCalls: true},
		{name: "scales", run: computing(quant.Scales), forCalls: true},
		{name: "planes", run: infallible(planes.Func)},
		{name: "layout", run: infallible(layout.Func)},
		{name: "gather", run: infallible(layout.Gathers), forCalls: true},
		{name: "tile", run: infallible(lower.TileConvolutions)},
	}
}

// Schedule takes a checked function through the passes that do not depend on the instruction set.
func Schedule(f *graph.Func, o Options) (*host.Func, error) {
	s, err := newBudget(o).schedule(f, false)
	if err == nil {
		pack([]*host.Func{s}, nil)
	}
	return s, err
}

// schedule leaves the constants of products for pack to lay out.
func (b *budget) schedule(f *graph.Func, isConstant bool) (_ *host.Func, err error) {
	mustVerify("check", graph.Verify, f)
	for _, p := range graphPasses() {
		if isConstant && p.forCalls {
			continue
		}
		if err := b.Stopped(f.Pos); err != nil {
			return nil, err
		}
		if f, err = p.run(b, f); err != nil {
			return nil, err
		}
		mustVerify(p.name, graph.Verify, f)
	}
	kernels := fuse.Func(f, fuse.Options{Unfused: b.Unfused})
	mustVerify("fuse", fused.Verify, kernels)
	program := schedule.Build(kernels)
	mustVerify("schedule", host.Verify, program)
	return program, nil
}

// TargetFor returns an instruction set without its dot product, unless a group has a use for that.
func TargetFor(g *fused.Group, target *vir.Target) *vir.Target {
	if g.MultipliesBytes() {
		return target
	}
	return target.Family()
}

// Lower writes the loops of a group for an instruction set.
func Lower(g *fused.Group, target *vir.Target) *vir.Kernel {
	k := lower.Group(g, TargetFor(g, target))
	mustVerify("lower", (*vir.Kernel).Verify, k)
	return k
}

// Assemble returns the machine code of a kernel, with its listing if that is asked for.
func Assemble(k *vir.Kernel, listing bool) (*object.Kernel, error) {
	if k.Target.Family() == vir.NEON {
		return arm64.Assemble(k, listing)
	}
	return amd64.Assemble(k, listing)
}

// Verify makes every pass check what it gives, and panic on a fault. Tests set it, before they compile anything.
var Verify bool

func mustVerify[T any](after string, verify func(T) error, output T) {
	if !Verify {
		return
	}
	if err := verify(output); err != nil {
		panic(fmt.Sprintf("opcc: after the pass %q: %v", after, err))
	}
}
