package ndarray

import (
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// Try builds something that may fail, and returns the error. It closes the blocks that the failure left open.
func (b *Builder) Try(build func()) (err error) {
	defer func(depth int) {
		for len(b.scopes) > depth {
			b.close()
		}
	}(len(b.scopes))
	defer infer.Catch(&err)
	build()
	return nil
}

// phi is an array at a merge of control flow. Each size that varies passes as an integer of its own, before the cells.
type phi struct {
	like   Array
	varies [graph.MaxRank]bool
}

// merge makes p hold x as well, and reports whether that changed it.
func (p *phi) merge(x Array) (changed bool) {
	for axis, size := range p.like.Like(x).Shape() {
		if size != p.like.Dim(axis) && !p.varies[axis] {
			p.varies[axis], changed = true, true
		}
	}
	return changed
}

func flatten(phis []phi, arrays []Array) (nodes []*graph.Node) {
	for i, x := range arrays {
		for axis, size := range x.Shape() {
			if phis[i].varies[axis] {
				nodes = append(nodes, size.node)
			}
		}
		nodes = append(nodes, x.node)
	}
	return nodes
}

// unflatten is the inverse of flatten, for nodes that next makes.
func (b *Builder) unflatten(phis []phi, next func(graph.Type) *graph.Node) []Array {
	arrays := make([]Array, len(phis))
	for i, p := range phis {
		shape := p.like.Shape()
		for axis := range shape {
			if p.varies[axis] {
				shape[axis] = b.Size(next(graph.Scalar(tensor.Int)))
			}
		}
		arrays[i] = b.Wrap(next(graph.Shaped(Stored(p.like.elem), graphSizes(shape)...)), p.like.elem, len(shape))
	}
	return arrays
}

func (b *Builder) extractor(control *graph.Node) func(graph.Type) *graph.Node {
	index := -1
	return func(t graph.Type) *graph.Node {
		index++
		return b.g.Extract(control, index, t)
	}
}

// stored returns arrays whose nodes have the one type that they can have at a merge.
func stored(arrays []Array) []Array {
	arrays = slices.Clone(arrays)
	for i, x := range arrays {
		arrays[i].node = x.Node()
	}
	return arrays
}

// If returns the results of one of two branches, whose sizes may differ. It builds nothing and reports false if their
// number or their ranks do. Only the branch that will run is built, if that is known.
func (b *Builder) If(test Bool, then, otherwise func() []Array) (results []Array, ok bool) {
	switch {
	case test.IsTrue():
		return then(), true
	case test.IsFalse():
		return otherwise(), true
	}
	var arms [2][]Array
	var blocks [2]*graph.Block
	for i, build := range [...]func() []Array{then, otherwise} {
		b.open()
		arms[i] = stored(build())
		blocks[i] = b.close()
	}
	if !slices.EqualFunc(arms[0], arms[1], func(x, y Array) bool { return x.rank == y.rank }) {
		return nil, false
	}
	phis := make([]phi, len(arms[0]))
	for i := range phis {
		phis[i].like = arms[0][i]
		phis[i].merge(arms[1][i])
	}
	blocks[0].Results, blocks[1].Results = flatten(phis, arms[0]), flatten(phis, arms[1])
	return b.unflatten(phis, b.extractor(b.g.Control(graph.If, []*graph.Node{test.node}, blocks[:]...))), true
}

// Either is [Builder.If] for one array, whose rank is the same in both branches.
func (b *Builder) Either(test Bool, then, otherwise func() Array) Array {
	results, _ := b.If(test, func() []Array { return []Array{then()} }, func() []Array { return []Array{otherwise()} })
	return results[0]
}

// When returns what a function makes of x if the test holds, and otherwise x.
func (x Array) When(test Bool, change func(Array) Array) Array {
	return x.b.Either(test, func() Array { return change(x) }, func() Array { return x })
}

// Iteration is what one pass through a loop's body gives.
type Iteration struct {
	Again   Bool    // the loop goes on; the zero Bool is true
	Carried []Array // for the next pass, with the same ranks but any sizes
	Emitted []Array // with the same shapes in every pass
	// Declared may have the shape of each of Emitted. It gives the sizes that a loop which never runs has not computed.
	Declared [][]int
}

// loopSite tells a loop from the others inside the outermost one. When that is built again, each starts from the sizes
// that it has found to vary, or every level of nesting would double the work.
type loopSite struct {
	pos            source.Pos
	depth, carried int
}

// Loop runs a body at most count times, for as long as it says, and not at all unless enter holds. It returns the last
// carried arrays, and those that were emitted, stacked along a new first axis. It may build the body several times.
func (b *Builder) Loop(count Int, enter Bool, initial []Array, body func(i Int, carried []Array) Iteration) (final, stacks []Array) {
	initial = stored(initial)
	phis := make([]phi, len(initial))
	for i, x := range initial {
		phis[i].like = x
	}
	site := loopSite{b.g.Pos, b.loopDepth, len(phis)}
	for i, earlier := range b.innerLoops[site] {
		phis[i].varies = earlier.varies
	}
	b.innerLoops[site] = phis
	b.loopDepth++
	defer func() {
		if b.loopDepth--; b.loopDepth == 0 {
			clear(b.innerLoops)
		}
	}()
	for {
		b.open()
		index := b.Size(b.g.Param(graph.Scalar(tensor.Int)))
		pass := body(index, b.unflatten(phis, b.g.Param))
		if b.mergeIteration(phis, pass.Carried) {
			b.close() // it was built on sizes that do not last
			continue
		}
		again, runsToCount := index.Add(1).Less(count), enter.IsTrue()
		if pass.Again.node != nil {
			again, runsToCount = again.And(pass.Again), runsToCount && pass.Again.node == b.Bool(true).node
		}
		results := append([]*graph.Node{again.node, index.Add(1).node}, flatten(phis, stored(pass.Carried))...)
		emitters := make([]emitter, len(pass.Emitted))
		for i, x := range pass.Emitted {
			if results = append(results, emitters[i].emit(x, index)...); i < len(pass.Declared) {
				copy(emitters[i].declared[:], pass.Declared[i])
			}
		}
		block := b.close(results...)
		args := append([]*graph.Node{b.Int(0).Less(count).And(enter).node, b.g.Int(0)}, flatten(phis, initial)...)
		for _, e := range emitters {
			args = append(args, e.start()...)
		}
		next := b.extractor(b.g.Control(graph.While, args, block))
		passes := b.Size(next(graph.Scalar(tensor.Int)))
		if final = b.unflatten(phis, next); runsToCount {
			passes = count.Max(0)
		}
		for _, e := range emitters {
			stacks = append(stacks, e.stack(passes, next))
		}
		return final, stacks
	}
}

func (b *Builder) mergeIteration(phis []phi, carried []Array) (changed bool) {
	for i, x := range carried {
		if x.rank != phis[i].like.rank {
			b.Fail("a loop cannot change the rank of what it carries, from %v to %v", phis[i].like, x)
		}
		changed = phis[i].merge(x) || changed
	}
	return changed
}

// emitter gathers what a loop emits, by carrying a column that grows. It also carries the sizes that are computed in the
// loop.
type emitter struct {
	phi
	declared [graph.MaxRank]int
}

// emit appends x, in the body, and returns the nodes to carry.
func (e *emitter) emit(x Array, index Int) (carried []*graph.Node) {
	b, integer := x.b, graph.Scalar(tensor.Int)
	e.like = x
	for axis, size := range x.Shape() {
		if e.varies[axis] = !b.g.Outlives(size.node); e.varies[axis] {
			earlier := b.Size(b.g.Param(integer))
			b.Require(index.Equal(0).Or(size.Equal(earlier)), "a loop gives %v after a size of %v on its axis %v", x, earlier, axis)
			carried = append(carried, size.node)
		}
	}
	column := b.g.Param(graph.Shaped(Stored(x.elem), b.Size(b.g.Param(integer)).size()))
	column = b.g.ConcatRows(column, x.Flat().Node())
	return append(carried, b.g.Size(column.Type.Rows), column)
}

// start returns the nodes to carry into the loop.
func (e *emitter) start() (carried []*graph.Node) {
	b := e.like.b
	for axis, varies := range e.varies {
		if varies {
			carried = append(carried, b.g.Int(max(e.declared[axis], 0)))
		}
	}
	return append(carried, b.g.Int(0), b.Full(e.like.elem, 0, 0).Node())
}

// stack returns all that was emitted, from the results of the loop that next makes.
func (e *emitter) stack(passes Int, next func(graph.Type) *graph.Node) Array {
	b, shape, integer := e.like.b, e.like.Shape(), graph.Scalar(tensor.Int)
	for axis := range shape {
		if e.varies[axis] {
			shape[axis] = b.Size(next(integer))
		}
	}
	return e.like.with(next(graph.Shaped(Stored(e.like.elem), b.Size(next(integer)).size())), b.Ints(passes, shape))
}
