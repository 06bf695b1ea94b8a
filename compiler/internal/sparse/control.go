package sparse

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// A sparse matrix passes through control flow as four extra values: the count of its stored cells, its offsets, its
// indices and its values. Nothing then reads its dense placeholder, which is pruned.

// controlResult is one result of a new control node.
type controlResult struct {
	node  *graph.Node
	index int
}

// parts returns the four values of a matrix, with its offsets under the type that they are passed as.
func (p *pass) parts(m matrix, offsets graph.Type) []*graph.Node {
	m = p.oriented(m, false)
	return []*graph.Node{p.Size(m.count()), p.Reshape(m.offsets, offsets.Rows, graph.One), m.indices, m.values}
}

// fromParts returns a placeholder of type t, whose four values next makes in turn.
func (p *pass) fromParts(t, offsetsType graph.Type, next func(graph.Type) *graph.Node) *graph.Node {
	count := graph.SizeOf(next(graph.Scalar(tensor.Int)))
	offsets := next(offsetsType)
	at := p.pattern(offsets, next(ints(count)), t.Rows, t.Cols)
	return p.placeholder(matrix{layout{at, false}, next(column(t.Elem, count))}, t.Rows, t.Cols)
}

// extract returns a result of control flow if that is sparse, and otherwise nil.
func (p *pass) extract(from *graph.Node, index int, t graph.Type) *graph.Node {
	at, ok := p.sparseResults[controlResult{from, index}]
	if !ok {
		return nil
	}
	return p.fromParts(t, p.offsetsType(t.Rows), func(part graph.Type) *graph.Node {
		at++
		return p.Extract(from, at-1, part)
	})
}

// control rebuilds control flow. A value stays sparse if it is sparse, with the same shape, on every path.
func (p *pass) control(b *graph.Builder, old *graph.Node, args []*graph.Node, rebuild graph.BlockRebuilder) *graph.Node {
	p.Builder = b
	firstParts, build := map[int]int{}, p.loop
	if old.Op == graph.If {
		build = p.branch
	}
	args, blocks := build(old, args, rebuild, firstParts)
	p.Pos, p.Opcode = old.Pos, old.Opcode
	n := p.Control(old.Op, args, blocks...)
	for index, first := range firstParts {
		p.sparseResults[controlResult{n, index}] = first
	}
	return n
}

func (p *pass) branch(old *graph.Node, args []*graph.Node, rebuild graph.BlockRebuilder, firstParts map[int]int) ([]*graph.Node, []*graph.Block) {
	var blocks []*graph.Block
	for _, inner := range old.Blocks {
		p.Open()
		blocks = append(blocks, p.Close(rebuild(inner, func() {})...))
	}
	for i, n := range old.Blocks[0].Results {
		then, thenSparse := p.sparse(blocks[0].Results[i])
		otherwise, otherwiseSparse := p.sparse(blocks[1].Results[i])
		if !thenSparse || !otherwiseSparse || n.Type != old.Blocks[1].Results[i].Type {
			continue
		}
		offsets := p.offsetsType(p.NewType(n.Type).Rows)
		firstParts[i] = len(blocks[0].Results)
		for j, m := range []matrix{then, otherwise} {
			p.Reopen(blocks[j])
			p.Close(append(blocks[j].Results, p.parts(m, offsets)...)...)
		}
	}
	return args, blocks
}

// loop assumes that a carried value that starts sparse stays sparse. If one does not, it records that and asks for a
// retry.
func (p *pass) loop(old *graph.Node, args []*graph.Node, rebuild graph.BlockRebuilder, firstParts map[int]int) ([]*graph.Node, []*graph.Block) {
	initial, params, next := old.Carried()
	var kept []int
	offsets := make([]graph.Type, len(params))
	for i, param := range params {
		if m, ok := p.sparse(p.New(initial[i])); ok && p.known[param.ID] != shared && param.Type == initial[i].Type {
			kept, offsets[i], firstParts[i] = append(kept, i), p.offsetsType(p.NewType(param.Type).Rows), len(args)-1
			args = slices.Concat(args, p.parts(m, offsets[i]))
		}
	}
	p.Open()
	results := rebuild(old.Blocks[0], func() {
		for _, i := range kept {
			p.Substitute(params[i], p.fromParts(p.NewType(params[i].Type), offsets[i], p.Param))
		}
	})
	for _, i := range kept {
		m, ok := p.sparse(p.New(next[i]))
		if !ok {
			m, p.known[params[i].ID], p.retry = p.compress(p.New(next[i])), shared, true
		}
		results = append(results, p.parts(m, offsets[i])...)
	}
	return args, []*graph.Block{p.Close(results...)}
}
