package schedule

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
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

// aliases finds the parameters that must be cloned if the caller passes the same slice for a result. With many ports,
// all are cloned.
type aliases struct {
	isParam   map[*host.Var]bool
	bases     map[*host.Var]*host.Var // the matrix that a view is part of
	written   []*host.Var             // the results that have been written so far
	conflicts map[[2]*host.Var]bool   // a result, and a parameter that is read after writing to the result has begun
}

// base returns the matrix that v is a view of, or else v.
func (a *aliases) base(v *host.Var) *host.Var { return cmp.Or(a.bases[v], v) }

func (b *builder) noteRead(v *host.Var) {
	if v = b.base(v); v.Matrix && b.isParam[v] && !b.ManyPorts {
		for _, result := range b.written {
			b.conflicts[[2]*host.Var{result, v}] = true
		}
	}
}

// noteWrite records the inputs that a kernel still reads once it has begun to write a result.
func (b *builder) noteWrite(g *fused.Group, out fused.Operand, result *host.Var) {
	if b.ManyPorts {
		return
	}
	for _, in := range operandNodes(g, fused.MatrixIn) {
		if v := b.variable(in); !slices.Contains(out.MayAlias, in) || b.base(v) != v {
			b.conflicts[[2]*host.Var{result, b.base(v)}] = true
		}
	}
}

// overlapChecks returns the checks for overlap between ports, and adds the slots that they need.
func (b *builder) overlapChecks() []host.Stmt {
	var buffers []*host.Var
	for _, p := range b.Results {
		if p.IsBuffer() {
			buffers = append(buffers, p.Var)
		}
	}
	if b.ManyPorts && buffers != nil {
		return []host.Stmt{b.checkAll(buffers)}
	}
	return append(b.checkPairs(buffers), b.patternChecks(buffers)...)
}

func (b *builder) extraSlot() host.Slot {
	b.Slots++
	return host.Slot(b.Slots - 1)
}

func (b *builder) checkAll(buffers []*host.Var) *host.CheckAllOverlaps {
	s := &host.CheckAllOverlaps{Results: buffers}
	for _, p := range b.Params {
		if p.Matrix && !p.IsExternal() {
			s.Params, s.Slots = append(s.Params, p.Var), append(s.Slots, b.extraSlot())
		}
		if p.IsSparse() {
			s.Patterns = append(s.Patterns, p.Offsets, p.Indices)
		}
	}
	return s
}

func (b *builder) checkPairs(buffers []*host.Var) (list []host.Stmt) {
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
			if !p.Matrix || p.IsExternal() || p.Var.Elem != result.Elem {
				continue
			}
			s := &host.CheckOverlap{Result: result, Other: p.Var, MayAlias: true, Slot: host.NoSlot}
			if b.conflicts[[2]*host.Var{result, p.Var}] {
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
