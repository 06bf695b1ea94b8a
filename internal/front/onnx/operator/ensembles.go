package operator

import (
	"errors"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/front/onnx/forest"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

const (
	splitAttributes = "nodes_featureids nodes_modes nodes_truenodeids nodes_falsenodeids nodes_missing_value_tracks_true nodes_hitrates post_transform "
	nodeAttributes  = splitAttributes + "nodes_treeids nodes_nodeids nodes_values nodes_values_as_tensor@3- nodes_hitrates_as_tensor@3- " +
		"base_values base_values_as_tensor@3- "
)

// ensembles are of decision trees.
var ensembles = []row{
	{"TreeEnsembleClassifier", 1, "X:N", nodeAttributes + "class_treeids class_nodeids class_ids class_weights class_weights_as_tensor@3- " +
		"classlabels_int64s classlabels_strings", classifyByTrees},
	{"TreeEnsembleRegressor", 1, "X:N", nodeAttributes + "target_treeids target_nodeids target_ids target_weights target_weights_as_tensor@3- " +
		"n_targets aggregate_function", func(c *Call) array {
		targets := c.countAttr("n_targets", 1)
		scores := c.walkTrees(c.numberedTrees("target", targets), targets, c.choice("aggregate_function", "SUM", "AVERAGE", "MIN", "MAX"))
		return transformed(scores.Add(c.perColumn("base_values", scores, 0)).Cast(tensor.Float32), c.postTransform())
	}},
	{"TreeEnsemble", 5, "X:F", splitAttributes + "tree_roots! nodes_splits! nodes_trueleafs! nodes_falseleafs! leaf_targetids! leaf_weights! " +
		"membership_values n_targets aggregate_function", func(c *Call) array {
		targets := c.countAttr("n_targets", 1)
		aggregate := c.numberedChoice("aggregate_function", 1, "AVERAGE", "SUM", "MIN", "MAX")
		scores := c.walkTrees(c.indexedTrees(targets), targets, aggregate).As(c.in(0).Elem())
		return transformed(scores, c.numberedChoice("post_transform", 0, postTransforms...))
	}},
}

func classifyByTrees(c *Call) array {
	labels, classes := c.classLabels("classlabels_int64s")
	transform, voted := c.postTransform(), c.int64sAttr("class_ids")
	t := c.numberedTrees("class", classes)
	if classes != 2 || len(voted) == 0 || slices.Min(voted) != slices.Max(voted) {
		scores := c.walkTrees(t, classes, "SUM")
		scores = scores.Add(c.perColumn("base_values", scores, 0)).Cast(tensor.Float32)
		c.Output(1, transformed(scores, transform))
		return topLabel(labels, scores)
	}
	// Exporters give two classes one score, which is for the second class even if the votes name the first.
	for _, votes := range t.Leaves {
		for i := range votes {
			votes[i].Target = 0
		}
	}
	score := c.walkTrees(t, 1, "SUM")
	score = score.Add(c.perColumn("base_values", score.BroadcastTo(score.Dim(0), 2), 0).BroadcastTo(2).At(0, int(voted[0]))).Cast(tensor.Float32)
	isProbability := transform == "PROBIT" || transform == "NONE" && slices.Min(c.realsAttr("class_weights")) >= 0
	scores := bothClasses(score, isProbability)
	if voted[0] == 1 {
		c.Output(1, transformed(score.Pad(1, 1, 0, 0), transform))
	} else {
		c.Output(1, transformed(scores, transform))
	}
	return topLabel(labels, scores)
}

// walkTrees returns the aggregate of the votes for each target, as f64. That is 0 for a target without votes.
func (c *Call) walkTrees(t trees, targets int, aggregate string) array {
	x := asFloats(samples(c.in(0)))
	last := -1
	for i := range t.Splits {
		last = max(last, t.Splits[i].Feature)
	}
	c.Require(c.Int(last).Less(x.Dim(1)), "the trees test the feature %v, counting from 0, but the input is %v", last, c.in(0))
	if targets > math.MaxInt32 {
		c.FailWith(status.OutOfMemory, "%v targets are past the limit of 2^31", targets)
	}
	if aggregate == "MAX" { // which is the negated minimum of the negated votes
		for _, votes := range t.Leaves {
			for i := range votes {
				votes[i].Weight = -votes[i].Weight
			}
		}
	}
	least := aggregate == "MIN" || aggregate == "MAX"
	tables, err := t.LayOut(x.Elem(), least)
	if cycle, found := errors.AsType[forest.CycleError](err); found {
		c.Fail("%v leads back to itself", t.nameOf(int(cycle)))
	} else if err != nil {
		c.FailWith(status.OutOfMemory, "%v", err)
	}
	walk := c.Routine("WalkTrees", x, c.Const(tables.Nodes), c.Const(tables.Trees), c.Const(tables.Columns), c.Const(tables.Votes), targets, least)
	switch scores := walk.Result(0, tensor.Float64, x.Dim(0), targets); aggregate {
	case "AVERAGE":
		return scores.Div(max(len(t.Roots), 1))
	case "MIN":
		return scores.IsNaN().Where(0, scores)
	case "MAX":
		return scores.IsNaN().Where(0, scores.Neg())
	default:
		return scores
	}
}
