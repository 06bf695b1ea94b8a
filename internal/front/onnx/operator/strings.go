package operator

import (
	"regexp"
	"strings"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

var text = []row{
	{"StringConcat", 20, "X:X Y:X", "", func(c *Call) array {
		shape := c.BroadcastShapes(c.in(0).Shape(), c.in(1).Shape())
		return c.in(0).BroadcastTo(shape).Map("JoinStrings", tensor.String, c.in(1).BroadcastTo(shape).Flat())
	}},
	{"StringSplit", 20, "X:X", "delimiter maxsplit", func(c *Call) array {
		x := c.in(0)
		split := c.Routine("SplitStrings", x.Flat(), c.stringAttr("delimiter", ""), c.intAttr("maxsplit", -1))
		parts := split.Result(0, tensor.String, x.Count(), nil)
		c.Output(1, split.Result(1, tensor.Int64, x.Count()).Reshape(x.Shape()))
		return parts.Reshape(x.Shape(), parts.Dim(1))
	}},
	{"RegexFullMatch", 20, "X:X", "pattern", func(c *Call) array {
		pattern := c.stringAttr("pattern", "")
		c.Spend(len(pattern))
		if _, err := regexp.Compile(pattern); err != nil {
			c.Fail("the attribute pattern: %v", err)
		}
		return c.in(0).Map("MatchStrings", tensor.Bool, pattern)
	}},
	{"StringNormalizer", 10, "X:X", "case_change_action is_case_sensitive locale stopwords", normalizeStrings},
	{"TfIdfVectorizer", 9, "X:T", "mode! min_gram_length! max_gram_length! max_skip_count! ngram_counts! ngram_indexes! pool_int64s pool_strings weights", tfIdf},
}

// cast is [ndarray.Array.Cast] that also prints and parses numbers.
func cast(x array, to tensor.Type) array {
	switch from := x.Elem(); {
	case from != tensor.String && to == tensor.String:
		if from == tensor.Bool {
			x = x.Cast(tensor.Uint8)
		}
		return x.Widened().Map("FormatNumbers", to)
	case from != tensor.String || to == tensor.String:
		return x.Cast(to)
	case to == tensor.Float32 || to == tensor.Uint64:
		return x.Map("ParseNumbers", to)
	case to.IsInteger():
		return x.Map("ParseNumbers", tensor.Int64).Cast(to)
	}
	return x.Map("ParseNumbers", tensor.Float64).Cast(to)
}

func normalizeStrings(c *Call) array {
	x := c.in(0)
	x.RequireRank("the input", 1, 2)
	words, stopwords := x.Conform("the input", c.Ints(1)[:x.Rank()-1], x.Dim(-1)).Flat(), c.stringsAttr("stopwords")
	if locale := c.stringAttr("locale", ""); strings.HasPrefix(locale, "tr") || strings.HasPrefix(locale, "az") {
		c.FailWith(status.Unimplemented, "the case rules of the locale %q are not supported", locale)
	}
	if len(stopwords) > 0 {
		compared, set := words, ndarray.List(c.Builder, stopwords)
		if !c.flag("is_case_sensitive") {
			compared, set = compared.Map("ChangeCase", tensor.String, "lower"), set.Map("ChangeCase", tensor.String, "lower")
		}
		words = words.Take(0, c.trueCells(compared.Map("ContainsStrings", tensor.Bool, set).Not()))
	}
	if action := c.choice("case_change_action", "NONE", "LOWER", "UPPER"); action != "NONE" {
		words = words.Map("ChangeCase", tensor.String, action)
	}
	return words.Pad(0, 0, words.Dim(0).Equal(0).Choose(1, 0), c.zero(words)).Along(x.Rank()-1, x.Rank())
}
