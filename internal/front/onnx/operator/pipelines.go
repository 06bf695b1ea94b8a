package operator

import (
	"regexp"
	"slices"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/tensor"
)

// pipelines holds the operators of com.microsoft that exports of scikit-learn use.
var pipelines = []row{
	{"CDist", 1, "A:F B:F", "metric", func(c *Call) array {
		x, y := c.in(0), c.in(1)
		x.RequireRank("A", 2, 2)
		y.RequireRank("B", 2, 2)
		distances := squaredDistances(x, y.Conform("B", y.Dim(0), x.Dim(1)))
		if c.choice("metric", "sqeuclidean", "euclidean") == "euclidean" {
			distances = distances.Sqrt()
		}
		return distances.As(x.Elem())
	}},
	{"MurmurHash3", 1, "X:T", "positive seed", func(c *Call) array {
		x := c.in(0)
		if ndarray.Stored(x.Elem()).Size() < 4 {
			c.Fail("the input must be strings, or numbers of 32 or 64 bits, not %v", x)
		}
		hashes := x.Map("MurmurHash", tensor.Uint32, c.exactIntAttr("seed", 0), x.Elem() == tensor.String)
		if c.intAttr("positive", 1) == 0 {
			return hashes.Cast(tensor.Int32)
		}
		return hashes
	}},
	{"Tokenizer", 1, "X:X", "mark! mincharnum! pad_value! separators tokenexp", tokenize},
}

func tokenize(c *Call) array {
	x, patterns, separates := c.in(0), c.stringsAttr("separators"), c.has("separators")
	x.RequireRank("the input", 1, 2)
	switch {
	case separates == c.has("tokenexp"), separates && len(patterns) == 0:
		c.Fail("it needs either the attribute separators or tokenexp")
	case !separates:
		patterns = []string{c.stringAttr("tokenexp", "")}
	}
	if !separates && slices.Equal(patterns, []string{"."}) { // every character, even a newline
		patterns = []string{"(?s)."}
	}
	for _, pattern := range patterns {
		c.Spend(1 + len(pattern))
		if _, err := regexp.Compile(pattern); err != nil {
			c.Fail("%v", err)
		}
	}
	split := c.Routine("Tokenize", x.Flat(), c.stringAttr("pad_value", ""), c.countAttr("mincharnum", 1), c.flag("mark"), separates, ndarray.List(c.Builder, patterns))
	tokens := split.Result(0, tensor.String, x.Count(), nil)
	return tokens.Reshape(x.Shape(), tokens.Dim(1))
}
