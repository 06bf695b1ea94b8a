package onnxref

import (
	"math"
	"slices"

	"github.com/opcc/opcc/tensor"
)

func init() {
	define(map[string]func(*node) *Value{
		"Softmax": func(n *node) *Value {
			e := n.shifted().each(exp)
			return zip(div, e, reduce(e, n.softmaxAxes(), sum))
		},
		"LogSoftmax": func(n *node) *Value {
			x := n.shifted()
			return zip(sub, x, reduce(x.each(exp), n.softmaxAxes(), sum).each(log))
		},
		"Hardmax":               hardmax,
		"LayerNormalization":    layerNorm,
		"RMSNormalization":      rmsNorm,
		"BatchNormalization":    batchNorm,
		"InstanceNormalization": func(n *node) *Value { return groupNorm(n, n.in[0], n.in[0].Shape[1]) },
		"GroupNormalization":    func(n *node) *Value { return groupNorm(n, n.stashed(), n.int("num_groups", 0)) },
		"LpNormalization": func(n *node) *Value {
			return zip(func(x, norm cell) cell { return choose(equal(norm, norm.like(0)), x.like(0), div(x, norm)) },
				n.in[0], reduce(n.in[0], []int{n.axis(-1)}, []reducer{l1, l2}[n.int("p", 2)-1]))
		},
		"LRN": lrn,
	})
}

// softmaxAxes is one axis from opset 13 on. Before, the input was a matrix whose rows start at the axis.
func (n *node) softmaxAxes() []int {
	if n.opset >= 13 {
		return []int{n.axis(-1)}
	}
	return span(n.axis(1), n.in[0].rank())
}

func (n *node) shifted() *Value { return zip(sub, n.in[0], reduce(n.in[0], n.softmaxAxes(), maximum)) }

func hardmax(n *node) *Value {
	x, axes := n.in[0], n.softmaxAxes()
	rest := x.Shape[axes[len(axes)-1]+1:]
	x = x.reshaped(count(x.Shape[:axes[0]]), count(x.Shape[axes[0]:x.rank()-len(rest)]), count(rest))
	return generate(x.Type, x.Shape, func(at []int) cell {
		return equal(ranked(x.line(at, 1), 0, true), index(at[1])).cast(x.Type)
	}).reshaped(n.in[0].Shape...)
}

// stashed returns the first input in the type that statistics are computed in.
func (n *node) stashed() *Value {
	stash := elemType(n.int("stash_type", 1))
	return n.in[0].eachTo(stash, func(x cell) cell { return x.unrounded(stash) })
}

// unrounded is a cast that an implementation may leave out.
func (x cell) unrounded(to tensor.Type) cell {
	x.typ = to
	return x.rounded().narrowed()
}

func (v *Value) unrounded(to tensor.Type) *Value {
	return v.eachTo(to, func(x cell) cell { return x.unrounded(to) })
}

func (n *node) inverseDeviation(variance *Value) *Value {
	return variance.each(func(x cell) cell {
		y := div(x.like(1), sqrt(add(x, x.like(n.float("epsilon", 1e-5)))))
		return y.blurred(y.working(), 1, math.Abs(y.f))
	})
}

func (n *node) standardize(x *Value, axes []int) (y, center, inverse *Value) {
	center = reduce(x, axes, mean)
	x = zip(sub, x, center)
	inverse = n.inverseDeviation(reduce(x.each(square), axes, mean))
	return zip(mul, x, inverse).unrounded(n.in[0].Type), center, inverse
}

func layerNorm(n *node) *Value {
	y, center, inverse := n.standardize(n.stashed(), span(n.axis(-1), n.in[0].rank()))
	if y = onto(mul, y, n.in[1]); n.input(2) != nil {
		y = onto(add, y, n.in[2])
	}
	return n.also(y, center, inverse)
}

func rmsNorm(n *node) *Value {
	x := n.stashed()
	inverse := n.inverseDeviation(reduce(x.each(square), span(n.axis(-1), x.rank()), mean))
	return onto(mul, zip(mul, x, inverse).unrounded(n.in[0].Type).unrounded(n.in[1].Type), n.in[1])
}

// channels returns an input with a cell for each channel, in a shape that broadcasts to the first input.
func (n *node) channels(k int) *Value {
	x := n.in[0]
	return n.in[k].unrounded(x.Type).reshaped(slices.Concat(x.Shape[1:2], ones(x.rank()-2))...)
}

func batchNorm(n *node) *Value {
	supported(!n.flag("training_mode") && n.int("spatial", 1) == 1)
	scale := zip(mul, n.channels(1), n.inverseDeviation(n.channels(4)))
	// The mean may be folded into the bias, so the error is that of the expanded form.
	return zip(add, zip(mul, n.in[0], scale), zip(sub, n.channels(2), zip(mul, n.channels(3), scale)))
}

func groupNorm(n *node, x *Value, groups int) *Value {
	supported(n.OpType != "GroupNormalization" || n.opset >= 21)
	need(groups > 0 && x.Shape[1]%groups == 0, "the groups do not divide the channels")
	y, _, _ := n.standardize(x.reshaped(x.Shape[0], groups, count(x.Shape[1:])/groups), []int{2})
	return zip(add, zip(mul, y.reshaped(x.Shape...), n.channels(1)), n.channels(2))
}

func lrn(n *node) *Value {
	x, size := n.in[0], n.int("size", 0)
	return generate(x.Type, x.Shape, func(at []int) cell {
		c := x.at(at...)
		near := x.line(at, 1)[max(at[1]-(size-1)/2, 0):min(at[1]+size/2+1, x.Shape[1])]
		base := add(c.like(n.float("bias", 1)), mul(c.like(n.float("alpha", 1e-4)/float64(size)), sumSquare(x.Type, near)))
		return div(c, pow(base, c.like(n.float("beta", 0.75))))
	})
}
