// Package sparse is the sparsity propagation pass. It takes a graph that treats sparse matrices as dense, and returns
// one that works on their CSR arrays and visits only the stored cells.
//
// Every node keeps a dense placeholder, which is pruned unless something reads it. The pass also infers a form for it:
// a sparsity pattern, and the fill value of all other cells. If that is 0, the node is sparse, and its values are
// found by evaluating its formula at the pattern ("sampling"), down to the dense operands and their products. The
// values are an ordinary column, so cell-wise work on them is fused like any other.
package sparse

import (
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Rewrite splits the sparse parameters, results and constants of a function into CSR arrays, and propagates sparsity
// through it. It repeats until what it has learnt about the nodes stops changing.
func Rewrite(f *graph.Func) *graph.Func {
	if !applies(f) {
		return f
	}
	known := make([]usage, f.NumNodes)
	for {
		p := &pass{
			known: known, origins: map[*graph.Node]int{}, forms: map[*graph.Node]form{},
			expanded: map[*graph.Node]bool{}, patterns: map[*graph.Node]*pattern{}, sparseResults: map[controlResult]int{},
		}
		if g := graph.RewriteBoundaries(f, graph.Boundaries{Param: p.param, Result: p.result, Control: p.control}, p.rule); !p.retry && !p.learn(g) {
			return g
		}
	}
}

func applies(f *graph.Func) bool {
	notDense := func(d graph.Decl) bool { return d.Layout != graph.Dense }
	return slices.ContainsFunc(f.Params, notDense) || slices.ContainsFunc(f.Results, notDense) || slices.ContainsFunc(f.Body.Nodes, (*graph.Node).IsSparseConst)
}

// usage is what an earlier attempt has shown about a dense node.
type usage uint8

const (
	unsampled usage = iota
	sampled         // its formula is computed at stored cells, so it is best not computed in full
	shared          // it is computed in full too, so samples are taken from that: a value used twice is the same both times
)

// pass is one attempt at the rewrite.
type pass struct {
	*graph.Builder
	known         []usage             // by old ID
	origins       map[*graph.Node]int // the old ID of each new node that has one
	forms         map[*graph.Node]form
	expanded      map[*graph.Node]bool     // the nodes whose formula has been sampled
	patterns      map[*graph.Node]*pattern // by their indices
	sparseResults map[controlResult]int    // where the parts of each sparse one start
	retry         bool                     // a value that a loop was to carry sparse has turned dense
}

// learn updates the usage of nodes that were both sampled and computed in full, and reports whether another attempt
// would differ.
func (p *pass) learn(g *graph.Func) (again bool) {
	g.Body.Walk(func(n *graph.Node) {
		if id, ok := p.origins[n]; ok && p.expanded[n] {
			again, p.known[id] = true, scalar.Choose(n.Op == graph.MatMul && p.known[id] == unsampled, sampled, shared)
		}
	})
	return again
}

func (p *pass) usage(n *graph.Node) usage {
	if id, ok := p.origins[n]; ok {
		return p.known[id]
	}
	return unsampled
}

func (p *pass) rule(b *graph.Builder, old *graph.Node, args []*graph.Node) (n *graph.Node) {
	p.Builder = b
	switch t := b.NewType(old.Type); {
	case old.IsSparseConst():
		n = p.constant(old)
	case old.Op == graph.MatMul:
		n = p.product(args[0], args[1], t)
	case old.Op.IsAggregate():
		n = p.aggregate(old.Op, old.Axis, args[0])
	case old.Op == graph.Extract:
		n = p.extract(args[0], old.Index, t)
	case old.Op == graph.Reshape:
		n = p.reshape(args[0], t)
	}
	if n == nil {
		n = p.masked(b.Copy(old, args))
	}
	if _, ok := p.origins[n]; !ok {
		p.origins[n] = old.ID
	}
	return n
}

func (p *pass) param(b *graph.Builder, d *graph.Decl, n *graph.Node) *graph.Node {
	if p.Builder = b; d.Layout != graph.Sparse {
		return n
	}
	offsets := p.SparseCall(graph.OffsetsOf, p.offsetsType(n.Type.Rows), n)
	count := p.count(offsets)
	indices, values := p.SparseCall(graph.IndicesOf, ints(count), n), p.SparseCall(graph.ValuesOf, column(n.Type.Elem, count), n)
	return p.named(p.pattern(offsets, indices, n.Type.Rows, n.Type.Cols), values, d.Name)
}

func (p *pass) constant(old *graph.Node) *graph.Node {
	v, t := old.Value, old.Type
	if t.Rows.N == 0 {
		return p.Const(v.Dense())
	}
	values := tensor.Of(v.Float64s(), len(v.Indices()), 1)
	if t.Elem == tensor.Float32 {
		values = tensor.Of(v.Float32s(), len(v.Indices()), 1)
	}
	// The count is left to the call, so that one stored value is still a column and not a scalar.
	offsets := p.Const(tensor.Of(v.Offsets(), len(v.Offsets()), 1))
	count := p.count(offsets)
	indices := p.Reshape(p.Const(tensor.Of(v.Indices(), len(v.Indices()), 1)), count, graph.One)
	return p.named(p.pattern(offsets, indices, t.Rows, t.Cols), p.Reshape(p.Const(values), count, graph.One), old.Name)
}

// named returns the placeholder of a parameter or a constant, and names its CSR arrays for listings.
func (p *pass) named(at *pattern, values *graph.Node, name string) *graph.Node {
	at.offsets.Name, at.indices.Name, values.Name = name+".offsets", name+".indices", name+".values"
	at.count().Node.Name = name + ".stored"
	n := p.placeholder(matrix{layout{at, false}, values}, at.rows, at.cols)
	n.Name = name
	return n
}

func (p *pass) result(b *graph.Builder, d *graph.Decl, n *graph.Node) *graph.Node {
	p.Builder = b
	m, isSparse := p.sparse(n)
	switch {
	case d.Layout == graph.Dense || d.Layout == graph.Either && !isSparse:
		d.Layout = graph.Dense
		return n
	case isSparse:
		m = p.oriented(m, false)
	default:
		m = p.compress(n)
	}
	d.Layout = graph.Sparse
	return p.SparseCall(graph.Assemble, n.Type, m.offsets, m.indices, m.values)
}

// compress returns the cells of a dense matrix that are not zero.
func (p *pass) compress(n *graph.Node) matrix {
	t, cols := n.Type, p.Size(n.Type.Cols)
	if t.IsScalar() {
		n = p.Reshape(n, p.dynamicOne(), graph.One)
	}
	offsets := p.SparseCall("NonzeroOffsets", p.offsetsType(t.Rows), n, cols)
	count := p.count(offsets)
	at := p.pattern(offsets, p.SparseCall("NonzeroIndices", ints(count), n, cols), t.Rows, t.Cols)
	return matrix{layout{at, false}, p.SparseCall("NonzeroValues", column(t.Elem, count), n)}
}

// reshape keeps a matrix sparse if its new sizes are known to equal the old ones.
func (p *pass) reshape(x *graph.Node, t graph.Type) *graph.Node {
	m, ok := p.sparse(x)
	if !ok || t.IsBatched() || !p.agree(x.Type.Rows, t.Rows) || !p.agree(x.Type.Cols, t.Cols) {
		return nil
	}
	return p.placeholder(m, t.Rows, t.Cols)
}

func (p *pass) agree(x, y graph.Size) bool {
	return x == y || p.Holds(p.Cell(graph.Equal, p.Size(x), p.Size(y)))
}
