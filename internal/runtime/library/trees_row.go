package library

import (
	"unsafe"

	"github.com/opcc/opcc/internal/data/treetable"
)

// One row finds few of its nodes in the first-level cache, so it takes more walks than there are registers to hide their
// latency. It goes through many trees a level at a time, and keeps the walks in memory.

const treesAtOnce = 128 // few enough for their pages to stay in the TLB, and for a byte to name one

// scoreRow scores one row.
func (e *ensemble) scoreRow(row int, keys []uint32) {
	if keys[0] = 0; e.x.elem == f32Elem {
		encodeRow(keys, e.columns, cellsIn[uint32](e.x)[row*e.x.Cols:], f32Infinity)
	} else {
		encodeRow(keys, e.columns, cellsIn[uint64](e.x)[row*e.x.Cols:], f64Infinity)
	}
	w := rowWalker{unsafe.Pointer(unsafe.SliceData(e.nodes)), unsafe.Pointer(&keys[0])}
	var walks walks
	steps := 0
	for first := 0; first < e.trees.rows && !e.cancelled(&steps); first += treesAtOnce {
		nodes := walks.nodes[:min(treesAtOnce, e.trees.rows-first)]
		trees := unsafe.Slice((*[treetable.Columns]uint32)(e.trees.row(first)), len(nodes))
		w.leaveRoots(nodes, trees)
		for range int(trees[0][treetable.Steps]) - 1 {
			w.stepAll(nodes)
		}
		steps += (1 + int(trees[0][treetable.Steps])) * len(nodes)
		if e.scores.cols == 1 && !e.least {
			nodes = w.addEnded(&e.scores.cells[row], e.votes, nodes)
		}
		for open := w.findOpen(&walks, nodes); open > 0; open = w.stepOpen(&walks, open) {
			if steps += open; e.cancelled(&steps) {
				return
			}
		}
		e.tally(walks.reached[:len(nodes)], row, 0)
	}
}

// encodeRow makes the keys of the first lane.
func encodeRow[B treetable.FloatBits](keys []uint32, columns []treetable.KeyColumn, x []B, infinity B) {
	for i, column := range columns {
		keys[treetable.Lanes*(1+i)] = keyIn(x[column.Feature], infinity, column.Shift, column.Missing)
	}
}

// walks is the state of one row's walks through some trees.
type walks struct {
	nodes   [treesAtOnce]uint32
	reached [treesAtOnce]uint32 // the first vote, once the walk is at a leaf
	open    [treesAtOnce]uint8  // starts with the indices of the walks that have not reached one
}

// rowWalker has the loops of [ensemble.scoreRow]. They are not inlined, which would leave them short of registers.
type rowWalker struct{ nodes, keys unsafe.Pointer }

func (w rowWalker) word(node uint32, field uintptr) uint64 {
	return *(*uint64)(unsafe.Add(w.nodes, 8*(uintptr(node)+field)))
}

func (w rowWalker) child(node uint32) uint32 {
	key := *(*uint32)(unsafe.Add(w.keys, 4*w.word(node, treetable.NodeColumn)))
	return uint32((w.word(node, treetable.NodeTest) + uint64(key)) >> 32)
}

//go:noinline
func (w rowWalker) leaveRoots(nodes []uint32, trees [][treetable.Columns]uint32) {
	for i := range trees[:len(nodes)] {
		nodes[i] = w.child(trees[i][treetable.Root])
	}
}

//go:noinline
func (w rowWalker) stepAll(nodes []uint32) {
	i := 0
	for ; i < len(nodes)-3; i += 4 {
		n := (*[4]uint32)(unsafe.Pointer(&nodes[i]))
		n[0], n[1], n[2], n[3] = w.child(n[0]), w.child(n[1]), w.child(n[2]), w.child(n[3])
	}
	for ; i < len(nodes); i++ {
		nodes[i] = w.child(nodes[i])
	}
}

// addEnded adds to a single target the votes of the walks, up to the first that has not ended, and returns the rest.
// That is all there is left to do for level trees, and the loads hide the latency of the sum.
//
//go:noinline
func (w rowWalker) addEnded(score *float64, votes []treetable.Vote, nodes []uint32) []uint32 {
	sum, i := *score, 0
	for ; i < len(nodes) && w.word(nodes[i], treetable.NodeColumn) == 0; i++ {
		sum += votes[uint32(w.word(nodes[i], treetable.NodeTest))].Weight
	}
	*score = sum
	return nodes[i:]
}

// findOpen moves some walks to the front, lists those that have not ended, and returns their number.
//
//go:noinline
func (w rowWalker) findOpen(s *walks, nodes []uint32) (open int) {
	for i, node := range nodes {
		s.nodes[i], s.reached[i], s.open[open] = node, uint32(w.word(node, treetable.NodeTest)), uint8(i)
		open += w.isSplit(node)
	}
	return open
}

// stepOpen takes a step in each of the listed walks, and drops those that end.
//
//go:noinline
func (w rowWalker) stepOpen(s *walks, count int) (open int) {
	for _, i := range s.open[:count] {
		node := w.child(s.nodes[i])
		s.nodes[i], s.reached[i], s.open[open] = node, uint32(w.word(node, treetable.NodeTest)), i
		open += w.isSplit(node)
	}
	return open
}

// isSplit returns 0 for a leaf, and else 1.
func (w rowWalker) isSplit(node uint32) int { return int(-w.word(node, treetable.NodeColumn) >> 63) }
