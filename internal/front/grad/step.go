package grad

import "github.com/opcc/opcc/internal/ir/graph"

type node = *graph.Node

// step is the differentiation of node n with respect to x, its argument i. Its methods build formulas in the element
// type of n.
type step struct {
	*backward
	n, x node
	i    int

	parts  int  // of a concatenation, the arguments that offset covers
	offset node // their total rows or columns
}

// other returns the second argument if x is the first, and else the first.
func (d *step) other() node { return d.n.Args[1-d.i] }

func (d *step) number(v float64) node { return d.b.Number(graph.Computed(d.n.Type.Elem), v) }

func (d *step) cell(op graph.Op, args ...node) node { return d.b.Cell(op, args...) }

func (d *step) plus(x, y node) node  { return d.cell(graph.Add, x, y) }
func (d *step) minus(x, y node) node { return d.cell(graph.Sub, x, y) }
func (d *step) times(x, y node) node { return d.cell(graph.Mul, x, y) }
func (d *step) over(x, y node) node  { return d.cell(graph.Div, x, y) }
func (d *step) neg(x node) node      { return d.cell(graph.Neg, x) }
func (d *step) square(x node) node   { return d.times(x, x) }
func (d *step) equal(x, y node) node { return d.cell(graph.Equal, x, y) }
func (d *step) isZero(x node) node   { return d.equal(x, d.number(0)) }

func (d *step) ifElse(test, yes, no node) node { return d.cell(graph.Select, test, yes, no) }
func (d *step) where(test, g node) node        { return mask{test, true}.apply(d.b, g) }
func (d *step) unless(test, g node) node       { return mask{test, false}.apply(d.b, g) }

// filled returns a matrix of one value, in the shape of another.
func (d *step) filled(v float64, like node) node {
	return d.b.Broadcast(d.number(v), like.Type.Shape()...)
}

func (d *step) rows(x node) node { return d.b.Size(x.Type.Rows) }

// toIndex converts an integer to indexType.
func (d *step) toIndex(n node) node { return d.b.Convert(n, indexType) }
