package rewrite

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// NarrowIntegers does 64-bit sums and products of narrower integers in i32, which has twice the lanes, where that gives
// the same: the sizes show that the result fits, or only its low 32 bits are used.
func NarrowIntegers(f *graph.Func) *graph.Func {
	if !f.Body.Contains(isWideInt) {
		return f
	}
	p := narrower{uses: f.Uses(), bounds: make([]float64, f.NumNodes), canNarrow: make([]bool, f.NumNodes)}
	f.Body.Walk(p.analyse)
	inBranches := p.usesInBranches(f)
	return graph.Rewrite(f, func(b *graph.Builder, old *graph.Node, _ []*graph.Node) *graph.Node {
		switch {
		case old.Op == graph.Convert && old.Type.IsSizedInt() && !isWideInt(old) && p.canNarrow[old.Args[0].ID] && p.uses[old.Args[0].ID] == 1:
			return b.Convert(p.narrow(b, old.Args[0]), old.Type.Elem)
		case p.canNarrow[old.ID] && !old.Op.IsCellwise() && old.Op.Has(graph.ClosedOnInts) && p.bounds[old.ID] <= math.MaxInt32:
			return b.Convert(p.narrow(b, old), old.Type.Elem)
		case p.fitsIfShort(old):
			return p.narrowIfShort(b, old, old.Type.Elem)
		case old.Op == graph.Convert && p.fitsIfShort(old.Args[0]) && p.uses[old.Args[0].ID] == 1:
			return p.narrowIfShort(b, old.Args[0], old.Type.Elem)
		case inBranches[old.ID] > 0 && inBranches[old.ID] == p.uses[old.ID] && !old.Type.IsScalar():
			// Each branch makes its own conversion. CSE would merge that with this node, which would then be stored, so
			// leave an unused placeholder here.
			return b.Broadcast(b.Number(old.Type.Elem, 0), b.NewType(old.Type).Shape()...)
		}
		return nil
	})
}

// fitsIfShort reports whether n is a 64-bit product of bytes whose inner size is not known.
func (p narrower) fitsIfShort(n *graph.Node) bool {
	return n.Op == graph.MatMul && !n.Args[0].Type.Cols.Known() && isWideInt(n) && !slices.ContainsFunc(n.Args, func(side *graph.Node) bool {
		side = untransposed(side)
		return !isLeaf(side) || p.bounds[side.ID] > math.MaxUint8
	})
}

func untransposed(n *graph.Node) *graph.Node {
	if n.Op == graph.Transpose {
		return n.Args[0]
	}
	return n
}

// usesInBranches counts, by ID, the uses that only such products make.
func (p narrower) usesInBranches(f *graph.Func) []int {
	uses := make([]int, f.NumNodes)
	f.Body.Walk(func(n *graph.Node) {
		for i := 0; i < 2 && p.fitsIfShort(n); i++ {
			if side := n.Args[i]; side.Op != graph.Transpose || p.uses[side.ID] == 1 {
				uses[untransposed(side).ID]++
			}
		}
	})
	return uses
}

// narrowIfShort does such a product in i32 if its inner size turns out to allow that, and converts the result.
func (p narrower) narrowIfShort(b *graph.Builder, old *graph.Node, to tensor.Type) *graph.Node {
	term := max(1, p.bounds[old.Args[0].ID]*p.bounds[old.Args[1].ID])
	t, isShort := b.NewType(old.Type), b.Cell(graph.LessEqual, b.Size(b.NewType(old.Args[0].Type).Cols), b.Int(math.MaxInt32/int(term)))
	b.Open()
	short := b.Close(b.Convert(b.Convert(p.narrow(b, old), t.Elem), to))
	b.Open()
	long := b.Close(b.Convert(p.rebuild(b, old, t.Elem), to))
	return b.Extract(b.Control(graph.If, []*graph.Node{isShort}, short, long), 0, t.WithElem(to))
}

func isWideInt(n *graph.Node) bool { return n.Type.IsSizedInt() && n.Type.Elem.Size() == 8 }

// narrower holds facts about the old nodes, by ID.
type narrower struct {
	uses      []int
	bounds    []float64 // on the magnitude of an integer
	canNarrow []bool    // it is a 64-bit integer whose low half needs no 64-bit matrix
}

// cellArgs returns the arguments whose low bits alone decide the low bits of n, or nil if there are none such.
func cellArgs(n *graph.Node) []*graph.Node {
	switch n.Op {
	case graph.Add, graph.Sub, graph.Mul, graph.Neg, graph.ReduceSum, graph.ReduceProd, graph.MatMul, graph.Transpose, graph.Reshape:
		return n.Args
	case graph.Scan:
		if n.Reducer.Has(graph.ClosedOnInts) {
			return n.Args
		}
	}
	return nil
}

// isLeaf reports whether n is as cheap to convert to i32 as it is to compute.
func isLeaf(n *graph.Node) bool {
	if n.Op == graph.Convert {
		from := n.Args[0]
		return from.Type.Elem == tensor.Bool || from.Type.IsSizedInt() && !isWideInt(from)
	}
	return n.Op == graph.Const && n.Type.IsScalar()
}

func (p narrower) analyse(n *graph.Node) {
	if !n.Type.IsSizedInt() && n.Type.Elem != tensor.Bool {
		return
	}
	least, greatest := elem.Range(n.Type.Elem)
	p.bounds[n.ID] = max(-float64(least), float64(greatest))
	if bound := p.bound(n); bound <= float64(greatest) && n.Type.Elem.IsSigned() { // so it has not wrapped
		p.bounds[n.ID] = bound
	}
	blocks := func(arg *graph.Node) bool { return !isLeaf(arg) && (!p.canNarrow[arg.ID] || p.uses[arg.ID] > 1) }
	p.canNarrow[n.ID] = isWideInt(n) && cellArgs(n) != nil && !slices.ContainsFunc(cellArgs(n), blocks)
}

// bound returns a bound on the magnitude that n would have if it did not wrap.
func (p narrower) bound(n *graph.Node) float64 {
	switch {
	case n.IsScalarConst():
		return math.Abs(n.Value.Float64())
	case isLeaf(n):
		return p.bounds[n.Args[0].ID]
	case cellArgs(n) == nil || n.Op == graph.ReduceProd || n.Reducer == graph.ReduceProd:
		return math.Inf(1)
	}
	x, y, t := p.bounds[n.Args[0].ID], p.bounds[n.Args[len(n.Args)-1].ID], n.Args[0].Type
	terms := func(s graph.Size) float64 {
		if s.Known() {
			return float64(max(s.N, 1))
		}
		return math.MaxInt64
	}
	switch {
	case n.Op == graph.Add || n.Op == graph.Sub:
		return x + y
	case n.Op == graph.Mul:
		return x * y
	case n.Op == graph.MatMul:
		return x * y * terms(t.Cols)
	case n.Op == graph.Scan || n.Axis == graph.EachColumn:
		return x * terms(t.Rows)
	case n.Axis == graph.EachRow:
		return x * terms(t.Cols)
	case n.Op == graph.ReduceSum:
		return x * terms(t.Rows) * terms(t.Cols)
	}
	return x
}

// narrow builds the low half of an old node.
func (p narrower) narrow(b *graph.Builder, old *graph.Node) *graph.Node {
	return p.rebuild(b, old, tensor.Int32)
}

// rebuild computes an old node from its leaves, in i32 or in its own type.
func (p narrower) rebuild(b *graph.Builder, old *graph.Node, elem tensor.Type) *graph.Node {
	switch {
	case isLeaf(old) && old.Op == graph.Convert:
		return b.Convert(b.New(old.Args[0]), elem)
	case isLeaf(old):
		return b.Convert(b.New(old), elem)
	}
	args := make([]*graph.Node, len(old.Args))
	for i, arg := range old.Args {
		args[i] = p.rebuild(b, arg, elem)
	}
	return b.Rebuild(old, b.NewType(old.Type).WithElem(elem), args)
}
