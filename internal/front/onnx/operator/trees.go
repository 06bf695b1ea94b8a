package operator

import (
	"fmt"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/onnx/forest"
	"github.com/opcc/opcc/tensor"
)

// The code here reads decision trees from attributes, and checks that every index is in range.

// nodeModes names the values of [forest.Test].
var nodeModes = []string{"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"}

// trees is a forest, with a name for each split in messages.
type trees struct {
	forest.Forest
	nameOf func(split int) string
}

// indexIn checks a value of a list attribute.
func (c *Call) indexIn(name string, index int64, count int) int {
	if index < 0 || index >= int64(count) {
		c.Fail("the attribute %v has the value %v, which is not from 0 to %v", name, index, count-1)
	}
	return int(index)
}

// splitReader returns a function that reads what all versions say alike of a split. The attribute key has a value for
// each node.
func (c *Call) splitReader(thresholdsName, key string, count int) func(node int, test forest.Test) forest.Split {
	const missingName = "nodes_missing_value_tracks_true"
	features, thresholds := parallel(c, c.int64sAttr, "nodes_featureids", key, count), parallel(c, c.realsAttr, thresholdsName, key, count)
	missing := c.int64sAttr(missingName)
	if len(missing) > 0 {
		parallel(c, c.int64sAttr, missingName, key, count)
	}
	return func(node int, test forest.Test) forest.Split {
		return forest.Split{
			Test: test, Feature: c.indexIn("nodes_featureids", features[node], math.MaxInt32), Threshold: thresholds[node],
			MissingIsTrue: len(missing) > 0 && missing[node] != 0,
		}
	}
}

// indexedTrees reads the attributes of version 5, in which a split has the indices of its children.
func (c *Call) indexedTrees(targets int) (t trees) {
	t.nameOf = func(split int) string { return fmt.Sprint("the node ", split) }
	voted := c.int64sAttr("leaf_targetids")
	for i, weight := range parallel(c, c.realsAttr, "leaf_weights", "leaf_targetids", len(voted)) {
		t.Leaves = append(t.Leaves, []forest.Vote{{Target: c.indexIn("leaf_targetids", voted[i], targets), Weight: weight}})
	}
	modes, members := c.realsAttr("nodes_modes"), c.realsAttr("membership_values")
	children := func(side string) func(int) forest.Node {
		name := "nodes_" + side + "nodeids"
		indices := parallel(c, c.int64sAttr, name, "nodes_modes", len(modes))
		isLeaf := parallel(c, c.int64sAttr, "nodes_"+side+"leafs", "nodes_modes", len(modes))
		return func(i int) forest.Node {
			if isLeaf[i] != 0 {
				return forest.Leaf(c.indexIn(name, indices[i], len(t.Leaves)))
			}
			return forest.Node(c.indexIn(name, indices[i], len(modes)))
		}
	}
	split, yes, no := c.splitReader("nodes_splits", "nodes_modes", len(modes)), children("true"), children("false")
	t.Splits = make([]forest.Split, len(modes))
	for i, mode := range modes {
		s := split(i, forest.Test(c.indexIn("nodes_modes", int64(tensor.Scalar(mode).Int()), int(forest.Member)+1)))
		if s.True, s.False = yes(i), no(i); s.Test == forest.Member {
			if len(members) == 0 {
				c.Fail("the attribute membership_values has no set for the node %v", i)
			}
			end := slices.IndexFunc(members, math.IsNaN)
			if end < 0 {
				end = len(members)
			}
			s.Members, members = slices.Clone(members[:end]), members[min(end+1, len(members)):]
		}
		t.Splits[i] = s
	}
	if len(members) > 0 {
		c.Fail("the attribute membership_values has more sets than there are nodes that test membership")
	}
	c.spendOnData(len(c.int64sAttr("tree_roots")))
	for _, root := range c.int64sAttr("tree_roots") {
		t.Roots = append(t.Roots, forest.Node(c.indexIn("tree_roots", root, len(modes))))
	}
	return t
}

// numberedTrees reads the attributes of the versions before 5, in which a node is known by its number and its tree's,
// and the first node of a tree is its root. The names of the votes' attributes have a prefix.
func (c *Call) numberedTrees(prefix string, targets int) (t trees) {
	const key = "nodes_nodeids"
	numbers := c.int64sAttr(key)
	list := func(name string) []int64 { return parallel(c, c.int64sAttr, name, key, len(numbers)) }
	modes := parallel(c, func(name string) [][]byte { return c.attribute(name, onnxpb.Attribute_STRINGS).GetStrings() }, "nodes_modes", key, len(numbers))
	index, split := c.indexNodes(list("nodes_treeids"), numbers), c.splitReader("nodes_values", key, len(numbers))
	nodes, positions := make([]forest.Node, len(numbers)), []int{}
	for i, mode := range modes {
		if string(mode) == "LEAF" {
			nodes[i] = forest.Leaf(i - len(positions))
		} else {
			nodes[i], positions = forest.Node(len(positions)), append(positions, i)
		}
		if index.firsts[index.trees[i]] == i {
			t.Roots = append(t.Roots, nodes[i])
		}
	}
	find := func(name string, tree, number int64) forest.Node {
		i, found := index.find(tree, number)
		if !found {
			c.Fail("the attribute %v names the node %v of the tree %v, which does not exist", name, number, tree)
		}
		return nodes[i]
	}
	t.nameOf = func(split int) string {
		return fmt.Sprintf("the node %d of the tree %d", numbers[positions[split]], index.trees[positions[split]])
	}
	t.Splits, t.Leaves = make([]forest.Split, len(positions)), make([][]forest.Vote, len(numbers)-len(positions))
	yes, no := list("nodes_truenodeids"), list("nodes_falsenodeids")
	for k, i := range positions {
		test := slices.Index(nodeModes, string(modes[i]))
		if test < 0 {
			c.Fail("%v has the unknown mode %q", t.nameOf(k), modes[i])
		}
		s := split(i, forest.Test(test))
		s.True, s.False = find("nodes_truenodeids", index.trees[i], yes[i]), find("nodes_falsenodeids", index.trees[i], no[i])
		t.Splits[k] = s
	}
	votedName, leavesName := prefix+"_ids", prefix+"_nodeids"
	voted := c.int64sAttr(votedName)
	voters, leaves := parallel(c, c.int64sAttr, prefix+"_treeids", votedName, len(voted)), parallel(c, c.int64sAttr, leavesName, votedName, len(voted))
	for i, weight := range parallel(c, c.realsAttr, prefix+"_weights", votedName, len(voted)) {
		vote := forest.Vote{Target: c.indexIn(votedName, voted[i], targets), Weight: weight}
		if leaf, isLeaf := find(leavesName, voters[i], leaves[i]).Leaf(); isLeaf { // no walk ends at a split, so its votes do not count
			t.Leaves[leaf] = append(t.Leaves[leaf], vote)
		}
	}
	return t
}

// nodeIndex finds the position of a node in the attributes. Most exporters list each tree's nodes in the order of their
// numbers, and those need no entry in a map.
type nodeIndex struct {
	trees, numbers []int64
	firsts         map[int64]int // of each tree
	others         map[[2]int64]int
}

func (c *Call) indexNodes(trees, numbers []int64) nodeIndex {
	x := nodeIndex{trees, numbers, map[int64]int{}, map[[2]int64]int{}}
	for i, tree := range trees {
		if _, found := x.firsts[tree]; !found {
			x.firsts[tree] = i
		}
		switch at, found := x.find(tree, numbers[i]); {
		case !found:
			x.others[[2]int64{tree, numbers[i]}] = i
		case at != i:
			c.Fail("the tree %v has two nodes with the number %v", tree, numbers[i])
		}
	}
	return x
}

func (x nodeIndex) find(tree, number int64) (position int, found bool) {
	if at := int64(x.firsts[tree]) + number; at >= 0 && at < int64(len(x.trees)) && x.trees[at] == tree && x.numbers[at] == number {
		return int(at), true
	}
	position, found = x.others[[2]int64{tree, number}]
	return position, found
}
