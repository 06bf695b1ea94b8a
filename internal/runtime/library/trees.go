package library

import (
	"context"
	"math"
	"runtime"
	"sync"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/data/treetable"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// Decision trees are walked without a branch on the data, since a processor mispredicts half of those. The compiler
// turns every test into "is this key above that one", for 32-bit keys that are ordered as the features are. A step is
// then one addition, which carries into the index of the first child. Several walks are interleaved, to hide the
// latency of their loads: several rows through one tree, or one row through several trees.
//
// The tables come from the compiler or have passed [AreSoundTrees], and the nodes and keys are read without checks of bounds.

// ensemble is the operands of [WalkTrees].
type ensemble struct {
	x       *Operand
	nodes   []uint64
	trees   dense[uint32]
	columns []treetable.KeyColumn
	votes   []treetable.Vote
	least   bool
	scores  dense[float64]
	ctx     context.Context // may be nil
}

// WalkTrees maps (X, nodes, trees, key columns, votes, targets, least) to a row of scores for each row of X. A score is
// the sum of its votes, in the order of the trees. With least it is their minimum, which leaves out NaN, and is NaN for
// no votes.
func WalkTrees(c *Call) {
	x := &c.args[0]
	e := ensemble{
		x: x, nodes: argument[uint64](c, 1).cells, trees: argument[uint32](c, 2),
		columns: recordsIn[treetable.KeyColumn](&c.args[3]), votes: recordsIn[treetable.Vote](&c.args[4]), least: c.flag(6),
		scores: result[float64](c, 0, x.Rows, c.integer(5)), ctx: c.work.Context,
	}
	if x.Rows <= minBlockRows {
		c.reserve(8 * float64(e.blockWords(x.Rows)))
		e.scoreBlock(0, x.Rows)
	} else {
		scoreBlocks(c, e)
	}
	c.poll()
}

func recordsIn[T any](o *Operand) []T {
	var record T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(o.memory))), uintptr(len(o.memory))/unsafe.Sizeof(record))
}

// A block of rows goes through one tree after another. Its keys should stay in the first-level cache, unless the trees
// are so large that it pays to use each for more rows once it has been loaded.
const (
	minBlockRows      = 4 * treetable.Lanes
	minBlockBytes     = 16 << 10
	maxBlockBytes     = 512 << 10
	minBlocks         = 4 // for each thread, so that they finish together
	stepsBetweenPolls = 1 << 22
)

func scoreBlocks(c *Call, e ensemble) {
	depth := 1
	for i := range e.trees.rows {
		depth = max(depth, int(e.trees.row(i)[treetable.Depth]))
	}
	threads := scalar.Choose(c.work.Threads < 1, runtime.GOMAXPROCS(0), c.work.Threads)
	treeBytes := 8 * (len(e.nodes) / max(e.trees.rows, 1))
	blockBytes := min(max(2*treeBytes, minBlockBytes), maxBlockBytes)
	rows := min(blockBytes/(4*(len(e.columns)+1)), stepsBetweenPolls/depth, e.x.Rows/(minBlocks*threads))
	rows = max(rows/treetable.Lanes*treetable.Lanes, minBlockRows)
	blocks := (e.x.Rows + rows - 1) / rows
	c.reserve(8 * float64(e.blockWords(rows)) * float64(min(threads, blocks)))
	cells := min(float64(rows)*float64(len(e.columns)+e.trees.rows*min(depth, 16)), chunkCells)
	parallelFor(c, blocks, int(cells), func(from, to int) {
		for block := from; block < to; block++ {
			e.scoreBlock(block*rows, min(rows, e.x.Rows-block*rows))
		}
	})
}

// groupSize returns the number of keys for treetable.Lanes rows.
func (e *ensemble) groupSize() int { return treetable.Lanes * (1 + len(e.columns)) }

// blockWords returns the uint64 that hold the keys of so many rows, and the leaves that they reach.
func (e *ensemble) blockWords(rows int) int {
	return max(rows/treetable.Lanes, 1) * (e.groupSize() + treetable.Lanes) / 2
}

var idleBlocks = sync.Pool{New: func() any { return new([]uint64) }}

// scoreBlock scores so many rows. It gives up if the call is cancelled.
func (e *ensemble) scoreBlock(first, rows int) {
	memory := idleBlocks.Get().(*[]uint64)
	defer idleBlocks.Put(memory)
	if len(*memory) < e.blockWords(rows) {
		*memory = make([]uint64, e.blockWords(rows))
	}
	grouped := rows / treetable.Lanes * treetable.Lanes
	cells := rt.Cells[uint32](bytesOf(*memory))
	reached, keys := cells[:max(grouped, treetable.Lanes)], cells[max(grouped, treetable.Lanes):]
	fillCells(e.scores.cells[first*e.scores.cols:][:rows*e.scores.cols], scalar.Choose(e.least, math.NaN(), 0))
	if grouped > 0 {
		e.scoreRows(first, keys, reached)
	}
	for row := first + grouped; row < first+rows; row++ {
		e.scoreRow(row, keys, reached[:treetable.Lanes])
	}
}

// scoreRows walks with a row in each lane. There are as many rows as reached has cells.
func (e *ensemble) scoreRows(first int, keys, reached []uint32) {
	for i := 0; i < len(reached); i += treetable.Lanes {
		e.encode(keys[i/treetable.Lanes*e.groupSize():], first+i, e.x.Cols)
	}
	steps := 0
	for i := 0; i < e.trees.rows && !e.cancelled(&steps); i++ {
		tree := e.trees.row(i)
		root := tree[treetable.Root]
		descend(e.nodes, &[treetable.Lanes]uint32{root, root, root, root, root, root, root, root}, int(tree[treetable.Steps]), keys, e.groupSize(), reached)
		e.tally(reached, first, e.scores.cols)
		steps += (1 + int(tree[treetable.Depth])) * len(reached)
	}
}

// scoreRow walks with a tree in each lane.
func (e *ensemble) scoreRow(row int, keys, reached []uint32) {
	e.encode(keys, row, 0)
	steps := 0
	for first := 0; first < e.trees.rows && !e.cancelled(&steps); first += treetable.Lanes {
		var roots [treetable.Lanes]uint32
		for lane := range roots {
			tree := e.trees.row(min(first+lane, e.trees.rows-1))
			roots[lane], steps = tree[treetable.Root], steps+1+int(tree[treetable.Depth])
		}
		descend(e.nodes, &roots, int(e.trees.row(first)[treetable.Steps]), keys, 0, reached)
		e.tally(reached[:min(treetable.Lanes, e.trees.rows-first)], row, 0)
	}
}

// cancelled polls if enough steps have been taken since it last did.
func (e *ensemble) cancelled(steps *int) bool {
	if *steps < stepsBetweenPolls {
		return false
	}
	*steps = 0
	return e.ctx != nil && e.ctx.Err() != nil
}

// encode makes a group of keys, from a row and the ones that follow it at a stride.
func (e *ensemble) encode(keys []uint32, row, stride int) {
	clear(keys[:treetable.Lanes])
	if e.x.elem == f32Elem {
		encodeKeys(keys[treetable.Lanes:], e.columns, cellsIn[uint32](e.x)[row*e.x.Cols:], stride, 0xff<<23)
	} else {
		encodeKeys(keys[treetable.Lanes:], e.columns, cellsIn[uint64](e.x)[row*e.x.Cols:], stride, 0x7ff<<52)
	}
}

func encodeKeys[B treetable.FloatBits](keys []uint32, columns []treetable.KeyColumn, x []B, stride int, infinity B) {
	step := stride * int(unsafe.Sizeof(infinity))
	for i := range columns {
		lanes, cell := (*[treetable.Lanes]uint32)(keys[i*treetable.Lanes:]), unsafe.Pointer(&x[columns[i].Feature])
		_ = x[int(columns[i].Feature)+(treetable.Lanes-1)*stride] // one check of bounds for the other lanes
		shift, missing := columns[i].Shift&(8*uint32(unsafe.Sizeof(infinity))-32), columns[i].Missing
		key := func(lane int) uint32 {
			bits := *(*B)(unsafe.Add(cell, lane*step))
			key := uint32(treetable.KeyOf(bits) >> shift)
			if bits<<1 > infinity<<1 {
				key = missing
			}
			return key
		}
		if first := key(0); stride == 0 {
			lanes[0], lanes[1], lanes[2], lanes[3], lanes[4], lanes[5], lanes[6], lanes[7] = first, first, first, first, first, first, first, first
		} else {
			lanes[0], lanes[1], lanes[2], lanes[3] = first, key(1), key(2), key(3)
			lanes[4], lanes[5], lanes[6], lanes[7] = key(4), key(5), key(6), key(7)
		}
	}
}

// tally gives the votes of some leaves to a row of scores and the ones that follow it at a stride.
func (e *ensemble) tally(reached []uint32, row, stride int) {
	votes, scores := e.votes, e.scores.cells[row*e.scores.cols:]
	switch {
	case e.least:
		for i, leaf := range reached {
			for more := true; more; leaf++ {
				vote := &votes[leaf]
				if score := &scores[i*stride+int(vote.Target)]; vote.Weight < *score || math.IsNaN(*score) {
					*score = vote.Weight
				}
				more = vote.Last == 0
			}
		}
	case stride == 1: // one target, for which a leaf has one vote
		scores = scores[:len(reached)]
		for i, leaf := range reached {
			scores[i] += votes[leaf].Weight
		}
	default:
		addVotes(scores, stride, votes, reached)
	}
}

func addVotes(scores []float64, stride int, votes []treetable.Vote, reached []uint32) {
	at := 0
	for _, leaf := range reached {
		for i := int(leaf); ; i++ {
			vote := &votes[i]
			if scores[at+int(vote.Target)] += vote.Weight; vote.Last != 0 {
				break
			}
		}
		at += stride
	}
}

// descend walks from the roots, with groups of keys at a stride, until it has filled reached with the first votes of the
// leaves. It is spelled out so that each walk has a register.
func descend(table []uint64, roots *[treetable.Lanes]uint32, steps int, groups []uint32, stride int, reached []uint32) {
	nodes := unsafe.Pointer(&table[0])
	word := func(node, field uintptr) uint64 { return *(*uint64)(unsafe.Add(nodes, 8*(node+field))) }
	for group := range len(reached) / treetable.Lanes {
		keys := unsafe.Pointer(&groups[group*stride])
		test := func(node, lane uintptr) uint64 {
			key := *(*uint32)(unsafe.Add(keys, 4*(uintptr(word(node, treetable.NodeColumn))+lane)))
			return word(node, treetable.NodeTest) + uint64(key)
		}
		a, b, c, d := uintptr(roots[0]), uintptr(roots[1]), uintptr(roots[2]), uintptr(roots[3])
		e, f, g, h := uintptr(roots[4]), uintptr(roots[5]), uintptr(roots[6]), uintptr(roots[7])
		for left := steps; left > 0 ||
			word(a, treetable.NodeColumn)|word(b, treetable.NodeColumn)|word(c, treetable.NodeColumn)|word(d, treetable.NodeColumn)|
				word(e, treetable.NodeColumn)|word(f, treetable.NodeColumn)|word(g, treetable.NodeColumn)|word(h, treetable.NodeColumn) != 0; left-- {
			a, b, c, d = uintptr(test(a, 0)>>32), uintptr(test(b, 1)>>32), uintptr(test(c, 2)>>32), uintptr(test(d, 3)>>32)
			e, f, g, h = uintptr(test(e, 4)>>32), uintptr(test(f, 5)>>32), uintptr(test(g, 6)>>32), uintptr(test(h, 7)>>32)
		}
		out := (*[treetable.Lanes]uint32)(reached[group*treetable.Lanes:])
		out[0], out[1], out[2], out[3] = uint32(word(a, treetable.NodeTest)), uint32(word(b, treetable.NodeTest)), uint32(word(c, treetable.NodeTest)), uint32(word(d, treetable.NodeTest))
		out[4], out[5], out[6], out[7] = uint32(word(e, treetable.NodeTest)), uint32(word(f, treetable.NodeTest)), uint32(word(g, treetable.NodeTest)), uint32(word(h, treetable.NodeTest))
	}
}
