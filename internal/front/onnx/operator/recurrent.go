package operator

import (
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/tensor"
)

const (
	recurrentInputs = "X:F W:F R:F B?:F sequence_lens?:L initial_h?:F"
	// output_sequence says only whether Y may be left out.
	recurrentAttributes = "activations activation_alpha activation_beta clip direction hidden_size layout@14- output_sequence@-6"
)

var recurrent = []row{
	{"RNN", 1, recurrentInputs, recurrentAttributes, cell{gates: 1, states: 1, activations: []string{"Tanh"}, step: rnnStep}.define},
	{"GRU", 3, recurrentInputs, recurrentAttributes + " linear_before_reset",
		cell{gates: 3, states: 1, activations: []string{"Sigmoid", "Tanh"}, step: gruStep}.define},
	{"LSTM", 1, recurrentInputs + " initial_c?:F P?:F", recurrentAttributes + " input_forget", lstm(false).define},
}

func lstm(quantised bool) cell {
	return cell{gates: 4, states: 2, activations: []string{"Sigmoid", "Tanh", "Tanh"}, step: lstmStep, quantised: quantised}
}

// cell is a kind of recurrent layer.
type cell struct {
	gates, states int
	activations   []string // the defaults
	// step returns the next states, of which the first is the output. x is the input's part of the gates, with its bias.
	step func(d *direction, x array, states []array) []array
	// quantised says that W and R are transposed bytes, whose scales and zero points are the last four inputs. What they
	// multiply is then quantised dynamically.
	quantised bool
}

// direction holds the weights of one direction of a recurrent layer.
type direction struct {
	*Call
	recurrence      array // [hidden, gates * hidden]
	bias, peepholes array // the recurrence's bias, and P; either may be absent
	activations     []func(array) array
	factor          func(array) array // prepares the left side of a product with weights
}

func rnnStep(d *direction, x array, states []array) []array {
	return []array{d.activate(0, x.Add(linear(states[0], d.recurrence, d.bias)))}
}

func gruStep(d *direction, x array, states []array) []array {
	h, given := states[0], x.Split(1, 3)
	// recur multiplies by the weights of some gates.
	recur := func(h array, first, count int) []array {
		columns := func(w array) array { return w.Slice(-1, h.Dim(1).Mul(first), h.Dim(1).Mul(count)) }
		return linear(h, columns(d.recurrence), ifExists(d.bias, columns)).Split(1, count)
	}
	resetsAfter, together := d.flag("linear_before_reset"), 2
	if resetsAfter {
		together = 3
	}
	gates := recur(h, 0, together)
	update, reset := d.activate(0, given[0].Add(gates[0])), d.activate(0, given[1].Add(gates[1]))
	var candidate array
	if resetsAfter {
		candidate = reset.Mul(gates[2])
	} else {
		candidate = recur(reset.Mul(h), 2, 1)[0]
	}
	return []array{update.Neg().Add(1).Mul(d.activate(1, given[2].Add(candidate))).Add(update.Mul(h))}
}

func lstmStep(d *direction, x array, states []array) []array {
	const input, output, forget, candidate = 0, 1, 2, 3
	gates, memory := x.Add(linear(d.factor(states[0]), d.recurrence, d.bias)).Split(1, 4), states[1]
	gate := func(i int, memory array) array {
		if d.peepholes.Exists() {
			return d.activate(0, gates[i].Add(memory.Mul(d.peepholes.Split(0, 3)[i])))
		}
		return d.activate(0, gates[i])
	}
	written, kept := gate(input, memory), gate(forget, memory)
	if d.flag("input_forget") {
		kept = written.Neg().Add(1)
	}
	memory = kept.Mul(memory).Add(written.Mul(d.activate(1, gates[candidate])))
	return []array{gate(output, memory).Mul(d.activations[2](memory)), memory}
}

// activate applies one of the activations to a gate.
func (d *direction) activate(i int, x array) array {
	if d.has("clip") {
		x = x.Clamp(-d.floatAttr("clip", 0), d.floatAttr("clip", 0))
	}
	return d.activations[i](x)
}

func (k cell) define(c *Call) array {
	c.in(0).RequireRank("X", 3, 3)
	c.in(2).RequireRank("R", 3, 3)
	c.Require(c.Bool(c.floatAttr("clip", 1) > 0), "the attribute clip must be positive")
	backward := map[string][]bool{"forward": {false}, "reverse": {true}, "bidirectional": {false, true}}[c.choice("direction", "forward", "reverse", "bidirectional")]
	time := 0 // the axis of the steps in X, and of the directions in the states
	if c.flag("layout") {
		time = 1
	}
	x, hidden := c.in(0).Widened().MoveAxis(time, 0), c.in(2).Dim(scalar.Choose(k.quantised, 1, 2))
	if c.has("hidden_size") {
		hidden = c.Int(c.countAttr("hidden_size", 0))
	}
	count, batch, width := len(backward), x.Dim(1), hidden.Mul(k.gates)
	biases := c.shaped(3, "B", count, width.Mul(2))
	peepholes, lengths := c.shaped(7, "P", count, hidden.Mul(3)), c.sequenceLengths(x)
	initial := make([]array, k.states)
	for i, name := range []string{"initial_h", "initial_c"}[:k.states] {
		initial[i] = c.Full(x.Elem(), 0, count, batch, hidden)
		if given := c.shaped(5+i, name, slices.Insert(c.Ints(batch, hidden), time, c.Int(count))); given.Exists() {
			initial[i] = given.Widened().MoveAxis(time, 0)
		}
	}

	results := make([][]array, 1+k.states) // Y and the last states, for each direction
	for i, activations := range k.chosenActivations(c, count) {
		own := func(x array) array { return x.At(0, i).Widened() }
		weights := func(input int, name string, depth integer) array {
			if !k.quantised {
				return own(c.shaped(input, name, count, width, depth)).T()
			}
			cells := own(c.shaped(input, name, count, depth, width))
			parameter := func(i int, name string) array {
				return perIndex(cells, own(c.in(i).Conform(name, count, c.in(i).Shape()[min(1, c.in(i).Rank()):])), name, 1)
			}
			return dequantise(cells, parameter(6+2*input, name+"_scale"), parameter(7+2*input, name+"_zero_point"))
		}
		gates := k.factor(x.Merge(0, 2)).MatMul(weights(1, "W", x.Dim(2))) // for all steps at once
		d := &direction{Call: c, recurrence: weights(2, "R", hidden), peepholes: ifExists(peepholes, own), activations: activations, factor: k.factor}
		if biases.Exists() {
			halves := own(biases).Split(0, 2)
			gates, d.bias = gates.Add(halves[0]), halves[1]
		}
		var states []array
		for _, state := range initial {
			states = append(states, own(state))
		}
		for j, result := range k.run(d, gates.Reshape(x.Dim(0), batch, width), states, lengths, backward[i]) {
			results[j] = append(results[j], result)
		}
	}
	for i, states := range results[1:] {
		c.Output(1+i, ndarray.Stack(time, states...).As(c.in(0).Elem()))
	}
	if !c.wants(0) {
		return array{}
	}
	return ndarray.Stack(1, results[0]...).MoveAxis(2, 2-2*time).As(c.in(0).Elem())
}

func (k cell) factor(x array) array {
	if k.quantised {
		return dequantise(quantiseDynamically(x))
	}
	return x
}

// sequenceLengths returns sequence_lens as a column, if it is given, for an x of the shape [steps, batch, features].
func (c *Call) sequenceLengths(x array) array {
	return ifExists(c.shaped(4, "sequence_lens", x.Dim(1)), func(lengths array) array {
		lengths = lengths.Cast(tensor.Int64)
		c.Require(lengths.AtLeast(0).And(lengths.AtMost(x.Dim(0))).All(), "a sequence's length is not from 0 to %v", x.Dim(0))
		return lengths.Unsqueeze(1)
	})
}

// run returns the outputs of all steps, if they are wanted, and then the last states. A step past the length of its
// sequence gives zeros, and keeps the states.
func (k cell) run(d *direction, gates array, states []array, lengths array, backward bool) []array {
	steps := gates.Dim(0)
	step := func(i integer, states []array) ndarray.Iteration {
		if backward {
			i = steps.Sub(1).Sub(i)
		}
		next := k.step(d, gates.At(0, i), states)
		output := next[0]
		if lengths.Exists() {
			output = lengths.Greater(i).Where(output, 0)
			for j := range next {
				next[j] = lengths.Greater(i).Where(next[j], states[j])
			}
		}
		if !d.wants(0) {
			output = d.Full(output.Elem(), 0, 0) // a loop gathers what it emits, even if nothing uses that
		}
		return ndarray.Iteration{Carried: next, Emitted: []array{output}}
	}
	if steps.Is(1) {
		only := step(d.Int(0), states)
		return append([]array{only.Emitted[0].Unsqueeze(0)}, only.Carried...)
	}
	states, outputs := d.Loop(steps, d.Bool(true), states, step)
	if backward {
		outputs[0] = outputs[0].Flip(0)
	}
	return append(outputs, states...)
}

// chosenActivations returns the activations of each direction.
func (k cell) chosenActivations(c *Call, directions int) [][]func(array) array {
	each, names := len(k.activations), c.stringsAttr("activations")
	if len(names) == 0 {
		names = slices.Repeat(k.activations, directions)
	}
	// RNN's default in the specification has two, whatever the direction, and some exporters spell it out.
	if len(names) != each*directions && (each > 1 || len(names) != 2) {
		c.Fail("the attribute activations must have %v values, not %v", each*directions, len(names))
	}
	alphas, betas := queue(c.floatsAttr("activation_alpha")), queue(c.floatsAttr("activation_beta"))
	var functions []func(array) array
	for _, name := range names[:each*directions] {
		functions = append(functions, c.namedActivation(name, alphas, betas))
	}
	return slices.Collect(slices.Chunk(functions, each))
}
