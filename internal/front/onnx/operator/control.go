package operator

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

var control = []row{
	// If has no definition here, since the nodes after it may have to be built in each of its branches.
	{"If", 1, "cond:B", "then_branch! else_branch!", nil},
	{"Loop", 1, "M?:L cond?:B v_initial?...:V", "body!", loop},
	{"Scan", 8, "sequence_lens?:L inputs...:V", "body! num_scan_inputs! directions", batchedScan},
	{"Scan", 9, "inputs...:V", "body! num_scan_inputs! scan_input_axes scan_input_directions scan_output_axes scan_output_directions", scan},
}

// Branches returns the condition and the two graphs of a call of If.
func (c *Call) Branches() (test ndarray.Bool, then, otherwise *onnxpb.Graph) {
	return c.in(0).Bool("cond"), c.graphAttr("then_branch"), c.graphAttr("else_branch")
}

// Packing passes values through control flow, which takes arrays alone. A sequence is two of them.
type Packing struct {
	ranks map[int]int // of the items of each value that is a sequence
	count int         // of the values, once there have been any
	isSet bool
}

// Pack returns the arrays of some values. Every use of one Packing must give it values of the same kinds.
func (p *Packing) Pack(b *ndarray.Builder, values []Value) (arrays []ndarray.Array) {
	if !p.isSet {
		p.ranks, p.count = map[int]int{}, len(values)
	}
	for i, v := range values {
		known, wasSequence := p.ranks[i]
		switch {
		case !v.Exists():
			b.FailWith(status.Unimplemented, "an empty optional cannot pass through a loop or a branch")
		case len(values) != p.count || p.isSet && wasSequence != (v.Sequence != nil):
			b.Fail("the branches or the iterations do not give the same kinds of values")
		case v.Sequence == nil:
			arrays = append(arrays, v.Array)
			continue
		}
		cells, table, rank := v.Sequence.Pack()
		if p.isSet && min(known, rank) >= 0 && known != rank {
			b.FailWith(status.Unimplemented, "a sequence that changes at run time cannot hold items of both rank %v and %v", known, rank)
		} else if !p.isSet || rank >= 0 {
			p.ranks[i] = rank
		}
		arrays = append(arrays, cells, table)
	}
	p.isSet = true
	return arrays
}

// Unpack is the inverse of [Packing.Pack].
func (p *Packing) Unpack(b *ndarray.Builder, arrays []ndarray.Array) []Value {
	values := make([]Value, p.count)
	for i := range values {
		if rank, isSequence := p.ranks[i]; isSequence {
			values[i].Sequence, arrays = b.Unpack(arrays[0], arrays[1], rank), arrays[2:]
		} else {
			values[i].Array, arrays = arrays[0], arrays[1:]
		}
	}
	return values
}

// runBody builds the body of a loop, which must give at least so many outputs.
func (c *Call) runBody(inputs []Value, least int) []Value {
	outputs := c.Model.Run(c.graphAttr("body"), inputs)
	if len(outputs) < least {
		c.Fail("the body must have at least %v outputs, not %v", least, len(outputs))
	}
	return outputs
}

// declaredShapes returns those of the body's outputs from the given one on, with 0 for a dynamic size.
func (c *Call) declaredShapes(first int) (shapes [][]int) {
	outputs := c.graphAttr("body").GetOutput() // a plan's function lists none
	for _, output := range outputs[min(first, len(outputs)):] {
		var shape []int
		for _, d := range output.GetType().GetTensorType().GetShape().GetDim() {
			shape = append(shape, toInt(d.GetDimValue()))
		}
		c.Spend(len(shape))
		shapes = append(shapes, shape)
	}
	return shapes
}

func (c *Call) giveAll(outputs []Value) array {
	for i, v := range outputs {
		c.give(i, v)
	}
	return array{}
}

func loop(c *Call) array {
	count, enter, initial := c.Int(math.MaxInt), c.Bool(true), c.Inputs[min(2, len(c.Inputs)):]
	if c.in(0).Exists() {
		count = c.in(0).Int("M")
	}
	if c.in(1).Exists() {
		enter = c.in(1).Bool("cond")
	}
	var p Packing
	final, stacks := c.Loop(count, enter, p.Pack(c.Builder, initial), func(i integer, carried []array) (next ndarray.Iteration) {
		// The counter and the condition have the ranks of the inputs that they come from, as in onnxruntime.
		like := func(x, input array) array {
			if input.Exists() {
				return x.Along(0, min(input.Rank(), 1))
			}
			return x
		}
		own := values(like(c.Scalar(tensor.Int64, i), c.in(0)), like(c.Scalar(tensor.Bool, 1), c.in(1)))
		outputs := c.runBody(slices.Concat(own, p.Unpack(c.Builder, carried)), 1+len(initial))
		if c.in(1).Exists() || !c.in(0).Exists() {
			next.Again = c.arrays(outputs[:1])[0].Bool("the body's condition")
		}
		next.Carried, next.Emitted = p.Pack(c.Builder, outputs[1:][:len(initial)]), c.arrays(outputs[1+len(initial):])
		next.Declared = c.declaredShapes(1 + len(initial))
		return next
	})
	return c.giveAll(append(p.Unpack(c.Builder, final), values(stacks...)...))
}

// divideScan returns the states and the scanned inputs among some inputs of Scan.
func (c *Call) divideScan(inputs []array) (states, scanned []array) {
	count := c.countAttr("num_scan_inputs", 0)
	c.Require(c.Bool(count <= len(inputs)), "it has %v inputs, but num_scan_inputs is %v", len(inputs), count)
	return inputs[:len(inputs)-count], inputs[len(inputs)-count:]
}

// each returns a value of an attribute for each of count inputs or outputs. The default is 0.
func (c *Call) each(attribute string, count int) []int {
	if !c.has(attribute) {
		return make([]int, count)
	}
	return c.sizesAttr(attribute, count, -graph.MaxRank)
}

// scanFirstAxes runs the body of a Scan along the first axes of some inputs, backward where an attribute says so.
func (c *Call) scanFirstAxes(states, scanned []array, directions string) (final, stacks []array) {
	length, backward := scanned[0].Dim(0), c.each(directions, len(scanned))
	for _, x := range scanned {
		c.Agree(length, x.Dim(0), "the scanned inputs %v and %v differ in length", scanned[0], x)
	}
	return c.Loop(length, c.Bool(true), states, func(i integer, carried []array) ndarray.Iteration {
		for k, x := range scanned {
			carried = append(carried, x.At(0, c.Bool(backward[k] != 0).Choose(length.Sub(1).Sub(i), i)))
		}
		outputs := c.arrays(c.runBody(values(carried...), len(states)))
		return ndarray.Iteration{Carried: outputs[:len(states)], Emitted: outputs[len(states):], Declared: c.declaredShapes(len(states))}
	})
}

func scan(c *Call) array {
	states, scanned := c.divideScan(c.arrays(c.Inputs))
	for k, axis := range c.each("scan_input_axes", len(scanned)) {
		scanned[k] = scanned[k].MoveAxis(axis, 0)
	}
	final, stacks := c.scanFirstAxes(states, scanned, "scan_input_directions")
	backward := c.each("scan_output_directions", len(stacks))
	for k, axis := range c.each("scan_output_axes", len(stacks)) {
		if backward[k] != 0 {
			stacks[k] = stacks[k].Flip(0)
		}
		stacks[k] = stacks[k].MoveAxis(0, axis)
	}
	return c.giveAll(values(append(final, stacks...)...))
}

// batchedScan is version 8, in which every input has a first axis of sequences, each with a length of its own.
func batchedScan(c *Call) array {
	inputs := c.arrays(c.Inputs[1:])
	_, scanned := c.divideScan(inputs)
	batch, longest := scanned[0].Dim(0), scanned[0].Dim(1)
	_, outputs := c.Loop(batch, c.Bool(true), nil, func(i integer, _ []array) ndarray.Iteration {
		var sequence []array
		for _, x := range inputs {
			sequence = append(sequence, x.At(0, i))
		}
		states, scanned := c.divideScan(sequence)
		length := longest
		if c.in(0).Exists() {
			length = c.in(0).At(0, i).Int("a length")
		}
		for k, x := range scanned {
			scanned[k] = x.Slice(0, 0, length)
		}
		final, stacks := c.scanFirstAxes(states, scanned, "directions")
		for _, x := range stacks {
			final = append(final, x.Pad(0, 0, longest.Sub(length), c.zero(x)))
		}
		return ndarray.Iteration{Emitted: final}
	})
	return c.giveAll(values(outputs...))
}
