package schedule

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/fused"
	"github.com/opcc/opcc/internal/graph"
)

// maxPairs is the most tests of a result against another port that are made one by one. Those are faster than
// sorting, but their number grows with the square of the ports.
const maxPairs = 64

// ManyPorts reports whether the ports are tested for overlap by sorting them.
func (f *Func) ManyPorts() bool { return f.manyPorts }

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
	isParam map[*Var]bool
	wholes  map[*Var]*Var    // the matrix that a view is part of
	written []*Var           // the results that have been written so far
	clashes map[[2]*Var]bool // a result, and a parameter that is read once that is being written
}

// whole returns the matrix that v is a view of, or else v.
func (a *aliases) whole(v *Var) *Var { return cmp.Or(a.wholes[v], v) }

func (b *builder) noteRead(v *Var) {
	if v = b.whole(v); v.Matrix && b.isParam[v] && !b.manyPorts {
		for _, result := range b.written {
			b.clashes[[2]*Var{result, v}] = true
		}
	}
}

// noteWrite records the inputs that a kernel still reads once it has begun to write a result.
func (b *builder) noteWrite(g *fused.Group, out fused.Operand, result *Var) {
	if b.manyPorts {
		return
	}
	for _, in := range operandNodes(g, fused.MatrixIn) {
		if v := b.variable(in); !slices.Contains(out.MayAlias, in) || b.whole(v) != v {
			b.clashes[[2]*Var{result, b.whole(v)}] = true
		}
	}
}

// separations returns the tests for overlap between ports, and adds the slots that they need.
func (b *builder) separations() []Stmt {
	var buffers []*Var
	for _, p := range b.Results {
		if p.IsBuffer() {
			buffers = append(buffers, p.Var)
		}
	}
	if b.manyPorts && buffers != nil {
		return []Stmt{b.separateAll(buffers)}
	}
	return append(b.separatePairs(buffers), b.patternSeparations(buffers)...)
}

func (b *builder) extraSlot() Slot {
	b.Slots++
	return Slot(b.Slots - 1)
}

func (b *builder) separateAll(buffers []*Var) *SeparateAll {
	s := &SeparateAll{Results: buffers}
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

func (b *builder) separatePairs(buffers []*Var) (list []Stmt) {
	for i, result := range buffers {
		for _, earlier := range buffers[:i] {
			if earlier.Elem == result.Elem {
				list = append(list, &Separate{Result: result, Other: earlier, Slot: NoSlot})
			}
		}
	}
	for _, p := range b.Params {
		slot := NoSlot
		for _, result := range buffers {
			if !p.Matrix || p.Var.Elem != result.Elem {
				continue
			}
			s := &Separate{Result: result, Other: p.Var, MayBeSame: true, Slot: NoSlot}
			if b.clashes[[2]*Var{result, p.Var}] {
				if slot == NoSlot {
					slot = b.extraSlot()
				}
				s.Slot = slot
			}
			list = append(list, s)
		}
	}
	return list
}
