package schedule

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/ir/host"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// maxPairs is the most tests of a result against another port that are made one by one. Those are faster than
// sorting, but their number grows with the square of the ports.
const maxPairs = 64

func hasManyPorts(f *graph.Func) bool {
	matrices := func(ports []graph.Decl) (count int) {
		for _, d := range ports {
			if d.Matrix {
				count++
			}
		}
		return count
	}
	results := matrices(f.Results)
	return results*(results-1)/2+results*matrices(f.Params) > maxPairs
}

// aliases finds the parameters that must be cloned if they are the very slice of a result. With many ports all are.
type aliases struct {
	isParam map[*host.Var]bool
	wholes  map[*host.Var]*host.Var // the matrix that a view is part of
	written []*host.Var             // the results that have been written so far
	clashes map[[2]*host.Var]bool   // a result, and a parameter that is read once that is being written
}

// whole returns the matrix that v is a view of, or else v.
func (a *aliases) whole(v *host.Var) *host.Var { return cmp.Or(a.wholes[v], v) }

func (b *builder) noteRead(v *host.Var) {
	if v = b.whole(v); v.Matrix && b.isParam[v] && !b.ManyPorts {
		for _, result := range b.written {
			b.clashes[[2]*host.Var{result, v}] = true
		}
	}
}

// noteWrite records the inputs that a kernel still reads once it has begun to write a result.
func (b *builder) noteWrite(g *fused.Group, out fused.Operand, result *host.Var) {
	if b.ManyPorts {
		return
	}
	for _, in := range operandNodes(g, fused.MatrixIn) {
		if v := b.variable(in); !slices.Contains(out.MayAlias, in) || b.whole(v) != v {
			b.clashes[[2]*host.Var{result, b.whole(v)}] = true
		}
	}
}

// separations returns the tests for overlap between ports, and adds the slots that they need.
func (b *builder) separations() []host.Stmt {
	var buffers []*host.Var
	for _, p := range b.Results {
		if p.IsBuffer() {
			buffers = append(buffers, p.Var)
		}
	}
	if b.ManyPorts && buffers != nil {
		return []host.Stmt{b.separateAll(buffers)}
	}
	return append(b.separatePairs(buffers), b.patternSeparations(buffers)...)
}

func (b *builder) extraSlot() host.Slot {
	b.Slots++
	return host.Slot(b.Slots - 1)
}

func (b *builder) separateAll(buffers []*host.Var) *host.CheckAllOverlaps {
	s := &host.CheckAllOverlaps{Results: buffers}
	for _, p := range b.Params {
		if p.Matrix {
			s.Params, s.Slots = append(s.Params, p.Var), append(s.Slots, b.extraSlot())
		}
		if p.IsSparse() {
			s.Patterns = append(s.Patterns, p.Offsets, p.Indices)
		}
	}
	return s
}

func (b *builder) separatePairs(buffers []*host.Var) (list []host.Stmt) {
	for i, result := range buffers {
		for _, earlier := range buffers[:i] {
			if earlier.Elem == result.Elem {
				list = append(list, &host.CheckOverlap{Result: result, Other: earlier, Slot: host.NoSlot})
			}
		}
	}
	for _, p := range b.Params {
		slot := host.NoSlot
		for _, result := range buffers {
			if !p.Matrix || p.Var.Elem != result.Elem {
				continue
			}
			s := &host.CheckOverlap{Result: result, Other: p.Var, MayAlias: true, Slot: host.NoSlot}
			if b.clashes[[2]*host.Var{result, p.Var}] {
				if slot == host.NoSlot {
					slot = b.extraSlot()
				}
				s.Slot = slot
			}
			list = append(list, s)
		}
	}
	return list
}
