package schedule

import (
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
)

// resultBuffer is the caller's memory for a result, into which a matrix can be computed directly.
type resultBuffer struct {
	result *host.Var
	proved bool // the matrix is known to have as many cells
}

// declare makes the ports, and the statements that compute their sizes.
func (b *builder) declare() {
	f := b.Fused
	b.aliases = aliases{isParam: map[*host.Var]bool{}, bases: map[*host.Var]*host.Var{}, conflicts: map[[2]*host.Var]bool{}}
	for i, name := range f.Sizes {
		b.Sizes = append(b.Sizes, b.define(f.Body.Params[i]))
		b.Sizes[i].Name = name
	}
	for i, n := range f.Body.Params[len(f.Sizes):] {
		d := &f.Params[i]
		v := b.newVar(d.Name, d.Type.Elem, d.Matrix)
		b.vars[n.ID], b.isParam[v] = v, true
		if d.Matrix && !isMatrix(n) && d.Layout == graph.Dense {
			b.emit(&host.Load{Dst: b.define(n), Matrix: v})
		}
		b.Params = append(b.Params, host.Port{Decl: d, Value: host.Value{Var: v}})
		if d.Layout == graph.Sparse {
			b.declareSparse(&b.Params[i])
		}
		if d.IsExternal() {
			b.declareExternal(&b.Params[i])
		}
	}
	for i := range b.Params {
		b.declareSizes(&b.Params[i])
	}
	b.Results = make([]host.Port, len(f.Results))
	for i := range b.Results {
		p := &b.Results[i]
		if p.Decl = &f.Results[i]; p.IsBuffer() {
			p.Var = b.newVar(p.Name, p.Elem(), true)
			b.declareSizes(p)
		}
	}
}

// declareExternal makes a parameter's variable its inner one. That is a copy, so no result can overwrite it.
func (b *builder) declareExternal(p *host.Port) {
	p.Inner, p.Var = p.Var, b.newVar(p.Name, p.External, p.Matrix)
	if delete(b.isParam, p.Inner); p.Matrix {
		p.Slot = b.freeSlot(p.Type)
		b.addUsers(p.Slot, +1)
	}
}

func (b *builder) declareSizes(p *host.Port) {
	for _, s := range p.Type.Sizes() {
		b.hoist(s.Node)
	}
	p.Value = b.shaped(p.Var, p.Type)
}

// hoist computes a declared size before the body.
func (b *builder) hoist(n *graph.Node) {
	if n == nil || n.Op == graph.Const || b.vars[n.ID] != nil {
		return
	}
	for _, a := range n.Args {
		b.hoist(a)
	}
	b.Shapes = append(b.Shapes, b.assign(n))
}

// findResultBuffers pairs each result with the node that computes its cells.
func (b *builder) findResultBuffers() {
	b.resultBuffers = map[*graph.Node]resultBuffer{}
	for i, p := range slices.Backward(b.Results) { // of two equal results, the first is computed in place
		n := b.Fused.Body.Results[i]
		if n.Op == graph.Reshape {
			n = n.Args[0]
		}
		if p.IsBuffer() && !p.IsExternal() {
			b.resultBuffers[n] = resultBuffer{p.Var, sameCells(n.Type, p.Type)}
		}
	}
}

// sameCells reports whether two shapes are sure to have as many cells.
func sameCells(a, b graph.Type) bool {
	return maps.Equal(factors(a), factors(b))
}

// factors counts the sizes whose product is the number of cells, looking a few levels into products.
func factors(t graph.Type) map[graph.Size]int {
	const levels = graph.MaxRank
	counts, constant := map[graph.Size]int{}, 1
	var add func(s graph.Size, level int)
	add = func(s graph.Size, level int) {
		switch {
		case s.Known():
			constant = scalar.MulInts(constant, s.N)
		case s.Node.Op == graph.Mul && level < levels:
			add(graph.SizeOf(s.Node.Args[0]), level+1)
			add(graph.SizeOf(s.Node.Args[1]), level+1)
		default:
			counts[s]++
		}
	}
	for _, s := range t.Sizes() {
		add(s, 0)
	}
	counts[graph.Size{N: constant}]++
	return counts
}

// useResultBuffer assigns a matrix to the caller's memory, which is about to be written. Unless the sizes are proved
// equal, that depends on a test at run time, because the Check that compares them may come later.
func (b *builder) useResultBuffer(n *graph.Node, h resultBuffer) *host.Var {
	b.written = append(b.written, h.result)
	if !h.proved {
		return b.alloc(n, h.result)
	}
	b.vars[n.ID] = h.result
	return h.result
}

// finish delivers the results that were not computed in place.
func (b *builder) finish() {
	results := b.Fused.Body.Results
	for i, n := range results {
		switch p := &b.Results[i]; {
		case p.IsExternal():
			if p.Inner = b.keepForCaller(n, p); !p.IsBuffer() {
				p.Value = b.shaped(b.newVar(p.Name, p.External, p.Matrix), n.Type)
			}
		case !p.IsBuffer() && !p.IsSparse():
			p.Value = b.shaped(b.keepForCaller(n, p), n.Type)
		}
	}
	for i, n := range results {
		p := &b.Results[i]
		switch {
		case !p.IsBuffer() || p.IsExternal() || b.variable(n) == p.Var:
			continue
		case isMatrix(n):
			b.emit(&host.Copy{Dst: p.Var, Src: b.read(n)})
		default:
			b.emit(&host.Store{Matrix: p.Var, Src: b.read(n)})
		}
		b.written = append(b.written, p.Var)
	}
}

// keepForCaller returns a variable from which the caller can read a scalar or an open result. Its memory is not the
// caller's, so delivering one result cannot overwrite another.
func (b *builder) keepForCaller(n *graph.Node, p *host.Port) *host.Var {
	src := b.read(n)
	if !p.Matrix || isMatrix(n) && !b.isParam[b.base(src)] {
		return src
	}
	if !isMatrix(n) {
		dst, slot := b.box(n)
		b.addUsers(slot, +1)
		return dst
	}
	dst, slot := b.newVar(p.Name, p.Type.Elem, true), b.freeSlot(n.Type)
	b.addUsers(slot, +1)
	b.emit(&host.Clone{Node: n, Dst: dst, Src: src, Slot: slot})
	return dst
}
