// Package forest checks ensembles of decision trees, and lays them out for the routine WalkTrees. Its time
// and memory are linear in the ensemble, but for sorting the members of sets.
package forest

// Forest is an ensemble of decision trees. Splits and leaves may be shared, but there may be no cycle.
type Forest struct {
	Roots  []Node
	Splits []Split
	Leaves [][]Vote
}

// Node is the index of a split, or what [Leaf] returns.
type Node int

// Leaf returns the node that is a leaf.
func Leaf(index int) Node { return ^Node(index) }

// Leaf returns the index of the leaf that n is, if it is one.
func (n Node) Leaf() (index int, isLeaf bool) { return int(^n), n < 0 }

func (n Node) isLeaf() bool { return n < 0 }

// Split chooses between two nodes by testing one feature.
type Split struct {
	Test      Test
	Feature   int
	Threshold float64
	Members   []float64
	// MissingIsTrue makes NaN pass the test. Otherwise it passes NotEqual alone.
	MissingIsTrue bool
	True, False   Node
}

// Test compares a feature with a split's threshold, or looks for it among the members. The values are ONNX's.
type Test uint8

// The tests.
const (
	AtMost Test = iota
	Less
	AtLeast
	Greater
	Equal
	NotEqual
	Member
)

// Vote is a term that a leaf gives to a target.
type Vote struct {
	Target int
	Weight float64
}

// CycleError is the index of a split that leads back to itself.
type CycleError int

func (CycleError) Error() string { return "a split leads back to itself" }

// postorder returns the indices of the splits, with each after its children. It keeps its own stack, since a tree may
// be as deep as it is large.
func (f *Forest) postorder() ([]Node, error) {
	const unseen, open, closed = 0, 1, 2
	states, order := make([]uint8, len(f.Splits)), make([]Node, 0, len(f.Splits))
	var path []Node
	for start := range f.Splits {
		if states[start] == unseen {
			path = append(path, Node(start))
		}
	walk:
		for len(path) > 0 {
			at := path[len(path)-1]
			states[at] = open
			for _, child := range [...]Node{f.Splits[at].True, f.Splits[at].False} {
				switch {
				case child.isLeaf():
				case states[child] == open:
					return nil, CycleError(child)
				case states[child] == unseen:
					path = append(path, child)
					continue walk
				}
			}
			states[at], order, path = closed, append(order, at), path[:len(path)-1]
		}
	}
	return order, nil
}

// joinSets turns each chain of tests for equality, which is how exporters spell a categorical split, into one test for
// membership. It returns which splits that leaves unused.
func (f *Forest) joinSets(order []Node) (unused []bool) {
	parents := make([]int, len(f.Splits))
	count := func(n Node) {
		if !n.isLeaf() {
			parents[n]++
		}
	}
	for _, root := range f.Roots {
		count(root)
	}
	for i := range f.Splits {
		count(f.Splits[i].True)
		count(f.Splits[i].False)
	}
	unused = make([]bool, len(f.Splits))
	for _, at := range order {
		s := &f.Splits[at]
		if s.Test != Equal {
			continue
		}
		s.Test, s.Members = Member, nil
		if !s.False.isLeaf() && parents[s.False] == 1 {
			if next := &f.Splits[s.False]; next.Test == Member && next.Feature == s.Feature && next.True == s.True {
				unused[s.False] = true
				s.Members, s.False, s.MissingIsTrue = next.Members, next.False, s.MissingIsTrue || next.MissingIsTrue
			}
		}
		s.Members = append(s.Members, s.Threshold)
	}
	return unused
}
