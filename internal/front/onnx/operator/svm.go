package operator

import (
	"math"

	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

const svmAttributes = "coefficients! rho! support_vectors kernel_type kernel_params post_transform "

// supportVectors are computed in f64, since both their distances and their sums cancel.
var supportVectors = []row{
	{"SVMClassifier", 1, "X:N", svmAttributes + "vectors_per_class prob_a prob_b classlabels_ints classlabels_strings", classifyBySupportVectors},
	{"SVMRegressor", 1, "X:N", svmAttributes + "n_supports one_class", func(c *Call) array {
		var score array
		if count := c.intAttr("n_supports", 0); count == 0 {
			score = c.linearScores(1, "rho")
		} else {
			parallel(c, c.floatsAttr, "coefficients", "n_supports", count)
			score = c.svmKernel(count).MatMul(c.matrixAttr("coefficients", count, tensor.Float64))
			score = score.Add(c.perColumn("rho", score, 0)).Cast(tensor.Float32)
		}
		if c.flag("one_class") {
			score = score.Greater(0).Where(score.Like(1), -1)
		}
		return transformed(score, c.postTransform())
	}},
}

// svmKernel returns the kernel function of each sample and each of so many support vectors.
func (c *Call) svmKernel(count int) array {
	vectors, given := c.matrixAttr("support_vectors", count, tensor.Float64), c.realsAttr("kernel_params")
	if len(given) != 0 && len(given) != 3 {
		c.Fail("the attribute kernel_params must have 3 values, not %v", len(given))
	}
	var params [3]float64
	copy(params[:], given)
	x, gamma, offset, degree := c.featuresFor(vectors), params[0], params[1], params[2]
	switch c.choice("kernel_type", "LINEAR", "POLY", "RBF", "SIGMOID") {
	case "POLY":
		return x.MatMul(vectors.T()).Mul(gamma).Add(offset).Apply(graph.Pow, degree)
	case "RBF":
		return squaredDistances(x, vectors).Mul(-gamma).Exp()
	case "SIGMOID":
		return x.MatMul(vectors.T()).Mul(gamma).Add(offset).Apply(graph.Tanh)
	}
	return x.MatMul(vectors.T())
}

// squaredDistances returns those between each row of x and each row of y, as f64. It is a product, whose terms are
// exact for f32 operands.
func squaredDistances(x, y array) array {
	x, y = x.Cast(tensor.Float64), y.Cast(tensor.Float64)
	norms := x.Square().Sum(1).Add(y.Square().Sum(1).T())
	return norms.Less(math.Inf(1)).Where(norms.Sub(x.MatMul(y.T()).Mul(2)).Max(0), norms)
}

func classifyBySupportVectors(c *Call) array {
	labels, classes := c.classLabels("classlabels_ints")
	transform := c.postTransform()
	if len(c.int64sAttr("vectors_per_class")) == 0 {
		scores := c.linearScores(classes, "rho")
		c.Output(1, transformed(scores, transform))
		return topLabel(labels, scores)
	}
	// There is a decision for each pair of classes i < j, which is positive for i.
	pairs := len(c.floatsAttr("rho"))
	if int64(pairs) != int64(classes)*int64(classes-1)/2 || pairs == 0 {
		c.Fail("the attribute rho must have a value for each pair of the %v classes, but has %v", classes, pairs)
	}
	c.Spend(pairs)
	// The positions of each pair's two sides, in a table of every class against each of the others, and the reverse.
	var firsts, seconds []int64
	sides := make([]int64, 2*pairs)
	for i := range classes {
		for j := i + 1; j < classes; j++ {
			first, second := i*(classes-1)+j-1, j*(classes-1)+i
			sides[first], sides[second] = int64(len(firsts)), int64(pairs+len(firsts))
			firsts, seconds = append(firsts, int64(first)), append(seconds, int64(second))
		}
	}
	take := func(x array, columns []int64) array { return x.Take(1, ndarray.List(c.Builder, columns)) }
	terms := c.termsByClass(classes)
	decisions := take(terms, firsts).Add(take(terms, seconds))
	decisions = decisions.Add(c.perColumn("rho", decisions, 0))
	c.Output(1, transformed(c.svmScores(decisions, classes, pairs), transform))
	wins := decisions.Greater(0).Cast(tensor.Float32)
	votes := take(ndarray.Concat(1, wins, wins.Like(1).Sub(wins)), sides).Unflatten(1, classes, classes-1).Sum(2).Squeeze(2)
	return topLabel(labels, votes)
}

// termsByClass returns, for each class in turn, what its support vectors give to its decision against each other class.
func (c *Call) termsByClass(classes int) array {
	counts, total := parallel(c, c.int64sAttr, "vectors_per_class", "the list of labels", classes), 0
	for _, count := range counts {
		total += c.indexIn("vectors_per_class", count, len(c.floatsAttr("coefficients"))-total+1)
	}
	weights := c.matrixAttr("coefficients", classes-1, tensor.Float64).Conform("the attribute coefficients", classes-1, total)
	kernel, first := c.svmKernel(total), 0
	terms := make([]array, classes)
	for i, count := range counts {
		terms[i] = kernel.Slice(1, first, int(count)).MatMul(weights.Slice(1, first, int(count)).T())
		first += int(count)
	}
	return ndarray.Concat(1, terms...)
}

// svmScores returns the probabilities of the classes if the model has Platt's coefficients, and otherwise the decisions.
func (c *Call) svmScores(decisions array, classes, pairs int) array {
	switch {
	case len(c.floatsAttr("prob_a")) > 0 || len(c.floatsAttr("prob_b")) > 0:
		negated := func(name string) array {
			return ndarray.List(c.Builder, parallel(c, c.realsAttr, name, "rho", pairs)).Neg()
		}
		pairwise := decisions.Mul(negated("prob_a")).Add(negated("prob_b")).Apply(graph.Sigmoid).Clamp(1e-7, 1-1e-7)
		decisions = c.Routine("CoupleClasses", pairwise, classes).Result(0, tensor.Float64, decisions.Dim(0), classes)
	case classes == 2:
		decisions = bothClasses(decisions, false)
	}
	return decisions.Cast(tensor.Float32)
}
