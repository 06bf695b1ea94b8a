package operator_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/tensor"
)

// treeNode is a split, or a leaf if it has no children.
type treeNode struct {
	mode, feature int
	values        []float64 // the threshold, or the members
	missingIsTrue int
	yes, no       *treeNode
	targets       []int
	weights       []float64
	number        int // in the model
}

var branchModes = []string{"LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER"}

func (n *treeNode) leafFor(row []float64) *treeNode {
	if n.yes == nil {
		return n
	}
	x, t := row[n.feature], n.values[0]
	passes := []bool{x <= t, x < t, x >= t, x > t, x == t, x != t, slices.Contains(n.values, x)}[n.mode]
	if passes || math.IsNaN(x) && n.missingIsTrue == 1 {
		return n.yes.leafFor(row)
	}
	return n.no.leafFor(row)
}

// edgeValues collide often, and include neighbours in both precisions.
var edgeValues = []float64{
	0, math.Copysign(0, -1), 1, 2, 3, -1, 0.1, float64(float32(0.1)), math.Nextafter(1, 2), math.Nextafter(1, 0), 1 + 0x1p-23, -1 - 0x1p-30,
	5e-324, -5e-324, 0x1p-149, math.MaxFloat32, -math.MaxFloat32, 1e300, -1e300, math.Inf(1), math.Inf(-1), math.NaN(),
}

const treeFeatures = 3

type randomForest struct {
	*rand.Rand
	indexed   bool // as in version 5
	targets   int
	aggregate string
	trees     [][]*treeNode // each starts with its root
}

func (f *randomForest) edge() float64 { return edgeValues[f.IntN(len(edgeValues))] }

// grow adds a subtree to the last tree. Some splits share a child, as exporters spell a test of categories.
func (f *randomForest) grow(depth int, like *treeNode) *treeNode {
	n, tree := &treeNode{}, &f.trees[len(f.trees)-1]
	isRoot := len(*tree) == 0
	if *tree = append(*tree, n); (depth <= 0 || f.IntN(5) == 0) && (!isRoot || !f.indexed) {
		for range map[bool]int{true: 1, false: f.IntN(4)}[f.indexed] {
			n.targets, n.weights = append(n.targets, f.IntN(f.targets)), append(n.weights, float64(f.IntN(17)-8))
		}
		return n
	}
	n.mode, n.feature, n.values, n.missingIsTrue = f.IntN(6), f.IntN(treeFeatures), []float64{f.edge()}, f.IntN(2)
	switch {
	case like != nil && like.mode == 4 && f.IntN(4) > 0:
		n.mode, n.feature, n.yes = like.mode, like.feature, like.yes
	case f.indexed && f.IntN(4) == 0:
		n.mode, n.values = 6, slices.DeleteFunc([]float64{2, f.edge(), f.edge(), f.edge(), f.edge()}, math.IsNaN)
		fallthrough
	default:
		n.yes = f.grow(depth-1, nil)
	}
	n.no = f.grow(depth-1, n)
	return n
}

func (f *randomForest) scores(row []float64) []float64 {
	votes := make([][]float64, f.targets)
	for _, tree := range f.trees {
		leaf := tree[0].leafFor(row)
		for i, target := range leaf.targets {
			votes[target] = append(votes[target], leaf.weights[i])
		}
	}
	scores := make([]float64, f.targets)
	for i, list := range votes {
		for _, weight := range list {
			scores[i] += weight
		}
		switch {
		case len(list) == 0:
		case f.aggregate == "AVERAGE":
			scores[i] /= float64(len(f.trees))
		case f.aggregate == "MIN":
			scores[i] = slices.Min(list)
		case f.aggregate == "MAX":
			scores[i] = slices.Max(list)
		}
	}
	return scores
}

var aggregates = []string{"AVERAGE", "SUM", "MIN", "MAX"}

// lists gathers the text of attributes.
type lists map[string][]string

func (l lists) add(namesAndValues ...any) {
	for pair := range slices.Chunk(namesAndValues, 2) {
		name := pair[0].(string)
		l[name] = append(l[name], strings.NewReplacer("+Inf", "inf", "Inf", "inf", "NaN", "nan").Replace(fmt.Sprint(pair[1])))
	}
}

// String spells a list whose name ends in a type as a tensor.
func (l lists) String() (text string) {
	for name, list := range l {
		if cells := strings.Join(list, ", "); strings.Contains(name, "=") {
			text += fmt.Sprintf("%s[%d] {%s}, ", name, len(list), cells)
		} else {
			text += fmt.Sprintf("%s=[%s], ", name, cells)
		}
	}
	return text
}

func (f *randomForest) numberedOperator() string {
	l := lists{}
	for t, tree := range f.trees {
		if t%2 == 1 { // the numbers need not be in order
			for i, number := range f.Perm(len(tree)) {
				tree[i].number = number
			}
		} else {
			for i, n := range tree {
				n.number = i
			}
		}
		for _, n := range tree {
			l.add("nodes_treeids", 7*t, "nodes_nodeids", n.number, "nodes_featureids", n.feature, "nodes_missing_value_tracks_true", n.missingIsTrue)
			if n.yes == nil {
				l.add("nodes_modes", `"LEAF"`, "nodes_values_as_tensor=double", 0, "nodes_truenodeids", 0, "nodes_falsenodeids", 0)
			} else {
				l.add("nodes_modes", `"BRANCH_`+branchModes[n.mode]+`"`, "nodes_values_as_tensor=double", n.values[0],
					"nodes_truenodeids", n.yes.number, "nodes_falsenodeids", n.no.number)
			}
			for i, target := range n.targets {
				l.add("target_treeids", 7*t, "target_nodeids", n.number, "target_ids", target, "target_weights_as_tensor=float", n.weights[i])
			}
		}
	}
	return fmt.Sprintf("TreeEnsembleRegressor<%v n_targets=%d, aggregate_function=%q>", l, f.targets, f.aggregate)
}

func (f *randomForest) indexedOperator() string {
	l, counts := lists{}, map[bool]int{}
	nodes := slices.Concat(f.trees...)
	for _, n := range nodes {
		n.number = counts[n.yes == nil]
		counts[n.yes == nil]++
	}
	for _, n := range nodes {
		if n.yes == nil {
			l.add("leaf_targetids", n.targets[0], "leaf_weights=double", n.weights[0])
			continue
		}
		l.add("nodes_modes=uint8", n.mode, "nodes_featureids", n.feature, "nodes_splits=double", n.values[0], "nodes_missing_value_tracks_true", n.missingIsTrue,
			"nodes_truenodeids", n.yes.number, "nodes_trueleafs", len(n.yes.targets), "nodes_falsenodeids", n.no.number, "nodes_falseleafs", len(n.no.targets))
		if n.mode == 6 {
			for _, member := range append(slices.Clone(n.values), math.NaN()) {
				l.add("membership_values=double", member)
			}
		}
	}
	for _, tree := range f.trees {
		l.add("tree_roots", tree[0].number)
	}
	return fmt.Sprintf("TreeEnsemble<%v n_targets=%d, aggregate_function=%d>", l, f.targets, slices.Index(aggregates, f.aggregate))
}

func TestRandomForestsAgreeWithARecursiveWalk(t *testing.T) {
	engine := plantest.Engines()[0]
	for seed := range 96 {
		f := &randomForest{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), indexed: seed%2 == 0, aggregate: aggregates[seed/4%4]}
		f.targets = 1 + f.IntN(3)
		for range 1 + f.IntN(20) + seed%7/6*150 { // one row takes 128 trees at a time
			f.trees = append(f.trees, nil)
			f.grow(f.IntN(8), nil)
		}
		operator, elem, typeName := f.numberedOperator, tensor.Float32, "float"
		if f.indexed {
			operator = f.indexedOperator
		}
		if seed/2%2 == 0 {
			elem, typeName = tensor.Float64, "double"
		}
		engine.Threads = 1 + seed%3
		model := fmt.Sprintf("<opset: 17, ai.onnx.ml: 5> (%s[n, %d] X) => (double[n, %d] Y) { Y = ai.onnx.ml.%s(X) }", typeName, treeFeatures, f.targets, operator())
		run := onnxtest.Compile(t, engine, onnxtest.Bytes(model))
		for _, rows := range []int{0, 1, 13, 203, 1 + seed%11/10*9000} {
			cells := make([]float64, rows*treeFeatures)
			for i := range cells {
				cells[i] = math.Copysign(f.edge(), float64(f.IntN(4))-0.5)
			}
			x := tensor.Of(cells, rows, treeFeatures).Convert(elem)
			want := []float64{}
			for row := range slices.Chunk(plantest.Cells(x), treeFeatures) {
				want = append(want, f.scores(row)...)
			}
			got, err := run((&plantest.Fence{}).Context(), []tensor.Tensor{x}, nil)
			require.NoError(t, err)
			require.NoError(t, onnxtest.Close(got[0], tensor.Of(want, rows, f.targets)), "the seed %d, with %d rows", seed, rows)
		}
	}
}

// stump is the nodes of one tree, whose leaf 1 is for x <= 0.5, and 2 for the rest.
const stump = `nodes_treeids=[0, 0, 0], nodes_nodeids=[0, 1, 2], nodes_featureids=[0, 0, 0], nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"],
	nodes_values=[0.5, 0.0, 0.0], nodes_truenodeids=[1, 0, 0], nodes_falsenodeids=[2, 0, 0], `

func TestTreeClassifiers(t *testing.T) {
	for attributes, want := range map[string]string{
		`class_ids=[0, 0], class_weights=[0.5, 0.7]`:                                                   `{"n", "y"}, float[2, 2] {0.5, 0.5, 0.3, 0.7}`,
		`class_ids=[0, 0], class_weights=[-0.3, 0.2], base_values=[0.1]`:                               `{"n", "y"}, float[2, 2] {0.2, -0.2, -0.3, 0.3}`,
		`class_ids=[0, 0], class_weights=[-0.3, 0.2], post_transform="LOGISTIC"`:                       `{"n", "y"}, float[2, 2] {0.574443, 0.425557, 0.450166, 0.549834}`,
		`class_ids=[0, 0], class_weights=[0.7, 1.2], base_values=[-1.0], post_transform="LOGISTIC"`:    `{"n", "y"}, float[2, 2] {0.574443, 0.425557, 0.450166, 0.549834}`,
		`class_ids=[0, 0], class_weights=[0.025, 1.0], post_transform="PROBIT"`:                        `{"n", "y"}, float[2, 2] {1.959964, -1.959964, -inf, inf}`,
		`class_ids=[1, 1], class_weights=[0.2, 0.7]`:                                                   `{"n", "y"}, float[2, 2] {0, 0.2, 0, 0.7}`,
		`class_ids=[1, 0], class_weights=[1.0, 2.0], base_values=[0.0, 0.5]`:                           `{"y", "n"}, float[2, 2] {0, 1.5, 2, 0.5}`,
		`class_ids=[1, 0], class_weights=[1.0, -2.0], post_transform="SOFTMAX"`:                        `{"y", "y"}, float[2, 2] {0.268941, 0.731059, 0.119203, 0.880797}`,
		`class_ids=[1, 0], class_weights_as_tensor=double[2] {1, -200}, post_transform="SOFTMAX_ZERO"`: `{"y", "y"}, float[2, 2] {0, 1, 1, 0}`,
	} {
		onnxtest.Check(t, `<opset: 17, ai.onnx.ml: 3> (int32[n, 1] X) => (L, P) { L, P = ai.onnx.ml.TreeEnsembleClassifier<`+stump+
			`class_treeids=[0, 0], class_nodeids=[1, 2], classlabels_strings=["n", "y"], `+attributes+`>(X) }`, "int32[2, 1] {0, 1} => string[2] "+want)
	}
}

const stumpRegressor = `(float[n, d] X) => (Y) { [forest] Y = ai.onnx.ml.TreeEnsembleRegressor<` + stump +
	`target_treeids=[0, 0], target_nodeids=[1, 2], target_ids=[0, 1], target_weights=[1.0, 2.0], n_targets=2, base_values=[10.0, 20.0]>(X) }`

func TestTreesAreChecked(t *testing.T) {
	onnxtest.Check(t, stumpRegressor, "float[2, 1] {0, nan} => float[2, 2] {11, 20, 10, 22}", `float[2, 0] {} => error "the trees test the feature 0"`)
	for _, c := range [][3]string{
		{"nodes_truenodeids=[1", "nodes_truenodeids=[0", "the node 0 of the tree 0 leads back to itself"},
		{"nodes_truenodeids=[1", "nodes_truenodeids=[9", "names the node 9 of the tree 0, which does not exist"},
		{"nodes_nodeids=[0, 1, 2]", "nodes_nodeids=[0, 1, 1]", "the tree 0 has two nodes with the number 1"},
		{"nodes_nodeids=[0, 1, 2]", "nodes_nodeids=[0, 2, 2]", "the tree 0 has two nodes with the number 2"},
		{"nodes_featureids=[0", "nodes_featureids=[-1", "nodes_featureids has the value -1"},
		{"nodes_values=[0.5, ", "nodes_values=[", "nodes_values has 2 values, but nodes_nodeids has 3"},
		{"BRANCH_LEQ", "BRANCH", `the unknown mode "BRANCH"`},
		{"target_treeids=[0", "target_treeids=[4", "names the node 1 of the tree 4"},
		{"target_ids=[0", "target_ids=[2", "target_ids has the value 2, which is not from 0 to 1"},
		{"target_weights=[1.0, ", "target_weights=[", "target_weights has 1 values"},
		{"base_values=[", "base_values=[1.0, ", "base_values has 3 values"},
		{"base_values=[", "base_values_as_tensor=double[1] {1}, base_values=[", "it cannot have both"},
		{"float[n, d]", "float[n, 0]", "the trees test the feature 0"},
	} {
		onnxtest.Refused(t, strings.Replace(stumpRegressor, c[0], c[1], 1), c[2])
	}
	for _, c := range [][3]string{
		{"nodes_trueleafs=[1]", "nodes_trueleafs=[0]", "the node 0 leads back to itself"},
		{"nodes_falsenodeids=[0]", "nodes_falsenodeids=[1]", "nodes_falsenodeids has the value 1"},
		{"tree_roots=[0]", "tree_roots=[1]", "tree_roots has the value 1"},
		{"uint8[1] {0}", "uint8[1] {7}", "nodes_modes has the value 7"},
		{"uint8[1] {0}", "uint8[1] {6}", "membership_values has no set for the node 0"},
		{"n_targets=1", "membership_values=float[2] {1, nan}", "more sets than"},
		{"n_targets=1", "aggregate_function=4", "aggregate_function has the value 4"},
	} {
		onnxtest.Refused(t, strings.Replace(oneSplit, c[0], c[1], 1), c[2])
	}
}

const oneSplit = `<opset: 17, ai.onnx.ml: 5> (float[n, 1] X) => (Y) {
	Y = ai.onnx.ml.TreeEnsemble<n_targets=1, tree_roots=[0], nodes_modes=uint8[1] {0}, nodes_featureids=[0],
	nodes_splits=float[1] {0}, nodes_truenodeids=[0], nodes_trueleafs=[1], nodes_falsenodeids=[0], nodes_falseleafs=[1],
	leaf_targetids=[0], leaf_weights=float[1] {1}>(X) }`

// Both children of each split are the next one, so the paths are too many to visit, and too long for a recursion.
func TestDeepSharedTreesCompileAndCanBeCancelled(t *testing.T) {
	const depth = 100_000
	m := onnxtest.Parse(strings.ReplaceAll(strings.Replace(oneSplit, "uint8[1]", fmt.Sprintf("uint8[%d]", depth), 1),
		"splits=float[1]", fmt.Sprintf("splits=float[%d]", depth)))
	for _, a := range m.GetGraph().GetNode()[0].GetAttribute() {
		if a.GetType() != onnxpb.Attribute_INTS || a.GetName() == "leaf_targetids" {
			continue
		}
		a.Ints = append(make([]int64, depth-1), a.Ints[0])
		for i := range depth - 1 {
			if strings.HasSuffix(a.GetName(), "nodeids") {
				a.Ints[i] = int64(i + 1)
			}
		}
	}
	run := onnxtest.Compile(t, plantest.Engines()[0], onnxtest.Marshal(m))
	for _, rows := range []int{1, 1000} { // each takes 10^10 steps or more
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		_, err := run(ctx, []tensor.Tensor{tensor.Of(make([]float32, rows), rows, 1)}, nil)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
	}
}
