// Package explain turns a compiled plan into the text and HTML of "opcc explain": what was fused and why, the loops, and the code.
package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/status"
)

// Kernel is a fused group in its function.
type Kernel struct {
	Func *fused.Func
	*fused.Group
}

// Kernels lists the kernels of all functions, in order.
func Kernels(prog *compiler.Program) (kernels []Kernel) {
	for _, f := range prog.Funcs {
		for _, g := range f.Fused.Groups {
			kernels = append(kernels, Kernel{f.Fused, g})
		}
	}
	return kernels
}

// Symbol returns the name that profiles of the JIT give the kernel, such as "softmax.row0".
func (k Kernel) Symbol() string { return k.Func.Symbol(k.Group) }

// Assemble returns the kernel's machine code, with its listing.
func (k Kernel) Assemble(target *vir.Target) (*object.Kernel, error) {
	code, err := compiler.Assemble(compiler.Lower(k.Group, target), true)
	if err != nil {
		return nil, k.Pos.Errorf(status.RuntimeError, "%w", err)
	}
	return code, nil
}

// Lines returns the lines of the plan that the kernel computes, as in "lines 3-5, 9", and its main node if that is a model's.
func (k Kernel) Lines() string {
	if k.Func.IsModel {
		return place(k.MainPos())
	}
	var lines []int
	for _, n := range k.Nodes {
		if n.Pos.File == k.Func.Pos.File {
			lines = append(lines, int(n.Pos.Line))
		}
	}
	slices.Sort(lines)
	if node := k.MainPos().Inlined; node != nil {
		return lineRanges(slices.Compact(lines)) + ", " + node.String()
	}
	return lineRanges(slices.Compact(lines))
}

// place returns a line of a plan, or a node of a model.
func place(pos source.Pos) string {
	if node, ok := pos.Node(); ok {
		return node.String()
	}
	return fmt.Sprint("line ", pos.Line)
}

// sharing finds the kernels of a model that repeat an earlier one, as those of its layers do.
type sharing struct {
	set    compiler.KernelSet
	firsts []Kernel
}

// earlier returns the first kernel with the code of k, unless that is k itself.
func (s *sharing) earlier(k Kernel) (Kernel, bool) {
	if _, inModel := k.MainPos().Node(); !inModel {
		return Kernel{}, false
	}
	index, isNew := s.set.Add(k.Group)
	if isNew {
		s.firsts = append(s.firsts, k)
	}
	return s.firsts[index], !isNew
}

func (k Kernel) heading() string {
	lanes := k.Elem.String()
	if !slices.ContainsFunc(k.Nodes, func(n *graph.Node) bool { return n.Type.Elem.IsFloat() }) {
		lanes = fmt.Sprintf("%d-bit lanes", 8*k.Elem.Size())
	}
	return fmt.Sprintf("%s: %s, %s, %s", k.Name(), k.Template, lanes, k.Lines())
}

// wholeNodes returns what the kernel computes. Where it is repeated over a batch, its own nodes are one matrix of each.
func (k Kernel) wholeNodes() []*graph.Node {
	wholes := map[*graph.Node]*graph.Node{}
	for whole, local := range k.Locals {
		wholes[local] = whole
	}
	nodes := make([]*graph.Node, len(k.Nodes))
	for i, n := range k.Nodes {
		nodes[i] = cmp.Or(wholes[n], n)
	}
	return nodes
}

// stores returns the operands that the kernel writes to memory.
func (k Kernel) stores() []fused.Operand {
	return slices.DeleteFunc(slices.Clone(k.Operands), func(o fused.Operand) bool {
		return o.Role != fused.MatrixOut && o.Role != fused.ScalarOut
	})
}
