package fused

import (
	"fmt"
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// Verify reports a fault of the compiler in f: a value that a step or a stage reads before it is in memory, a result
// that nothing stores, or scratch memory that is not laid out.
func Verify(f *Func) error {
	for _, g := range f.Groups {
		if err := verifyGroup(g); err != nil {
			return fmt.Errorf("kernel %s: %w", g.Name(), err)
		}
	}
	return verifySteps(f, f.Body, map[*graph.Node]bool{})
}

func verifyGroup(g *Group) error {
	ready := map[*graph.Node]bool{}
	for _, o := range g.Operands {
		ready[g.Local(o.Node)] = o.Role != MatrixOut && o.Role != ScalarOut
	}
	for at, stage := range g.Stages {
		for i, n := range stage.Nodes {
			for _, arg := range g.matrixInputs(n) {
				inRegisters := slices.Contains(stage.Nodes[:i], arg) || stage.InRegisters && g.Stages[at-1].Nodes[0] == arg
				if !ready[arg] && !inRegisters && !stage.Finishes(n) {
					return fmt.Errorf("%v reads %v before a stage stores it", n, arg)
				}
			}
			s := g.Scratch[n]
			for _, r := range []*Region{s.Accumulator, s.Lanes, s.Packing, s.Patches, g.Buffers[n].Region} {
				if r != nil && !slices.Contains(g.Regions, r) {
					return fmt.Errorf("%v has a region that is not laid out", n)
				}
			}
		}
		for _, n := range stage.Stores {
			if _, has := g.Buffers[n]; !has && !n.Type.IsScalar() {
				return fmt.Errorf("%v is stored, but has no buffer", n)
			}
			ready[n] = true
		}
	}
	for _, o := range g.Operands {
		if n := g.Local(o.Node); !ready[n] && !slices.Contains(g.Reductions, n) && n.Op != graph.TransposedSpMM {
			return fmt.Errorf("no stage stores the result %v", o.Node)
		}
	}
	return nil
}

// matrixInputs returns the matrices that a node reads, as they lie in memory.
func (g *Group) matrixInputs(n *graph.Node) []*graph.Node {
	inputs := slices.Clone(n.Args)
	if n.Op.IsMatMul() || n.Op == graph.GroupedMatMul {
		inputs[0], _ = ProductOperand(n, 0)
		if inputs[1], _ = ProductOperand(n, 1); g.Packed[n] != nil {
			inputs[1] = g.Packed[n]
		} else if !slices.Contains(g.Reductions, n) {
			inputs[1] = Unwidened(inputs[1])
		}
	}
	return slices.DeleteFunc(inputs, func(arg *graph.Node) bool { return arg.Type.IsScalar() })
}

// verifySteps checks a block, given the nodes that Go code holds when it starts.
func verifySteps(f *Func, block *graph.Block, outer map[*graph.Node]bool) error {
	held := maps.Clone(outer)
	for _, p := range block.Params {
		held[p] = true
	}
	for _, step := range f.Steps[block] {
		if i := slices.IndexFunc(step.Inputs(), func(n *graph.Node) bool { return !held[n] }); i >= 0 {
			return fmt.Errorf("a step reads node %d before it is stored", step.Inputs()[i].ID)
		}
		if step.Group != nil {
			for _, o := range step.Group.Operands {
				held[o.Node] = true
			}
			continue
		}
		for _, inner := range step.Node.Blocks {
			if err := verifySteps(f, inner, held); err != nil {
				return err
			}
		}
		held[step.Node] = true
	}
	if i := slices.IndexFunc(block.Results, func(n *graph.Node) bool { return !held[n] }); i >= 0 {
		return fmt.Errorf("no step stores result %d of a block", i)
	}
	return nil
}
