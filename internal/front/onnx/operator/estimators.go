package operator

import (
	"math"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// estimators are linear models, and what classifiers share.
var estimators = []row{
	{"LinearClassifier", 1, "X:N", "coefficients! intercepts classlabels_ints classlabels_strings multi_class post_transform", classifyLinearly},
	{"LinearRegressor", 1, "X:N", "coefficients! intercepts targets post_transform", func(c *Call) array {
		return transformed(c.linearScores(c.countAttr("targets", 1), "intercepts"), c.postTransform())
	}},
	{"ZipMap", 1, "X:F", "classlabels_int64s classlabels_strings", func(c *Call) array {
		_, classes := c.classLabels("classlabels_int64s")
		x := samples(c.in(0))
		return x.Conform("the input, with a column for each label,", x.Dim(0), classes)
	}},
}

// postTransforms is in the order of their numbers.
var postTransforms = []string{"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"}

func (c *Call) postTransform() string { return c.choice("post_transform", postTransforms...) }

// numberedChoice returns the word whose index an attribute holds.
func (c *Call) numberedChoice(name string, otherwise int, words ...string) string {
	return words[c.indexIn(name, int64(c.intAttr(name, otherwise)), len(words))]
}

// transformed applies one of the postTransforms to rows of scores.
func transformed(scores array, transform string) array {
	switch transform {
	case "SOFTMAX":
		return scores.Softmax(1)
	case "LOGISTIC":
		return scores.Apply(graph.Sigmoid)
	case "SOFTMAX_ZERO": // leaves out the scores that are about 0
		return scores.Abs().AtMost(1e-7).Where(math.Inf(-1), scores).Softmax(1)
	case "PROBIT":
		return scores.Widened().Map("Probit", tensor.Float64).As(scores.Elem())
	}
	return scores
}

// classLabels returns the attribute classlabels_strings, or the given one for integers, and their number.
func (c *Call) classLabels(integers string) (labels array, classes int) {
	labels = c.oneListOf(integers, "classlabels_strings")
	if classes, _ = labels.Count().Const(); classes == 0 {
		c.Fail("it has no class labels")
	}
	return labels, classes
}

// topLabel returns the label of the first greatest score in each row.
func topLabel(labels, scores array) array {
	return labels.Take(0, scores.ArgReduce(graph.ReduceMax, 1, false).Flat())
}

// bothClasses returns the scores of two classes, from a column that is the second's probability or its margin.
func bothClasses(score array, isProbability bool) array {
	if isProbability {
		return ndarray.Concat(1, score.Like(1).Sub(score), score)
	}
	return ndarray.Concat(1, score.Neg(), score)
}

// matrixAttr returns a list of floats as a matrix of so many rows, with the elements t.
func (c *Call) matrixAttr(name string, rows int, t tensor.Type) array {
	cells := c.floatsAttr(name)
	if c.spendOnData(len(cells)); len(cells) == 0 || rows < 1 || len(cells)%rows != 0 {
		c.Fail("the %v values of the attribute %v do not make %v rows", len(cells), name, rows)
	}
	return c.Const(tensor.Of(cells, rows, len(cells)/rows).Convert(t))
}

// featuresFor returns the samples of the input, which must be as wide as the rows of some weights.
func (c *Call) featuresFor(weights array) array {
	x := samples(c.in(0))
	c.Agree(x.Dim(1), weights.Dim(1), "the model has %v features, but the input is %v", weights.Dim(1), c.in(0))
	return x.Reshape(x.Dim(0), weights.Dim(1)).Cast(weights.Elem())
}

// linearScores returns, as f32, the input times so many rows of coefficients, plus an attribute.
func (c *Call) linearScores(rows int, intercepts string) array {
	weights := c.matrixAttr("coefficients", rows, asFloats(c.in(0)).Elem())
	scores := c.featuresFor(weights).MatMul(weights.T())
	return scores.Add(c.perColumn(intercepts, scores, 0)).Cast(tensor.Float32)
}

func classifyLinearly(c *Call) array {
	labels, classes := c.classLabels("classlabels_ints")
	transform, intercepts := c.postTransform(), len(c.floatsAttr("intercepts"))
	if oneRow := intercepts == 1 || intercepts == 0 && c.in(0).Dim(-1).Is(len(c.floatsAttr("coefficients"))); classes == 2 && oneRow {
		score := c.linearScores(1, "intercepts")
		c.Output(1, transformed(bothClasses(score, transform == "NONE" || transform == "PROBIT"), transform))
		return topLabel(labels, bothClasses(score, false))
	}
	scores := c.linearScores(classes, "intercepts")
	c.Output(1, transformed(scores, transform))
	return topLabel(labels, scores)
}
