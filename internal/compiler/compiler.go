// Package compiler is the pipeline from a plan's text to kernels, for packages jit and codegen.
//
//	text → syntax → check → sparse → simplify → fold → hoist → fuse → schedule   once
//	fused group → lower → allocate registers → select → encode                   for each instruction set
package compiler

import (
	"fmt"

	"github.com/opcc/opcc/internal/amd64"
	"github.com/opcc/opcc/internal/arm64"
	"github.com/opcc/opcc/internal/compiler/fuse"
	"github.com/opcc/opcc/internal/compiler/hoist"
	"github.com/opcc/opcc/internal/compiler/lower"
	"github.com/opcc/opcc/internal/compiler/rewrite"
	"github.com/opcc/opcc/internal/compiler/sparse"
	"github.com/opcc/opcc/internal/fused"
	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/object"
	"github.com/opcc/opcc/internal/schedule"
	"github.com/opcc/opcc/internal/vir"
)

// Program is a compiled plan, short of its machine code.
type Program struct {
	Graph *graph.Program // as it was checked
	Funcs []*schedule.Func
}

// pass rewrites a graph.
type pass struct {
	name string
	run  func(*graph.Func) (*graph.Func, error)
}

func exploitSparsity(f *graph.Func) (*graph.Func, error) { return sparse.Rewrite(f), nil }

func simplify(f *graph.Func) (*graph.Func, error) { return rewrite.Simplify(f), nil }

// Schedule takes a checked function through the passes that do not depend on the instruction set.
func Schedule(f *graph.Func, o Options) (*schedule.Func, error) { return newBudget(o).optimise(f) }

func (b *budget) optimise(f *graph.Func) (*schedule.Func, error) {
	return b.schedule(f,
		pass{"sparse", exploitSparsity},
		pass{"simplify", simplify},
		pass{"fold", func(f *graph.Func) (*graph.Func, error) { return rewrite.Fold(f, b.compute) }},
		pass{"hoist", func(f *graph.Func) (*graph.Func, error) { return hoist.Func(f), nil }},
	)
}

func (o Options) schedule(f *graph.Func, passes ...pass) (_ *schedule.Func, err error) {
	mustVerify("check", func() error { return graph.Verify(f) })
	tile := func(f *graph.Func) (*graph.Func, error) { return lower.TileConvolutions(f), nil }
	for _, p := range append(passes, pass{"tile", tile}) {
		if err := o.Stopped(f.Pos); err != nil {
			return nil, err
		}
		if f, err = p.run(f); err != nil {
			return nil, err
		}
		mustVerify(p.name, func() error { return graph.Verify(f) })
	}
	return schedule.Build(fuse.Func(f, fuse.Options{Unfused: o.Unfused})), nil
}

// Lower writes the loops of a group for an instruction set.
func Lower(g *fused.Group, target *vir.Target) *vir.Kernel {
	k := lower.Group(g, target)
	mustVerify("lower", k.Verify)
	return k
}

// Assemble returns the machine code of a kernel, with its listing if that is asked for.
func Assemble(k *vir.Kernel, listing bool) (*object.Kernel, error) {
	if k.Target == vir.NEON {
		return arm64.Assemble(k, listing)
	}
	return amd64.Assemble(k, listing)
}

// Verify makes every pass check what it gives, and panic on a fault. Tests set it, before they compile anything.
var Verify bool

func mustVerify(after string, verify func() error) {
	if !Verify {
		return
	}
	if err := verify(); err != nil {
		panic(fmt.Sprintf("opcc: after the pass %q: %v", after, err))
	}
}
