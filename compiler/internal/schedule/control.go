package schedule

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/host"

	"github.com/opcc/opcc/internal/ir/graph"
)

// handover is a list of values that pass into or out of a block. Each matrix has a slot to itself.
type handover struct {
	vars  []*host.Var
	slots []host.Slot
}

// hand prepares values to pass on to the takers, and ends the lives of the spent nodes. A matrix that is spent keeps its
// memory, and any other is cloned. A scalar becomes a matrix if its taker may have more cells.
func (b *builder) hand(values, takers, spent []*graph.Node) handover {
	h := handover{b.readAll(values), slices.Repeat([]host.Slot{host.NoSlot}, len(values))}
	for i, n := range values {
		switch {
		case !isMatrix(takers[i]):
			continue
		case !isMatrix(n):
			h.vars[i], h.slots[i] = b.box(n)
		case b.heldOnlyBy(spent, n):
			h.slots[i] = b.slots[n.ID]
		default:
			clone := &host.Clone{Node: n, Dst: b.like(n), Src: h.vars[i], Slot: b.freeSlot(n.Type)}
			h.vars[i], h.slots[i] = clone.Dst, clone.Slot
			b.emit(clone)
		}
		b.count(h.slots[i], +1) // no later value may have it too
	}
	b.release(spent)
	for _, slot := range h.slots {
		b.count(slot, -1)
	}
	return h
}

// move puts values into other variables and slots. It swaps slots, and copies no cells.
func (b *builder) move(to, from handover) {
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

// receive makes the values those of the nodes, some of which may be nil.
func (b *builder) receive(nodes []*graph.Node, h handover) {
	for i, n := range nodes {
		if n != nil {
			b.vars[n.ID] = h.vars[i]
			b.hold(n, h.slots[i])
		}
	}
}

// continued returns variables for the nodes, which take over from the values, in the same slots. A matrix keeps its
// variable if keeps says so; the others are new, and the Move would give them their first values.
func (b *builder) continued(nodes []*graph.Node, values handover, keeps func(*host.Var) bool) (handover, *host.Move) {
	h, first := handover{slices.Clone(values.vars), values.slots}, &host.Move{First: true}
	for i, v := range values.vars {
		if !v.Matrix || !keeps(v) {
			h.vars[i] = b.like(nodes[i])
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

// branch schedules an If. Either branch may use up the matrices that die with it, and so update them in place.
func (b *builder) branch(n *graph.Node, dying []*graph.Node) {
	var given []*graph.Node
	var before handover
	for _, d := range dying {
		if b.slots[d.ID] != host.NoSlot {
			given = append(given, d)
			before.vars, before.slots = append(before.vars, b.vars[d.ID]), append(before.slots, b.slots[d.ID])
		}
	}
	s, then, otherwise := &host.If{Cond: b.read(n.Args[0])}, n.Blocks[0], n.Blocks[1]
	takers := slices.Clone(then.Results)
	for i, n := range otherwise.Results {
		if isMatrix(n) {
			takers[i] = n
		}
	}
	var results handover
	s.Then = b.nested(func() {
		values := b.hand(then.Results, takers, b.steps(then, given))
		var fresh *host.Move
		results, fresh = b.continued(takers, values, func(v *host.Var) bool { return slices.Contains(before.vars, v) })
		s.Results = fresh.Dsts
		b.move(results, values)
	})
	b.receive(given, before)
	s.Else = b.nested(func() { b.move(results, b.hand(otherwise.Results, takers, b.steps(otherwise, given))) })
	b.emit(s)
	b.receive(b.outputs(n), results)
}

// loop schedules a While or a For. Each carried matrix starts an iteration in the same slot.
func (b *builder) loop(n *graph.Node, dying []*graph.Node) {
	initial, params, _ := n.Carried()
	body, inside := n.Blocks[0], b.neededInside(n)
	spent := slices.DeleteFunc(slices.Clone(dying), func(d *graph.Node) bool { return slices.Contains(inside, d) })
	like := params
	if n.Op == graph.While { // its condition is carried too
		initial, like = n.Args, slices.Concat(n.Args[:1], params)
	} else {
		b.define(body.Params[0])
	}
	state, start := b.continued(like, b.hand(initial, like, spent), func(*host.Var) bool { return true })
	if start.Dsts != nil {
		b.emit(start)
	}
	first := len(like) - len(params)
	carried := handover{state.vars[first:], state.slots[first:]}
	b.receive(params, carried)
	list := b.nested(func() { b.move(state, b.hand(body.Results, like, b.steps(body, params))) })
	if n.Op == graph.While {
		b.emit(&host.While{Node: n, Cond: state.vars[0], Body: list})
	} else {
		b.emit(&host.For{Node: n, Index: b.variable(body.Params[0]), Count: b.read(n.Args[0]), Body: list})
	}
	b.receive(b.outputs(n), carried)
}
