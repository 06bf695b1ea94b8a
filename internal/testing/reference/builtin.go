package reference

import (
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// builtin is an opcode or a built-in function.
type builtin struct {
	names  string // its opcodes and DML spellings, separated by spaces
	params string // separated by spaces; "..." takes any number by position
	run    func(c *call) value
}

// builtins holds each built-in under all of its names. It is filled late, as built-ins call each other.
var builtins = map[string]builtin{}

func init() {
	for _, b := range slices.Concat(cellOps, aggregateOps, cumulativeOps, productOps, reorgOps, generateOps, scalarOps, tensorOps,
		mapped(imageOps, dense), mapped(layerOps, dense), quaternaryOps, orderOps, statsOps, distributionOps, linalgOps) {
		for name := range strings.FieldsSeq(b.names) {
			builtins[name] = b
		}
	}
}

// dense is for a built-in that may or may not keep a sparse operand sparse, so an absent cell times NaN may be 0 or NaN.
func dense(b builtin) builtin {
	return builtin{b.names, b.params, func(c *call) value {
		for name, x := range c.bound {
			c.bound[name] = x.each(stored)
		}
		return b.run(c)
	}}
}

// Has reports whether the evaluator knows an opcode or a built-in function.
func Has(name string) bool {
	_, ok := builtins[name]
	return ok
}

// call is a built-in's view of its arguments, and the arithmetic of their common type.
type call struct {
	arithmetic
	plan   *Plan
	pos    source.Pos
	elem   tensor.Type // the common type; a built-in whose result has another sets it
	args   []value     // as given
	params []string    // of each argument, unless the built-in takes any number
	bound  map[string]value
	more   []value // the results after the first
}

func (c *call) setArgs(args []value) {
	c.args = args
	for i, param := range c.params {
		c.bound[param] = args[i]
	}
}

func (p *Plan) callBuiltin(name string, args []argument, pos source.Pos) []value {
	b, ok := builtins[name]
	if !ok {
		panic(pos.Errorf(status.Unimplemented, "the reference evaluator has no %s", name))
	}
	if rows, ok := rowAggregates[name]; ok && slices.ContainsFunc(args, func(a argument) bool { return a.name == "axis" }) {
		b = alongAxes(rows)
	}
	c := &call{arithmetic: double, plan: p, pos: pos, bound: map[string]value{}}
	if b.params != "..." {
		c.params = bind(strings.Fields(b.params), args, pos)
	}
	c.setArgs(mapped(args, func(a argument) value { return a.value }))
	c.elem = commonElem(c.args)
	if c.elem == tensor.Float32 {
		c.arithmetic = single
	} else if c.elem != tensor.Float64 && slices.ContainsFunc(c.args, func(x value) bool { return !x.scalar }) {
		c.arithmetic = p.untyped
	}
	first := b.run(c)
	if !slices.Contains([]string{"MULT", "TRANSPOSE", "t"}, name) {
		first = first.each(stored)
	}
	first = c.typed(first)
	if slices.ContainsFunc(c.args, func(x value) bool { return x.fromSparse }) && !first.scalar {
		first = first.each(perhapsAbsent)
		first.fromSparse = true
	}
	return append([]value{first}, c.more...)
}

// typed labels a result with the call's type. An integer has no -0, and one with a fraction is no integer.
func (c *call) typed(x value) value {
	if c.elem != tensor.Int {
		return x.as(c.elem)
	}
	if slices.ContainsFunc(x.cells, func(x cell) bool { return x.v != saturate(x.v, 64) }) {
		return x.as(untyped)
	}
	return x.each(func(x cell) cell { return cell{v: x.v + 0, err: x.err} }).as(tensor.Int)
}

// results returns the first of several results, and keeps the others.
func (c *call) results(first value, more ...value) value {
	c.more = mapped(more, c.typed)
	return first
}

func (c *call) require(ok bool, format string, args ...any) {
	if !ok {
		fail(c.pos, format, args...)
	}
}

func (c *call) has(param string) bool {
	_, ok := c.bound[param]
	return ok
}

// raw returns an argument in its own type.
func (c *call) raw(param string) value {
	c.require(c.has(param), "the argument %s is missing", param)
	return c.bound[param]
}

// common converts x to the call's type.
func (c *call) common(x value) value {
	c.require(x.elem != tensor.String, "want a number, got a string")
	if c.elem == tensor.Float32 {
		return x.converted(c.elem)
	}
	return x
}

// arg returns an argument in the call's type.
func (c *call) arg(param string) value { return c.common(c.raw(param)) }

// shaped is arg for a matrix whose shape is fixed.
func (c *call) shaped(param string, rows, cols int) value {
	x := c.arg(param)
	c.require(x.rows == rows && x.cols == cols, "%s is %s, not %d x %d", param, x.shape(), rows, cols)
	return x
}

func (c *call) number(param string) cell { return only(c.arg(param), c.pos) }

func (c *call) integer(param string) int { return decideInt(only(c.raw(param), c.pos), c.pos) }

func (c *call) size(param string) int {
	n := c.integer(param)
	c.require(n >= 0, "%s is negative", param)
	return n
}

func (c *call) integers(param string) []int {
	return mapped(c.raw(param).cells, func(x cell) int { return decideInt(x, c.pos) })
}

func (c *call) flag(param string, otherwise bool) bool {
	if !c.has(param) {
		return otherwise
	}
	return decide(truth(only(c.raw(param), c.pos)), c.pos) != 0
}

// option returns a string argument that must be one of the choices, of which the first is the default.
func (c *call) option(param string, choices ...string) string {
	if !c.has(param) {
		return choices[0]
	}
	s := c.raw(param).text
	c.require(slices.Contains(choices, s), "%s is %q, not one of %q", param, s, choices)
	return s
}

// delegate calls another built-in with arguments by position.
func (c *call) delegate(name string, operands ...value) value {
	x := newFrame(c.plan, 0).operate(name, c.pos, operands...)
	c.elem = x.elem
	return x
}

// broadcast applies f to the matching cells of the operands, repeating those of size 1.
func (c *call) broadcast(f func([]cell) cell, operands ...value) value {
	return c.eachMatrix(operands, func(matrices []value) value { return c.broadcastMatrices(f, matrices) })
}

func (c *call) broadcastMatrices(f func([]cell) cell, operands []value) value {
	rows, cols, allScalar := 1, 1, true
	for _, x := range operands {
		c.require((x.rows == 1 || rows == 1 || x.rows == rows) && (x.cols == 1 || cols == 1 || x.cols == cols),
			"%s does not fit %d x %d", x.shape(), rows, cols)
		if x.rows != 1 {
			rows = x.rows
		}
		if x.cols != 1 {
			cols = x.cols
		}
		allScalar = allScalar && x.scalar
	}
	cells := make([]cell, len(operands))
	result := build(rows, cols, func(i, j int) cell {
		for k, x := range operands {
			cells[k] = x.at(min(i, x.rows-1), min(j, x.cols-1))
			if len(x.cells) < rows*cols { // a repeated operand may have been made dense
				cells[k] = stored(cells[k])
			}
		}
		return f(cells)
	})
	result.scalar = allScalar
	return result
}

// zip is broadcast for two operands, or more that are folded from the left.
func (c *call) zip(f func(x, y cell) cell, operands ...value) value {
	c.require(len(operands) > 0, "an operand is missing")
	return c.broadcast(func(cells []cell) cell { return fold(f, cells[0], cells[1:]) }, operands...)
}

func fold(f func(x, y cell) cell, start cell, cells []cell) cell {
	for _, x := range cells {
		start = f(start, x)
	}
	return start
}
