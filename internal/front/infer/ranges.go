package infer

import (
	"math"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Kernels hold integers in floats. This range analysis finds which nodes hold them, and how large they may be.

// Every integer up to these magnitudes is exact in f32, and in f64.
const (
	exactInF32 = 1 << 24
	exactInF64 = 1 << 53
)

// maxCells bounds an unknown size: no call could visit this many cells in practice.
const maxCells = 1 << 50

// content says what a node's numbers are made from.
type content uint8

const (
	floats       content = iota
	wholeConsts          // which count as integers beside integers, and as floats beside floats
	integers             // ints, comparisons, and integer arithmetic on them
	someIntegers         // integers beside other numbers, or integers that were rounded from floats
)

// valueRange describes the cells of a node.
type valueRange struct {
	content
	bound float64 // on the magnitude of its integers
}

// anyInt is the range of an integer of which nothing is known.
var anyInt = valueRange{integers, math.Inf(1)}

func (r valueRange) holdsIntegers() bool { return r.content >= integers }

// union is the range of cells that come from r or from s.
func (r valueRange) union(s valueRange) valueRange {
	u := valueRange{max(r.content, s.content), max(r.bound, s.bound)}
	switch {
	case r.content != floats && s.content != floats:
	case u.holdsIntegers():
		u.content = someIntegers
	default:
		u = valueRange{}
	}
	return u
}

func (b *Builder) rangeOf(n *graph.Node) valueRange {
	r, known := b.ranges[n]
	if !known {
		r = b.findRange(n)
		b.ranges[n] = r
	}
	return r
}

// movesCells holds the routines whose f32 results are zeros, and cells of their first operand.
var movesCells = map[string]bool{"ROLL": true, "DIAG": true, "SORT": true, "RMEMPTY": true, "UNIQUE": true}

func (b *Builder) findRange(n *graph.Node) valueRange {
	switch {
	case n.Type.IsSizedInt() || n.Type.IsHalf():
		return valueRange{}
	case n.Op == graph.Const && (n.Type.IsScalar() || n.Type.Elem != tensor.Bool):
		return constRange(n.Value)
	case n.Op.IsPredicate() || n.Type.Elem == tensor.Bool:
		return valueRange{integers, 1}
	case n.Type.Elem == tensor.Int:
		return anyInt
	case n.Op == graph.Iota && n.Type.Elem == tensor.Float64:
		return valueRange{integers, cellsBound(n.Type.Rows)}
	case n.Op == graph.Extract && movesCells[n.Args[0].Text] && b.rangeOf(n.Args[0].Args[0]).content == integers && n.Type.Elem == tensor.Float32:
		return b.rangeOf(n.Args[0].Args[0])
	case n.Op == graph.Extract && n.Args[0].Op == graph.Library && n.Args[0].Opcode != "RANDOM":
		return valueRange{someIntegers, exactInF64} // indices, counts, or the routine's operands in another order
	case !n.Op.Has(graph.Moves) && !n.Op.Has(graph.ClosedOnInts):
		return valueRange{}
	}
	args := cellArgs(n)
	r := b.rangeOf(args[0])
	for _, arg := range args[1:] {
		if s := b.rangeOf(arg); n.Op.Has(graph.Moves) || r.content != floats && s.content != floats {
			r = r.union(s)
		} else {
			r = valueRange{}
		}
	}
	switch {
	case n.Op.Has(graph.Rounds) && r.content == floats && n.Type.Elem == tensor.Float64:
		return valueRange{someIntegers, exactInF64}
	case r.content == floats, n.Op == graph.Convert && n.Type.Elem == tensor.Float32 && r.bound > exactInF32:
		return valueRange{}
	case n.Op == graph.Select && r.content == wholeConsts:
		r.content = integers
	case !n.Op.Has(graph.Moves):
		r.bound = b.arithmeticBound(n, args)
	}
	return r
}

func constRange(v tensor.Tensor) valueRange {
	if v.Type() == tensor.String || v.Type() == tensor.Float32 && !v.IsScalar() {
		return valueRange{}
	}
	cells, r := v.Float64s(), valueRange{content: wholeConsts}
	if v.IsScalar() {
		cells = []float64{v.Float64()}
	}
	for _, x := range cells {
		if x != math.Trunc(x) || math.Abs(x) > math.MaxInt64 {
			return valueRange{}
		}
		r.bound = max(r.bound, math.Abs(x))
	}
	if r.bound > exactInF32 && v.Type() != tensor.Float32 {
		r.content = integers
	}
	if r.bound >= exactInF64 {
		r.bound = math.Inf(1) // it may have been rounded already
	}
	return r
}

// arithmeticBound bounds the result of integer arithmetic.
func (b *Builder) arithmeticBound(n *graph.Node, args []*graph.Node) float64 {
	x, y, t := b.rangeOf(args[0]).bound, b.rangeOf(args[len(args)-1]).bound, args[0].Type
	op, terms := n.Op, cellsBound(t.Rows)
	switch {
	case op == graph.Scan && len(args) > 1:
		op = graph.ReduceProd
	case op == graph.Scan:
		op = n.Reducer
	case op == graph.MatMul || n.Axis == graph.EachRow:
		terms = cellsBound(t.Cols)
	case op.IsAggregate() && n.Axis == graph.AllCells:
		terms = cellsBound(t.Rows, t.Cols)
	}
	switch op {
	case graph.Add, graph.Sub:
		return math.Nextafter(x+y, math.Inf(1))
	case graph.Mul:
		return max(x, 1) * max(y, 1)
	case graph.MatMul:
		return max(x, 1) * max(y, 1) * terms
	case graph.ReduceSum, graph.Scatter:
		return x * terms
	case graph.ReduceProd:
		if x > 1 || len(args) > 1 {
			return math.Inf(1)
		}
		return 1
	case graph.Remainder:
		return min(x, y)
	}
	return x
}

// cellsBound bounds a product of sizes, and is at least 1.
func cellsBound(sizes ...graph.Size) float64 {
	cells := 1.0
	for _, s := range sizes {
		if !s.Known() {
			return maxCells
		}
		cells *= float64(max(s.N, 1))
	}
	return min(cells, maxCells)
}

// cellArgs returns the arguments that the cells of n come from, without conditions and indices.
func cellArgs(n *graph.Node) []*graph.Node {
	switch n.Op {
	case graph.Select:
		return n.Args[1:]
	case graph.UpdateSlice:
		return n.Args[:2]
	case graph.Slice, graph.SliceCols, graph.Gather, graph.Scatter:
		return n.Args[:1]
	}
	return n.Args
}
