package check

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/front/grad"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
)

// gradients is the state of a function that calls grad. It is the host of the tape.
type gradients struct {
	c          *checker
	tape       *grad.Tape
	site       source.Pos           // of the current call of grad
	parameters map[*graph.Node]bool // the watches that hold an argument
	passes     map[[2]*graph.Node]backwardPass
	unverified []func()
}

// backwardPass is what an opcode's own derivative gave for a result and its gradient, in some block.
type backwardPass struct {
	block     *graph.Block
	gradients []*graph.Node
}

func newGradients(c *checker) *gradients {
	g := &gradients{c: c, parameters: map[*graph.Node]bool{}, passes: map[[2]*graph.Node]backwardPass{}}
	g.tape = grad.NewTape(c.b, g)
	return g
}

// gradient evaluates grad(loss, x).
func (c *checker) gradient(loss, x infer.Value) infer.Value {
	loss = c.Scalar(c.Float(loss), c.Subject())
	if !x.Elem().IsFloat() {
		c.Fail("%s differentiates by a float, not by %s", c.Subject(), x.String())
	}
	if x.Node.Op != graph.Watch || x.Node.Text != "" {
		c.Fail("the second argument of %s must be the name of a variable or of a const", c.Subject())
	}
	g, site := c.gradients, c.b.Pos
	g.site = site
	gradient, verify := g.tape.Gradient(loss.Node, g.source(x.Node, loss.Node))
	g.unverified = append(g.unverified, func() {
		g.site = site
		verify()
	})
	c.b.Pos = site
	return x.With(c.b.Reshape(c.b.Convert(gradient, graph.Computed(x.Elem())), x.Shape()...))
}

// source returns the watch to differentiate by. A loss that was passed into a function cannot depend on that function's
// parameters, but may depend on the variables that were passed for them.
func (g *gradients) source(x, loss *graph.Node) *graph.Node {
	for g.parameters[loss] {
		loss = loss.Args[0]
	}
	for g.parameters[x] && loss.ID < x.ID {
		arg := x.Args[0]
		for arg.Op == graph.Convert || arg.Op == graph.Reshape {
			arg = arg.Args[0]
		}
		if arg.Op != graph.Watch {
			break
		}
		x = arg
	}
	return x
}

// finish ends the function. The gradients are verified only now, since that needs the complete loops around them.
func (g *gradients) finish(f *graph.Func, results []*graph.Node) *graph.Func {
	for _, verify := range g.unverified {
		verify()
	}
	g.c.nodes += g.c.b.Len()
	return withoutWatches(g.c.b.Finish(f, results...))
}

// watchResults lets grad find the derivative of an opcode that has its own.
func (c *checker) watchResults(o *opcode.Opcode, operands []value, result value) value {
	if c.gradients == nil || o.Derivative() == nil {
		return result
	}
	results := result.items
	if result.Node != nil {
		results = []value{result}
	}
	if !results[0].Node.Type.IsFloat() {
		return result
	}
	var saved []*graph.Node
	for _, v := range slices.Concat(operands, results) {
		if v.Matrix {
			v.Node = c.b.Convert(v.Node, results[0].Elem())
		}
		saved = append(saved, v.Node)
	}
	for i := range o.Derivative().Results {
		results[i].Node = c.b.Watch(results[i].Node, o.Name, i, saved...)
	}
	if result.Node != nil {
		return results[0]
	}
	return result
}

// Backward implements [grad.Host].
func (g *gradients) Backward(result, gradient *graph.Node) []*graph.Node {
	c, key, open := g.c, [2]*graph.Node{result, gradient}, g.c.b.Blocks()
	if earlier := g.passes[key]; slices.Contains(open, earlier.block) {
		return earlier.gradients
	}
	o := opcode.Lookup(result.Text)[0]
	var args []value
	for _, n := range result.Args[1:] {
		args = append(args, plainValue(infer.Value{Node: n, Matrix: n.Type.IsFloat()}))
	}
	for i, v := range args[len(o.Definition().Params):][:o.Derivative().Results] {
		if i == result.Index {
			args = append(args, plainValue(v.With(gradient)))
		} else {
			args = append(args, plainValue(v.With(c.b.Broadcast(c.b.Number(v.Elem(), 0), v.Shape()...))))
		}
	}
	pass := backwardPass{block: open[len(open)-1]}
	for _, v := range c.expand(&o.Derivative().Opcode, c.Spelling, args).items {
		pass.gradients = append(pass.gradients, v.Node)
	}
	g.passes[key] = pass
	return pass.gradients
}

// Formula implements [grad.Host].
func (g *gradients) Formula(n, gradient *graph.Node) *graph.Node {
	var args []value
	for _, arg := range []*graph.Node{n.Args[0], n, gradient} {
		args = append(args, plainValue(infer.Value{Node: arg, Matrix: !arg.Type.IsScalar()}))
	}
	return g.c.expand(opcode.Gradient(n.Op), g.c.Spelling, args).Node
}

// Spend implements [grad.Host].
func (g *gradients) Spend(steps int) { g.c.Spend(steps) }

// Refuse implements [grad.Host].
func (g *gradients) Refuse(x, obstacle *graph.Node) {
	what := cmp.Or(obstacle.Opcode, obstacle.Op.String())
	if node, inModel := obstacle.Pos.Node(); inModel {
		what = "the node " + node.String()
	}
	switch {
	case obstacle.Op.IsControl() && obstacle.Opcode == "":
		what = map[graph.Op]string{graph.For: "the for loop", graph.While: "the while loop"}[obstacle.Op]
	case obstacle.Op.IsControl():
		what = "the loop inside " + what
	case obstacle.Op == graph.PoolGrad:
		what = "the gradient of max pooling by a window that is not constant"
	case obstacle.Effect:
		what = "a branch that calls " + what
	}
	g.c.b.Pos, g.c.b.Opcode = g.site, "GRAD"
	g.c.FailWith(status.Unimplemented, "grad has no derivative for %s on line %d, which lies between the loss and %s", what, obstacle.Pos.Line, x.Name)
}
