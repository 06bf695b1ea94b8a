package check

import (
	"strconv"

	"github.com/opcc/opcc/internal/ir/graph"
)

// slotVariable names the variable that holds result i of a control node.
func (p *printer) slotVariable(n *graph.Node, i int) string {
	return p.variable(n) + "_" + strconv.Itoa(i)
}

// nameSlots names the Picks, or the carried parameters, of a control node. One that is the size of another is
// spelled as such, since the checker derives it again; the others are marked in the result, by their place.
func (p *printer) nameSlots(slots []*graph.Node, name func(i int) string) (explicit []bool) {
	place := make(map[*graph.Node]int, len(slots))
	explicit = make([]bool, len(slots))
	for i, n := range slots {
		place[n], explicit[i], p.names[n.ID] = i, true, name(i)
		for axis, s := range [...]graph.Size{n.Type.Rows, n.Type.Cols} {
			if j, ok := place[s.Node]; ok {
				explicit[j], p.names[s.Node.ID] = false, [...]string{"NROW(", "NCOL("}[axis]+name(i)+")"
			}
		}
	}
	return explicit
}

// assignSlots sets the variables of a control node.
func (p *printer) assignSlots(n *graph.Node, slots, values []*graph.Node, explicit []bool) {
	for i, v := range values {
		text := p.typed(v)
		if v.Type.IsScalar() && !slots[i].Type.IsScalar() {
			text = "CAST_AS_MATRIX(" + text + ")"
		}
		if explicit[i] {
			p.line("%s = %s", p.slotVariable(n, i), text)
		}
	}
}

func (p *printer) indented(write func()) {
	outer := p.indent
	p.indent += "  "
	write()
	p.indent = outer
}

func (p *printer) branch(n *graph.Node) {
	extracts := p.extracts[n]
	explicit := p.nameSlots(extracts, func(i int) string { return p.slotVariable(n, i) })
	for i, header := range [...]string{"if (" + p.typed(n.Args[0]) + ") {", "} else {"} {
		p.line("%s", header)
		p.indented(func() {
			p.block(n.Blocks[i])
			p.assignSlots(n, extracts, n.Blocks[i].Results, explicit)
		})
	}
	p.line("}")
}

func (p *printer) loop(n *graph.Node) {
	body, first := n.Blocks[0], p.typed(n.Args[0])
	initial, params, next := n.Carried()
	explicit := p.nameSlots(params, func(i int) string { return p.slotVariable(n, i) })
	for _, pick := range p.extracts[n] {
		p.names[pick.ID] = p.names[params[pick.Index].ID]
	}
	p.assignSlots(n, params, initial, explicit)
	if n.Op == graph.While {
		p.line("%s = %s", p.variable(n), first)
		p.line("while (%s) {", p.variable(n))
	} else {
		index := body.Params[0]
		p.names[index.ID] = p.variable(index)
		p.line("for (%s in 0:MINUS(%s, 1)) {", p.variable(index), first)
	}
	p.indented(func() {
		// An iteration works on copies, so that it can set the variables in any order.
		p.nameSlots(params, func(i int) string { return p.variable(params[i]) })
		for i, param := range params {
			if explicit[i] {
				p.define(param, p.slotVariable(n, i))
			}
		}
		p.block(body)
		p.assignSlots(n, params, next, explicit)
		if n.Op == graph.While {
			p.line("%s = %s", p.variable(n), p.typed(body.Results[0]))
		}
	})
	p.line("}")
}
