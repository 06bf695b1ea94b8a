package fuse

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
)

// task is a node to be assigned to a cluster. The same algorithm divides a block into kernels, and a kernel into
// stages.
type task struct {
	node  *graph.Node
	edges []edge
	// external marks inputs, and work that is done outside any cluster. It comes first at its level.
	external bool
	// early marks a task that runs as soon as it can, since its result is smaller than its input.
	early bool
	// stored says why the value must be in memory, and is empty while it need not be.
	stored string
	// recomputed says that more than one cluster computes it.
	recomputed bool
	// segment is set by boundKernels, and never decreases along the tasks. A later segment has higher levels.
	segment int

	index         int
	earliest      int
	level         int
	recomputeCost int   // the cost of computing it again from what is in memory
	parent        *task // in the union-find forest of the current level
	visited       int   // that level, plus one
}

// edge is a dependence of a task on another.
type edge struct {
	from *task
	// cut says why the two cannot share a loop, and is empty if they can.
	cut string
	// sequential says that the user reads the value in its own loop order, so other such readers can share that loop.
	sequential bool
}

// gap is how many levels must lie between the two.
func (e edge) gap() int {
	if e.cut != "" && !e.from.external {
		return 1
	}
	return 0
}

func (e edge) fuses() bool { return e.cut == "" && !e.from.external }

// transferCosts are the costs of moving one vector, in additions.
type transferCosts struct{ load, store int }

// cluster is a set of tasks that run together, or a single external task.
type cluster struct {
	level int
	tasks []*task // in order; those of a lower level are computed again here
}

// partition divides topologically ordered tasks into clusters, which it returns in execution order.
//
// A task's level counts the cuts on the longest path to it. Every path between two tasks of one level is then free of
// cuts, so merging the connected tasks of a level cannot create a cycle.
func partition(tasks []*task, p transferCosts) []cluster {
	assignLevels(tasks)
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

func assignLevels(tasks []*task) {
	lowest, highest := 0, 0
	for i, t := range tasks {
		if i > 0 && t.segment > tasks[i-1].segment {
			lowest = highest + 1
		}
		t.index, t.earliest = i, lowest
		for _, e := range t.edges {
			t.earliest = max(t.earliest, e.from.earliest+e.gap())
		}
		highest = max(highest, t.earliest)
	}
	sink(tasks)
	if hoistReductions(tasks) {
		sink(tasks)
	}
}

// sink moves each task that can fuse with a user as late as its users allow, so that its value need not be stored.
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
		for _, e := range t.edges {
			from := e.from.index
			latest[from], wanted[from] = min(latest[from], t.level-e.gap()), wanted[from] || e.fuses()
		}
	}
}

// hoistReductions marks as early the aggregates that sank below the level where their input is computed anyway, since
// an aggregate is cheaper to store than its input. It reports whether there were any.
func hoistReductions(tasks []*task) (found bool) {
	source := make([]int, len(tasks)) // the lowest level that a task reaches through fusible edges
	for i, t := range tasks {
		source[i] = t.level
		for _, e := range t.edges {
			if e.fuses() && e.from.node.Type.Cols != graph.One {
				source[i] = min(source[i], source[e.from.index])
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
		for _, e := range t.edges {
			if e.cut != "" {
				e.from.stored = cmp.Or(e.from.stored, e.cut)
			}
			neededLater[e.from.index] = neededLater[e.from.index] || e.from.level < t.level
		}
	}
	for i, t := range tasks {
		if t.external || !isPointwise(t.node) {
			continue
		}
		t.recomputeCost = t.node.Op.Cost()
		for j, e := range t.edges {
			if !slices.Contains(t.edges[:j], e) {
				t.recomputeCost = min(t.recomputeCost+fetchCost(t, e.from, p), math.MaxInt16)
			}
		}
		if roundTrip := p.store + p.load; neededLater[i] && t.stored == "" && t.recomputeCost > roundTrip {
			t.stored = fmt.Sprintf("a later pass needs it, and a store and a load (cost %d) beat computing it again (%d)", roundTrip, t.recomputeCost)
		}
	}
}

// fetchCost is the cost of obtaining arg when t is recomputed.
func fetchCost(t, arg *task, p transferCosts) int {
	switch {
	case t.node.Op == graph.SliceCols && !arg.node.Type.IsScalar():
		if arg.external || arg.stored != "" {
			return 0
		}
		return math.MaxInt16 // all its columns would be stored for the sake of some
	case !t.node.Type.SameShape(arg.node.Type):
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
	return isPointwise(value) && (value.Type.SameShape(user.Type) || !isPointwise(user))
}

// components divides the tasks of one level into clusters: each external task, then each connected component.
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
		for _, e := range t.edges {
			from := e.from
			if e.fuses() && from.level < level && from.stored == "" && !canRecompute(from.node, t.node) {
				from.stored = "a later pass needs it"
			}
			computed := e.fuses() && (from.level == level || from.stored == "")
			if !computed && !e.sequential {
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
