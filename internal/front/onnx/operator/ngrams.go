package operator

import (
	"slices"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/tensor"
)

func tfIdf(c *Call) array {
	x, pool, outputs := c.in(0), c.int64sAttr("pool_int64s"), c.int64sAttr("ngram_indexes")
	x.RequireRank("the input", 1, 2)
	c.Require(c.Bool(x.Elem() == tensor.String || x.Elem().IsInteger()), "the input must be strings or integers, not %v", x)
	if x.Elem() == tensor.String {
		codes, _ := ndarray.List(c.Builder, c.stringsAttr("pool_strings")).Constant()
		x, pool = x.As(tensor.Int32), tensor.Cells[int64](codes.Convert(tensor.Int64))
	}
	c.Require(c.Bool(len(pool) > 0), "there is no pool of n-grams for %v", c.in(0))
	c.Require(c.Bool(len(outputs) > 0 && slices.Min(outputs) >= 0), "ngram_indexes must have values, and no negative one")
	skips, width := c.intAttr("max_skip_count", 0), c.Int(toInt(slices.Max(outputs))).Add(1)
	c.Require(c.Bool(skips >= 0), "max_skip_count is negative")
	rows, trie := x.Merge(0, x.Rank()-1), trieOf(c.ngrams(pool, outputs))
	counts := c.Routine("CountNgrams", rows, c.Const(trie), width, skips).Result(0, tensor.Float32, rows.Dim(0), width)
	mode := c.choice("mode", "TF", "IDF", "TFIDF")
	if mode == "IDF" {
		counts = counts.Min(1)
	}
	// The weights go with the output's columns: so onnxruntime and the reference read them, and exporters write them.
	if weights := c.floatsAttr("weights"); mode != "TF" && len(weights) > 0 {
		c.Require(c.Bool(len(weights) == len(outputs)), "weights must have %v values, not %v", len(outputs), len(weights))
		counts = counts.Mul(ndarray.List(c.Builder, weights).Pad(0, 0, width.Sub(len(weights)), 1))
	}
	return counts.Reshape(x.Shape()[:x.Rank()-1], width)
}

// ngram is some tokens, and the column that counts them.
type ngram struct {
	tokens []int64
	output int64
}

// ngrams returns those of the pool whose lengths are asked for.
func (c *Call) ngrams(pool, outputs []int64) (list []ngram) {
	shortest, longest := c.countAttr("min_gram_length", 1), c.countAttr("max_gram_length", 1)
	c.Require(c.Bool(shortest <= longest), "min_gram_length is above max_gram_length")
	starts := append(c.intsAttr("ngram_counts"), len(pool))
	c.Require(c.Bool(slices.IsSorted(starts) && starts[0] >= 0), "ngram_counts must be rising positions in the pool")
	for length := 1; length < len(starts); length++ {
		for tokens := range slices.Chunk(pool[starts[length-1]:starts[length]], length) {
			if len(tokens) < length || len(outputs) == 0 {
				c.Fail("the pool does not fit ngram_counts and ngram_indexes")
			}
			if shortest <= length && length <= longest {
				list = append(list, ngram{tokens, outputs[0]})
			}
			outputs = outputs[1:]
		}
	}
	return list
}

// trieOf returns the trie that the routine CountNgrams takes. Its nodes are in breadth-first order, which sorts them.
func trieOf(list []ngram) tensor.Tensor {
	slices.SortStableFunc(list, func(a, b ngram) int { return slices.Compare(a.tokens, b.tokens) })
	const columns = 3
	var cells []int64
	parents := slices.Repeat([]int64{-1}, len(list))
	for len(list) > 0 {
		longer := 0
		for i, g := range list {
			if last := len(cells) - columns; i == 0 || cells[last] != parents[i] || cells[last+1] != g.tokens[0] {
				cells = append(cells, parents[i], g.tokens[0], -1)
			}
			if len(g.tokens) == 1 {
				cells[len(cells)-1] = g.output
				continue
			}
			list[longer], parents[longer] = ngram{g.tokens[1:], g.output}, int64(len(cells)/columns-1)
			longer++
		}
		list = list[:longer]
	}
	return tensor.Shaped(cells, len(cells)/columns, columns)
}
