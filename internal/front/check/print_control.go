package check

import (
	"strconv"

	"github.com/opcc/opcc/internal/ir/graph"
)

// carriedVariable names the variable that holds result i of a control node.
func (p *printer) carriedVariable(n *graph.Node, i int) string {
	return p.variable(n) + "_" + strconv.Itoa(i)
}

// nameCarried names the Extracts, or the loop-carried parameters, of a control node. One that is the size of another is
// written as its NROW or NCOL, since the checker derives it again. The result says which need a variable of their own.
func (p *printer) nameCarried(slots []*graph.Node, name func(i int) string) (explicit []bool) {
	position := make(map[*graph.Node]int, len(slots))
	explicit = make([]bool, len(slots))
	for i, n := range slots {
		position[n], explicit[i], p.names[n.ID] = i, true, name(i)
		for axis, s := range n.Type.Sizes() {
			if j, ok := position[s.Node]; ok {
				explicit[j], p.names[s.Node.ID] = false, sizeCall(name(i), axis, n.Type.Rank())
			}
		}
	}
	return explicit
}

// sizeCall spells the size of an axis of a variable.
func sizeCall(variable string, axis, rank int) string {
	if rank > 2 {
		return "DIM(" + variable + ", " + strconv.Itoa(axis+1) + ")"
	}
	return [...]string{"NROW(", "NCOL("}[axis] + variable + ")"
}

// assignCarried sets the variables of a control node.
func (p *printer) assignCarried(n *graph.Node, slots, values []*graph.Node, explicit []bool) {
	for i, v := range values {
		text := p.typed(v)
		if v.Type.IsScalar() && !slots[i].Type.IsScalar() {
			text = "CAST_AS_MATRIX(" + text + ")"
		}
		if explicit[i] {
			p.line("%s = %s", p.carriedVariable(n, i), text)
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
	explicit := p.nameCarried(extracts, func(i int) string { return p.carriedVariable(n, i) })
	for i, header := range [...]string{"if (" + p.typed(n.Args[0]) + ") {", "} else {"} {
		p.line("%s", header)
		p.indented(func() {
			p.block(n.Blocks[i])
			p.assignCarried(n, extracts, n.Blocks[i].Results, explicit)
		})
	}
	p.line("}")
}

func (p *printer) loop(n *graph.Node) {
	body, first := n.Blocks[0], p.typed(n.Args[0])
	initial, params, next := n.Carried()
	explicit := p.nameCarried(params, func(i int) string { return p.carriedVariable(n, i) })
	for _, extract := range p.extracts[n] {
		p.names[extract.ID] = p.names[params[extract.Index].ID]
	}
	p.assignCarried(n, params, initial, explicit)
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
		p.nameCarried(params, func(i int) string { return p.variable(params[i]) })
		for i, param := range params {
			if explicit[i] {
				p.define(param, p.carriedVariable(n, i))
			}
		}
		p.block(body)
		p.assignCarried(n, params, next, explicit)
		if n.Op == graph.While {
			p.line("%s = %s", p.variable(n), p.typed(body.Results[0]))
		}
	})
	p.line("}")
}
