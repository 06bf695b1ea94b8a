package forest

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/opcc/opcc/internal/data/treetable"
	"github.com/opcc/opcc/tensor"
)

// Tables holds the arguments that describe a forest to WalkTrees.
type Tables struct {
	Nodes, Trees, Columns, Votes tensor.Tensor
}

// LayOut returns the tables for features of the type f32 or f64. With least, they are for the minimum of the votes in
// place of their sum. Every node, feature and target must be in range. It uses f up.
func (f *Forest) LayOut(features tensor.Type, least bool) (Tables, error) {
	order, err := f.postorder()
	if err != nil {
		return Tables{}, err
	}
	unused := f.joinSets(order)
	order = slices.DeleteFunc(order, func(n Node) bool { return unused[n] })
	l := layout{
		wide: features == tensor.Float64, nodes: make([]uint64, 0, treetable.NodePairSize*(len(order)+len(f.Roots))),
		offsets: map[treetable.KeyColumn]uint32{}, onlyVote: map[treetable.Vote]uint32{},
	}
	leaves, splits := make([]subtree, len(f.Leaves)), make([]subtree, len(f.Splits))
	for i, votes := range f.Leaves {
		leaves[i] = subtree{low: l.leaf(votes, least), leaves: 1}
	}
	find := func(n Node) subtree {
		if n.isLeaf() {
			return leaves[^n]
		}
		return splits[n]
	}
	for _, at := range order {
		s := &f.Splits[at]
		splits[at] = l.split(s, find(s.True), find(s.False))
	}
	var trees []uint32
	for _, n := range f.Roots {
		root := find(n)
		var row [treetable.Columns]uint32
		row[treetable.Root], row[treetable.Depth] = l.pair(root, root), uint32(root.depth)
		row[treetable.Steps] = uint32(min(int(root.depth), bits.Len32(uint32(root.leaves-1))))
		trees = append(trees, row[:]...)
	}
	if max(len(l.nodes), len(l.votes), treetable.Lanes*len(l.columns)) >= math.MaxInt32 {
		return Tables{}, errors.New("the trees are past the limit of 500 million splits")
	}
	l.sortColumns()
	return Tables{
		Nodes: tensor.Of(l.nodes, len(l.nodes)/treetable.NodePairSize, treetable.NodePairSize), Trees: tensor.Of(trees, len(f.Roots), treetable.Columns),
		Columns: records(l.columns), Votes: records(l.votes),
	}, nil
}

// subtree is a node that has been laid out, but for its own words. Each parent has a copy of those.
type subtree struct {
	low, column, child uint32 // low is the lower half of [treetable.NodeTest]
	depth, leaves      int32  // the leaves saturate
}

type layout struct {
	wide     bool // the features are f64
	nodes    []uint64
	columns  []treetable.KeyColumn
	votes    []treetable.Vote
	offsets  map[treetable.KeyColumn]uint32
	onlyVote map[treetable.Vote]uint32 // the rows of the leaves that have one vote, which a random forest repeats
}

// sortColumns puts the columns of keys in the order of their features, so that rows are read from front to back.
func (l *layout) sortColumns() {
	slices.SortStableFunc(l.columns, func(a, b treetable.KeyColumn) int { return cmp.Compare(a.Feature, b.Feature) })
	moved := make([]uint64, 1+len(l.columns))
	for i, column := range l.columns {
		moved[l.offsets[column]/treetable.Lanes] = uint64(treetable.Lanes * (1 + i))
	}
	for pair := range slices.Chunk(l.nodes, treetable.NodePairSize) {
		for i := treetable.NodeColumn; i < treetable.NodeColumn+2; i++ {
			pair[i] = moved[pair[i]/treetable.Lanes]
		}
	}
}

// records returns a list as a matrix of two u64 for each item.
func records[T treetable.KeyColumn | treetable.Vote](list []T) tensor.Tensor {
	return tensor.Of(unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(list))), 2*len(list)), len(list), 2)
}

// leaf adds the votes that change a score, or else one that does not, and returns the row of the first.
func (l *layout) leaf(votes []Vote, least bool) uint32 {
	first := len(l.votes)
	for _, v := range votes {
		switch last := len(l.votes) - 1; {
		case !least && v.Weight == 0:
		case !least && last >= first && int(l.votes[last].Target) == v.Target: // so one target has one vote
			l.votes[last].Weight += v.Weight
		default:
			l.votes = append(l.votes, treetable.Vote{Weight: v.Weight, Target: uint32(v.Target)})
		}
	}
	if len(l.votes) == first {
		if l.votes = append(l.votes, treetable.Vote{}); least {
			l.votes[first].Weight = math.NaN()
		}
	}
	l.votes[len(l.votes)-1].Last = 1
	if only := l.votes[first]; only.Last == 1 && !least {
		if row, found := l.onlyVote[only]; found {
			l.votes = l.votes[:first]
			return row
		}
		if len(l.onlyVote) < 1<<16 { // a larger map would cost more than it saves
			l.onlyVote[only] = uint32(first)
		}
	}
	return uint32(first)
}

// pair adds two siblings, and returns the index of the first.
func (l *layout) pair(first, second subtree) uint32 {
	index := uint32(len(l.nodes))
	var words [treetable.NodePairSize]uint64
	for i, n := range [...]subtree{first, second} {
		if n.column == 0 {
			n.child = index + uint32(i)
		}
		words[treetable.NodeTest+i], words[treetable.NodeColumn+i] = uint64(n.child)<<32|uint64(n.low), uint64(n.column)
	}
	l.nodes = append(l.nodes, words[:]...)
	return index
}

// branch adds a node that leads to second for a key above the cut, and otherwise to first.
func (l *layout) branch(column treetable.KeyColumn, cut uint32, first, second subtree) subtree {
	if l.offsets[column] == 0 {
		l.columns = append(l.columns, column)
		l.offsets[column] = uint32(treetable.Lanes * len(l.columns))
	}
	return subtree{^cut, l.offsets[column], l.pair(first, second), 1 + max(first.depth, second.depth), min(first.leaves+second.leaves, 1<<20)}
}

// compare is branch for a whole key. It compares the lower half of a wide one only if the upper halves are equal.
func (l *layout) compare(column treetable.KeyColumn, cut uint64, first, second subtree) subtree {
	if !l.wide {
		return l.branch(column, uint32(cut), first, second)
	}
	upper := column
	upper.Shift = 32
	tie := l.branch(column, uint32(cut), first, second)
	return l.branch(upper, uint32(cut>>32), l.branch(upper, uint32(cut>>32)-1, first, tie), second)
}
