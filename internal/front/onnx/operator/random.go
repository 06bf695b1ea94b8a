package operator

import (
	"math"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// random draws numbers. With the attribute seed, they are the same each time.
var random = []row{
	{"RandomUniform", 1, "", "shape! dtype seed low high", fromShape(uniform)},
	{"RandomUniformLike", 1, "input:T", "dtype seed low high", fromInput(uniform)},
	{"RandomNormal", 1, "", "shape! dtype seed mean scale", fromShape(normal)},
	{"RandomNormalLike", 1, "input:T", "dtype seed mean scale", fromInput(normal)},
	{"Bernoulli", 15, "input:F", "dtype seed", func(c *Call) array {
		return c.draws("uniform", c.in(0).Shape()).Less(c.in(0).Cast(tensor.Float64)).Cast(c.typeAttr("dtype", c.in(0).Elem()))
	}},
	{"Multinomial", 7, "input:F", "dtype seed sample_size", func(c *Call) array {
		x, count := c.in(0).Cast(tensor.Float64), c.countAttr("sample_size", 1)
		x.RequireRank("the input", 2, 2)
		weights := x.Sub(x.Reduce(graph.ReduceMax, 1)).Exp()
		return c.drawing()("Multinomial", weights, count, c.seed()).Result(0, tensor.Int64, x.Dim(0), count).Cast(c.typeAttr("dtype", tensor.Int32))
	}},
	{"Dropout", 6, "data:F ratio?:F2@12- training_mode?:B@12-", "is_test@-6 ratio@-11 seed@12-", dropout},
}

// seed returns the routines' seed for the attribute, in which -1 stands for none.
func (c *Call) seed() any {
	switch {
	case !c.has("seed"):
		return -1
	case c.floatAttr("seed", 0) == -1:
		return math.MinInt
	}
	return c.floatAttr("seed", 0)
}

// drawing returns how to call a routine that takes the seed.
func (c *Call) drawing() func(string, ...any) ndarray.Routine {
	if c.has("seed") {
		return c.Routine
	}
	return c.Effect
}

// draws returns f64 cells from the standard "uniform" or "normal" distribution.
func (c *Call) draws(distribution string, shape []integer) array {
	count := c.Full(tensor.Bool, 0, shape).Count()
	return c.drawing()("RANDOM", count, 1, 0, 1, 1, distribution, c.seed(), 1).Result(0, tensor.Float64, count).Reshape(shape)
}

type distribution func(c *Call, t tensor.Type, shape []integer) array

func fromShape(draw distribution) func(*Call) array {
	return func(c *Call) array { return draw(c, c.floatType(tensor.Float32), c.Ints(c.intsAttr("shape"))) }
}

func fromInput(draw distribution) func(*Call) array {
	return func(c *Call) array { return draw(c, c.floatType(c.in(0).Elem()), c.in(0).Shape()) }
}

func (c *Call) floatType(otherwise tensor.Type) tensor.Type {
	t := c.typeAttr("dtype", otherwise)
	c.Require(c.Bool(t.IsFloat()), "the result must be floats, not %v", t)
	return t
}

func uniform(c *Call, t tensor.Type, shape []integer) array {
	low, high := c.floatAttr("low", 0), c.floatAttr("high", 1)
	y := c.draws("uniform", shape).Mul(high - low).Add(low).Cast(t)
	return y.Equal(high).Where(low, y) // rounding may reach the bound that is excluded
}

func normal(c *Call, t tensor.Type, shape []integer) array {
	return c.draws("normal", shape).Mul(c.floatAttr("scale", 1)).Add(c.floatAttr("mean", 0)).Cast(t)
}

func dropout(c *Call) array {
	x, training := c.in(0), c.Bool(c.Version == 6 && !c.flag("is_test"))
	if c.in(2).Exists() {
		training = c.in(2).Bool("training_mode")
	}
	results, _ := c.If(training, func() []array {
		ratio := c.inOr(1, c.floatAttr("ratio", 0.5)).Item("ratio").Cast(tensor.Float64)
		c.Require(ratio.AtLeast(0).And(ratio.Less(1)).All(), "the ratio must be at least 0 and below 1")
		kept := c.draws("uniform", x.Shape()).AtLeast(ratio)
		return []array{kept.Where(x.Mul(ratio.Neg().Add(1).Reciprocal().As(x.Elem())), 0), kept}
	}, func() []array { return []array{x, c.Full(tensor.Bool, 1, x.Shape())} })
	if c.Output(1, results[1]); c.Version < 10 {
		c.Output(1, results[1].Cast(x.Elem()))
	}
	return results[0]
}
