// Package flowtest makes random functions that test buffer assignment: branches and loops that copy,
// swap and update matrices. Each comes with a plain Go version that shares no memory between values.
package flowtest

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// Matrices is how many matrices a function takes, and gives.
const Matrices = 3

// variables is how many matrices a function works on. Those past the parameters start as copies of them.
const variables = 5

// Func has the signature (x0, x1, x2: f64[n, n], k: int) -> (r0, r1, r2: f64[n, n]). Bits of k steer its branches.
type Func struct {
	Graph *graph.Func
	body  []stmt
}

type kind int

const (
	alias kind = iota
	add
	subtract
	transpose
	reshape
	branch
	count
	repeat
	kinds
)

type stmt struct {
	kind       kind
	dst, a, b  int // variables
	bit, times int
	blocks     [2][]stmt
}

// New returns the function of a seed, which is named "f" and the seed.
func New(seed int) *Func {
	f := &Func{body: randomBlock(rand.New(rand.NewPCG(uint64(seed), 0)), 2)}
	f.Graph = build(fmt.Sprint("f", seed), f.body)
	return f
}

func randomBlock(r *rand.Rand, depth int) []stmt {
	list := make([]stmt, 1+r.IntN(3+depth))
	for i := range list {
		s := &list[i]
		*s = stmt{kind: kind(r.IntN(int(kinds))), dst: r.IntN(variables), a: r.IntN(variables), b: r.IntN(variables)}
		if s.bit, s.times = r.IntN(3), r.IntN(4); depth == 0 {
			s.kind %= branch
		}
		if s.kind >= branch {
			s.blocks = [2][]stmt{randomBlock(r, depth-1), randomBlock(r, depth-1)}
		}
	}
	return list
}

// Eval returns the results for n x n arguments.
func (f *Func) Eval(args [Matrices][]float64, n, k int) [Matrices][]float64 {
	var values [variables][]float64
	for i := range values {
		values[i] = slices.Clone(args[i%Matrices])
	}
	eval(f.body, &values, n, k)
	return [Matrices][]float64(values[variables-Matrices:])
}

func eval(list []stmt, values *[variables][]float64, n, k int) {
	for _, s := range list {
		switch s.kind {
		case branch:
			eval(s.blocks[k>>s.bit&1], values, n, k)
		case count, repeat:
			for range s.times {
				eval(s.blocks[0], values, n, k)
			}
		default:
			a, b, out := values[s.a], values[s.b], make([]float64, n*n)
			for i := range out {
				out[i] = [...]float64{alias: a[i], add: a[i] + b[i], subtract: a[i] - b[i], transpose: a[i%n*n+i/n], reshape: -a[i]}[s.kind]
			}
			values[s.dst] = out
		}
	}
}

type builder struct {
	*graph.Builder
	k      *graph.Node
	matrix graph.Type
}

type nodes = [variables]*graph.Node

func build(name string, body []stmt) *graph.Func {
	b := builder{Builder: graph.NewBuilder()}
	b.Pos = source.Pos{File: &source.File{Name: "flow.ir"}, Line: 1, Column: 1}
	integer := graph.Scalar(tensor.Int)
	n := graph.SizeOf(b.Param(integer))
	b.matrix = graph.Type{Elem: tensor.Float64, Rows: n, Cols: n}
	f := &graph.Func{Name: name, Pos: b.Pos, Sizes: []string{"n"}}
	var values nodes
	for i := range Matrices {
		values[i] = b.Param(b.matrix)
		f.Params = append(f.Params, graph.Decl{Name: fmt.Sprint("x", i), Matrix: true, Type: b.matrix, Text: "f64[n, n]"})
		f.Results = append(f.Results, graph.Decl{Name: fmt.Sprint("r", i), Matrix: true, Type: b.matrix, Text: "f64[n, n]"})
	}
	copy(values[Matrices:], values[:Matrices])
	b.k = b.Param(integer)
	f.Params = append(f.Params, graph.Decl{Name: "k", Type: integer, Text: "int"})
	values = b.block(body, values)
	return b.Finish(f, values[variables-Matrices:]...)
}

func (b builder) block(list []stmt, values nodes) nodes {
	for _, s := range list {
		switch x, y, n := values[s.a], values[s.b], b.matrix.Rows; s.kind {
		case alias:
			values[s.dst] = x
		case add:
			values[s.dst] = b.Cell(graph.Add, x, y)
		case subtract:
			values[s.dst] = b.Cell(graph.Sub, x, y)
		case transpose:
			values[s.dst] = b.Transpose(x)
		case reshape:
			column := b.Reshape(x, graph.SizeOf(b.Cell(graph.Mul, n.Node, n.Node)), graph.One)
			values[s.dst] = b.Reshape(b.Cell(graph.Neg, column), n, n)
		case branch:
			values = b.branch(s, values)
		default:
			values = b.loop(s, values)
		}
	}
	return values
}

func (b builder) branch(s stmt, values nodes) nodes {
	shifted := b.Cell(graph.Quotient, b.k, b.Int(1<<s.bit))
	isEven := b.Cell(graph.Equal, shifted, b.Cell(graph.Mul, b.Cell(graph.Quotient, shifted, b.Int(2)), b.Int(2)))
	var blocks [2]*graph.Block
	for i, list := range s.blocks {
		b.Open()
		results := b.block(list, values)
		blocks[i] = b.Close(results[:]...)
	}
	return b.extracts(b.Control(graph.If, []*graph.Node{isEven}, blocks[:]...), 0)
}

// loop builds a For, or a While that carries a counter.
func (b builder) loop(s stmt, values nodes) nodes {
	b.Open()
	index := b.Param(graph.Scalar(tensor.Int))
	var params nodes
	for i := range params {
		params[i] = b.Param(b.matrix)
	}
	next := b.block(s.blocks[0], params)
	if s.kind == count {
		return b.extracts(b.Control(graph.For, append([]*graph.Node{b.Int(s.times)}, values[:]...), b.Close(next[:]...)), 0)
	}
	state := func(index *graph.Node, values nodes) []*graph.Node {
		return append([]*graph.Node{b.Cell(graph.Less, index, b.Int(s.times)), index}, values[:]...)
	}
	body := b.Close(state(b.Cell(graph.Add, index, b.Int(1)), next)...)
	return b.extracts(b.Control(graph.While, state(b.Int(0), values), body), 1)
}

func (b builder) extracts(control *graph.Node, first int) (values nodes) {
	for i := range values {
		values[i] = b.Extract(control, first+i, b.matrix)
	}
	return values
}
