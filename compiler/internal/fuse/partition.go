package fuse

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// task is a node to be placed. The same placing divides a block into kernels, and a kernel into stages.
type task struct {
	node  *graph.Node
	edges []edge
	// external marks work that is not ours to place, and values that are given. At each level it comes first.
	external bool
	// early marks a task that runs as soon as it can, since it leaves less than it reads.
	early bool
	// stored says why the value must be in memory, and is empty while it need not be.
	stored string
	// recomputed says that more than one part computes it.
	recomputed bool
	// segment never falls from one task to the next. A later run has higher levels.
	segment int

	index         int
	earliest      int
	level         int
	recomputeCost int   // the cost of computing it again from what is in memory
	parent        *task // of the set that it has joined, at the level in hand
	visited       int   // that level, plus one
}

// edge is a task's need for another.
type edge struct {
	from *task
	// cut says why the two cannot share a loop, and is empty if they can.
	cut string
	// sequential says that the user reads the value in step with its own loop, so its other readers could do so with it.
	sequential bool
}

// gap is how many levels must lie between the two.
func (l edge) gap() int {
	if l.cut != "" && !l.from.external {
		return 1
	}
	return 0
}

func (l edge) fuses() bool { return l.cut == "" && !l.from.external }

// transferCosts are the costs of moving one vector, in additions.
type transferCosts struct{ load, store int }

// cluster is a set of tasks that run together, or a single one that is outside.
type cluster struct {
	level int
	tasks []*task // in order; those of a lower level are computed again here
}

// partition divides the tasks, each of which comes after those that it needs, into parts in an order that can run.
//
// A task's level counts the cuts on the longest way to it. Any way between two tasks of one level is then free of
// cuts, so joining the connected tasks of a level can never make a cycle.
func partition(tasks []*task, p transferCosts) []cluster {
	lowest, highest := 0, 0
	for i, t := range tasks {
		if i > 0 && t.segment > tasks[i-1].segment {
			lowest = highest + 1
		}
		t.index, t.earliest = i, lowest
		for _, l := range t.edges {
			t.earliest = max(t.earliest, l.from.earliest+l.gap())
		}
		highest = max(highest, t.earliest)
	}
	sink(tasks)
	if hoistReductions(tasks) {
		sink(tasks)
	}
	chooseStores(tasks, p)

	byLevel := slices.Clone(tasks)
	slices.SortStableFunc(byLevel, func(a, b *task) int { return a.level - b.level })
	var clusters []cluster
	for end := len(byLevel); end > 0; { // from the last level, which may still ask earlier ones to store
		start := end - 1
		for start > 0 && byLevel[start-1].level == byLevel[start].level {
			start--
		}
		level := components(byLevel[start:end])
		slices.Reverse(level)
		clusters, end = append(clusters, level...), start
	}
	slices.Reverse(clusters)
	return clusters
}

// sink puts each task that can join a user as late as its users allow, so that it is not stored to wait for them.
func sink(tasks []*task) {
	latest, wanted := make([]int, len(tasks)), make([]bool, len(tasks))
	for i := range latest {
		latest[i] = math.MaxInt
	}
	for i, t := range slices.Backward(tasks) {
		t.level = t.earliest
		if wanted[i] && !t.early {
			t.level = latest[i]
		}
		for _, l := range t.edges {
			from := l.from.index
			latest[from], wanted[from] = min(latest[from], t.level-l.gap()), wanted[from] || l.fuses()
		}
	}
}

// hoistReductions finds the aggregates that sank away from a value which is computed earlier anyway, and keeps them with it:
// the aggregate is cheaper to store than the value. It reports whether there were any.
func hoistReductions(tasks []*task) (found bool) {
	source := make([]int, len(tasks)) // the lowest level that a task draws on through links that join
	for i, t := range tasks {
		source[i] = t.level
		for _, l := range t.edges {
			if l.fuses() && l.from.node.Type.Cols != graph.One {
				source[i] = min(source[i], source[l.from.index])
			}
		}
		if t.node.Op.IsAggregate() && source[i] < t.level && t.earliest <= source[i] {
			t.early, found = true, true
		}
	}
	return found
}

// chooseStores decides, for each value that a later level needs, between storing it and computing it again.
func chooseStores(tasks []*task, p transferCosts) {
	neededLater := make([]bool, len(tasks))
	for _, t := range tasks {
		for _, l := range t.edges {
			if l.cut != "" {
				l.from.stored = cmp.Or(l.from.stored, l.cut)
			}
			neededLater[l.from.index] = neededLater[l.from.index] || l.from.level < t.level
		}
	}
	for i, t := range tasks {
		if t.external || !isPointwise(t.node) {
			continue
		}
		t.recomputeCost = t.node.Op.Cost()
		for j, l := range t.edges {
			if !slices.Contains(t.edges[:j], l) {
				t.recomputeCost = min(t.recomputeCost+fetchCost(t, l.from, p), math.MaxInt16)
			}
		}
		if trip := p.store + p.load; neededLater[i] && t.stored == "" && t.recomputeCost > trip {
			t.stored = fmt.Sprintf("a later pass needs it, and a store and a load (cost %d) beat computing it again (%d)", trip, t.recomputeCost)
		}
	}
}

// fetchCost is the cost of having arg at hand when t is computed again.
func fetchCost(t, arg *task, p transferCosts) int {
	switch {
	case t.node.Op == graph.SliceCols && !arg.node.Type.IsScalar():
		if arg.external || arg.stored != "" {
			return 0
		}
		return math.MaxInt16 // all its columns would be stored for the sake of some
	case !sameShape(t.node, arg.node):
		return 0 // a broadcast
	case arg.external || arg.stored != "":
		return p.load
	case isPointwise(arg.node):
		return arg.recomputeCost
	}
	return p.store + p.load
}

// canRecompute reports whether the cost model has priced computing a value again for this user.
func canRecompute(value, user *graph.Node) bool {
	return isPointwise(value) && (sameShape(value, user) || !isPointwise(user))
}

func sameShape(a, b *graph.Node) bool {
	return a.Type.Rows == b.Type.Rows && a.Type.Cols == b.Type.Cols
}

// components divides the tasks of one level into parts: those that are outside, then each connected set.
func components(tasks []*task) []cluster {
	level := tasks[0].level
	var clusters []cluster
	var members []*task
	visit := func(t *task) (first bool) {
		if first = t.visited != level+1; first {
			t.visited, t.parent = level+1, t
		}
		return first
	}
	for _, t := range tasks {
		if t.external {
			clusters = append(clusters, cluster{level, []*task{t}})
		} else if visit(t) {
			members = append(members, t)
		}
	}
	for i := 0; i < len(members); i++ {
		t := members[i]
		for _, l := range t.edges {
			from := l.from
			if l.fuses() && from.level < level && from.stored == "" && !canRecompute(from.node, t.node) {
				from.stored = "a later pass needs it"
			}
			computed := l.fuses() && (from.level == level || from.stored == "")
			if !computed && !l.sequential {
				continue
			}
			if visit(from) && computed {
				members, from.recomputed = append(members, from), from.recomputed || from.level < level
			}
			from.root().parent = t.root()
		}
	}
	slices.SortFunc(members, func(a, b *task) int { return a.index - b.index })
	clusterOf := map[*task]int{}
	for _, t := range members {
		i, ok := clusterOf[t.root()]
		if !ok {
			i, clusterOf[t.root()], clusters = len(clusters), len(clusters), append(clusters, cluster{level: level})
		}
		clusters[i].tasks = append(clusters[i].tasks, t)
	}
	return clusters
}

func (t *task) root() *task {
	for t.parent != t {
		t.parent, t = t.parent.parent, t.parent.parent
	}
	return t
}
