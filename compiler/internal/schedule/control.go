package schedule

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
)

// blockArgs is a list of values that pass into or out of a block. Each matrix has a slot to itself.
type blockArgs struct {
	vars  []*host.Var
	slots []host.Slot
}

// pass prepares values to become those of the targets, and ends the live ranges of the dead nodes. A matrix that dies
// keeps its memory, and any other is cloned. A scalar becomes a matrix if its target is one.
func (b *builder) pass(values, targets, dead []*graph.Node) blockArgs {
	h := blockArgs{b.readAll(values), slices.Repeat([]host.Slot{host.NoSlot}, len(values))}
	for i, n := range values {
		switch {
		case !isMatrix(targets[i]):
			continue
		case !isMatrix(n):
			h.vars[i], h.slots[i] = b.box(n)
		case b.heldOnlyBy(dead, n):
			h.slots[i] = b.slots[n.ID]
		default:
			clone := &host.Clone{Node: n, Dst: b.newVarFor(n), Src: h.vars[i], Slot: b.freeSlot(n.Type)}
			h.vars[i], h.slots[i] = clone.Dst, clone.Slot
			b.emit(clone)
		}
		b.addUsers(h.slots[i], +1) // keeps later values out of the slot
	}
	b.release(dead)
	for _, slot := range h.slots {
		b.addUsers(slot, -1)
	}
	return h
}

// move puts values into other variables and slots. It swaps slots, and copies no cells.
func (b *builder) move(to, from blockArgs) {
	at := slices.Clone(from.slots)
	move := &host.Move{}
	for i, target := range to.slots {
		if at[i] != target {
			b.emit(&host.Swap{A: at[i], B: target})
			if displaced := slices.Index(at, target); displaced >= 0 {
				at[displaced] = at[i]
			}
			at[i] = target
		}
		if to.vars[i] != from.vars[i] {
			move.Dsts, move.Srcs = append(move.Dsts, to.vars[i]), append(move.Srcs, from.vars[i])
		}
	}
	if move.Dsts != nil {
		b.emit(move)
	}
}

// bind makes the values those of the nodes, some of which may be nil.
func (b *builder) bind(nodes []*graph.Node, h blockArgs) {
	for i, n := range nodes {
		if n != nil {
			b.vars[n.ID] = h.vars[i]
			b.hold(n, h.slots[i])
		}
	}
}

// mergeVars returns the variables that hold the nodes where control flow merges, in the slots of the incoming values. A
// matrix keeps its variable if keeps says so. The others are new, and the Move initializes them.
func (b *builder) mergeVars(nodes []*graph.Node, values blockArgs, keeps func(*host.Var) bool) (blockArgs, *host.Move) {
	h, first := blockArgs{slices.Clone(values.vars), values.slots}, &host.Move{First: true}
	for i, v := range values.vars {
		if !v.Matrix || !keeps(v) {
			h.vars[i] = b.newVarFor(nodes[i])
			first.Dsts, first.Srcs = append(first.Dsts, h.vars[i]), append(first.Srcs, v)
		}
	}
	return h, first
}

// nested returns the statements that build emits.
func (b *builder) nested(build func()) []host.Stmt {
	outer := b.list
	b.list = nil
	build()
	inner := b.list
	b.list = outer
	return inner
}

// branch schedules an If. Either branch may reuse the matrices that die with it, and so update them in place.
func (b *builder) branch(n *graph.Node, dying []*graph.Node) {
	var given []*graph.Node
	var before blockArgs
	for _, d := range dying {
		if b.slots[d.ID] != host.NoSlot {
			given = append(given, d)
			before.vars, before.slots = append(before.vars, b.vars[d.ID]), append(before.slots, b.slots[d.ID])
		}
	}
	s, then, otherwise := &host.If{Cond: b.read(n.Args[0])}, n.Blocks[0], n.Blocks[1]
	targets := slices.Clone(then.Results)
	for i, n := range otherwise.Results {
		if isMatrix(n) {
			targets[i] = n
		}
	}
	var results blockArgs
	s.Then = b.nested(func() {
		values := b.pass(then.Results, targets, b.steps(then, given))
		var fresh *host.Move
		results, fresh = b.mergeVars(targets, values, func(v *host.Var) bool { return slices.Contains(before.vars, v) })
		s.Results = fresh.Dsts
		b.move(results, values)
	})
	b.bind(given, before)
	s.Else = b.nested(func() { b.move(results, b.pass(otherwise.Results, targets, b.steps(otherwise, given))) })
	b.emit(s)
	b.bind(b.outputs(n), results)
}

// loop schedules a While or a For. Each carried matrix starts an iteration in the same slot.
func (b *builder) loop(n *graph.Node, dying []*graph.Node) {
	initial, params, _ := n.Carried()
	body, inside := n.Blocks[0], b.usesInside(n)
	dead := slices.DeleteFunc(slices.Clone(dying), func(d *graph.Node) bool { return slices.Contains(inside, d) })
	targets := params
	if n.Op == graph.While { // its condition is carried too
		initial, targets = n.Args, slices.Concat(n.Args[:1], params)
	} else {
		b.define(body.Params[0])
	}
	state, start := b.mergeVars(targets, b.pass(initial, targets, dead), func(*host.Var) bool { return true })
	if start.Dsts != nil {
		b.emit(start)
	}
	first := len(targets) - len(params)
	carried := blockArgs{state.vars[first:], state.slots[first:]}
	b.bind(params, carried)
	list := b.nested(func() { b.move(state, b.pass(body.Results, targets, b.steps(body, params))) })
	if n.Op == graph.While {
		b.emit(&host.While{Node: n, Cond: state.vars[0], Body: list})
	} else {
		b.emit(&host.For{Node: n, Index: b.variable(body.Params[0]), Count: b.read(n.Args[0]), Body: list})
	}
	b.bind(b.outputs(n), carried)
}
