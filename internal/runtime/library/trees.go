package library

import (
	"context"
	"math"
	"runtime"
	"sync"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// Decision trees are walked without a branch on the data, since a processor mispredicts half of those. The compiler
// turns every test into "is this key above that one", for 32-bit keys that are ordered as the features are. A step is
// then one addition, which carries into the index of the first child. Several walks are interleaved, to hide the
// latency of their loads: several rows through one tree, or one row through several trees.
//
// The tables come from the compiler or have passed [AreSoundTrees], and the nodes and keys are read without checks of bounds.

// TreeLanes is the number of walks that are interleaved. A column of keys has a key for each.
const TreeLanes = 8

// The words of a node, as offsets from its index. Two siblings are interleaved, so their indices differ by 1.
//
// A leaf is its own child and reads the first column of keys, which holds zeros, so a walk that has reached it stays
// there. In place of a threshold's complement it has the row of its first vote.
const (
	NodeTest   = 2 * iota // the index of the first child, above the complement of the greatest key that leads there
	NodeColumn            // the offset of the column of keys
	NodePairSize
)

// The columns of the table of trees.
const (
	TreeRoot  = iota
	TreeSteps // that most walks take, before which it is no use asking whether they have ended
	TreeDepth
	TreeColumns
)

// A KeyColumn says how a column of keys is made from a feature. It is stored as two uint64.
type KeyColumn struct {
	Feature uint64
	Shift   uint32 // an f64 has two columns: 32 gives the upper half of its key
	Missing uint32 // the key of NaN
}

// A Vote is a term that a leaf gives to a target. It is stored as two uint64.
type Vote struct {
	Weight float64
	Target uint32
	Last   uint32 // is 1 for the last vote of a leaf
}

// FloatBits holds the bits of an f32 or an f64.
type FloatBits interface{ uint32 | uint64 }

// KeyOf maps the bits of floats to integers in the same order. -0 is just below 0.
func KeyOf[B FloatBits](x B) B {
	top := 8*unsafe.Sizeof(x) - 1
	return x ^ (-(x >> top) | 1<<top)
}

// ensemble is the operands of [WalkTrees].
type ensemble struct {
	x       *Operand
	nodes   []uint64
	trees   dense[uint32]
	columns []KeyColumn
	votes   []Vote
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
		columns: recordsIn[KeyColumn](&c.args[3]), votes: recordsIn[Vote](&c.args[4]), least: c.flag(6),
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
	minBlockRows      = 4 * TreeLanes
	minBlockBytes     = 16 << 10
	maxBlockBytes     = 512 << 10
	minBlocks         = 4 // for each thread, so that they finish together
	stepsBetweenPolls = 1 << 22
)

func scoreBlocks(c *Call, e ensemble) {
	depth := 1
	for i := range e.trees.rows {
		depth = max(depth, int(e.trees.row(i)[TreeDepth]))
	}
	threads := scalar.Choose(c.work.Threads < 1, runtime.GOMAXPROCS(0), c.work.Threads)
	treeBytes := 8 * (len(e.nodes) / max(e.trees.rows, 1))
	blockBytes := min(max(2*treeBytes, minBlockBytes), maxBlockBytes)
	rows := min(blockBytes/(4*(len(e.columns)+1)), stepsBetweenPolls/depth, e.x.Rows/(minBlocks*threads))
	rows = max(rows/TreeLanes*TreeLanes, minBlockRows)
	blocks := (e.x.Rows + rows - 1) / rows
	c.reserve(8 * float64(e.blockWords(rows)) * float64(min(threads, blocks)))
	cells := min(float64(rows)*float64(len(e.columns)+e.trees.rows*min(depth, 16)), chunkCells)
	parallelFor(c, blocks, int(cells), func(from, to int) {
		for block := from; block < to; block++ {
			e.scoreBlock(block*rows, min(rows, e.x.Rows-block*rows))
		}
	})
}

// groupSize returns the number of keys for TreeLanes rows.
func (e *ensemble) groupSize() int { return TreeLanes * (1 + len(e.columns)) }

// blockWords returns the uint64 that hold the keys of so many rows, and the leaves that they reach.
func (e *ensemble) blockWords(rows int) int {
	return max(rows/TreeLanes, 1) * (e.groupSize() + TreeLanes) / 2
}

var idleBlocks = sync.Pool{New: func() any { return new([]uint64) }}

// scoreBlock scores so many rows. It gives up if the call is cancelled.
func (e *ensemble) scoreBlock(first, rows int) {
	memory := idleBlocks.Get().(*[]uint64)
	defer idleBlocks.Put(memory)
	if len(*memory) < e.blockWords(rows) {
		*memory = make([]uint64, e.blockWords(rows))
	}
	grouped := rows / TreeLanes * TreeLanes
	cells := rt.Cells[uint32](bytesOf(*memory))
	reached, keys := cells[:max(grouped, TreeLanes)], cells[max(grouped, TreeLanes):]
	fillCells(e.scores.cells[first*e.scores.cols:][:rows*e.scores.cols], scalar.Choose(e.least, math.NaN(), 0))
	if grouped > 0 {
		e.scoreRows(first, keys, reached)
	}
	for row := first + grouped; row < first+rows; row++ {
		e.scoreRow(row, keys, reached[:TreeLanes])
	}
}

// scoreRows walks with a row in each lane. There are as many rows as reached has cells.
func (e *ensemble) scoreRows(first int, keys, reached []uint32) {
	for i := 0; i < len(reached); i += TreeLanes {
		e.encode(keys[i/TreeLanes*e.groupSize():], first+i, e.x.Cols)
	}
	steps := 0
	for i := 0; i < e.trees.rows && !e.cancelled(&steps); i++ {
		tree := e.trees.row(i)
		root := tree[TreeRoot]
		descend(e.nodes, &[TreeLanes]uint32{root, root, root, root, root, root, root, root}, int(tree[TreeSteps]), keys, e.groupSize(), reached)
		e.tally(reached, first, e.scores.cols)
		steps += (1 + int(tree[TreeDepth])) * len(reached)
	}
}

// scoreRow walks with a tree in each lane.
func (e *ensemble) scoreRow(row int, keys, reached []uint32) {
	e.encode(keys, row, 0)
	steps := 0
	for first := 0; first < e.trees.rows && !e.cancelled(&steps); first += TreeLanes {
		var roots [TreeLanes]uint32
		for lane := range roots {
			tree := e.trees.row(min(first+lane, e.trees.rows-1))
			roots[lane], steps = tree[TreeRoot], steps+1+int(tree[TreeDepth])
		}
		descend(e.nodes, &roots, int(e.trees.row(first)[TreeSteps]), keys, 0, reached)
		e.tally(reached[:min(TreeLanes, e.trees.rows-first)], row, 0)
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
	clear(keys[:TreeLanes])
	if e.x.elem == f32Elem {
		encodeKeys(keys[TreeLanes:], e.columns, cellsIn[uint32](e.x)[row*e.x.Cols:], stride, 0xff<<23)
	} else {
		encodeKeys(keys[TreeLanes:], e.columns, cellsIn[uint64](e.x)[row*e.x.Cols:], stride, 0x7ff<<52)
	}
}

func encodeKeys[B FloatBits](keys []uint32, columns []KeyColumn, x []B, stride int, infinity B) {
	step := stride * int(unsafe.Sizeof(infinity))
	for i := range columns {
		lanes, cell := (*[TreeLanes]uint32)(keys[i*TreeLanes:]), unsafe.Pointer(&x[columns[i].Feature])
		_ = x[int(columns[i].Feature)+(TreeLanes-1)*stride] // one check of bounds for the other lanes
		shift, missing := columns[i].Shift&(8*uint32(unsafe.Sizeof(infinity))-32), columns[i].Missing
		key := func(lane int) uint32 {
			bits := *(*B)(unsafe.Add(cell, lane*step))
			key := uint32(KeyOf(bits) >> shift)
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

func addVotes(scores []float64, stride int, votes []Vote, reached []uint32) {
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
func descend(table []uint64, roots *[TreeLanes]uint32, steps int, groups []uint32, stride int, reached []uint32) {
	nodes := unsafe.Pointer(&table[0])
	word := func(node, field uintptr) uint64 { return *(*uint64)(unsafe.Add(nodes, 8*(node+field))) }
	for group := range len(reached) / TreeLanes {
		keys := unsafe.Pointer(&groups[group*stride])
		test := func(node, lane uintptr) uint64 {
			key := *(*uint32)(unsafe.Add(keys, 4*(uintptr(word(node, NodeColumn))+lane)))
			return word(node, NodeTest) + uint64(key)
		}
		a, b, c, d := uintptr(roots[0]), uintptr(roots[1]), uintptr(roots[2]), uintptr(roots[3])
		e, f, g, h := uintptr(roots[4]), uintptr(roots[5]), uintptr(roots[6]), uintptr(roots[7])
		for left := steps; left > 0 ||
			word(a, NodeColumn)|word(b, NodeColumn)|word(c, NodeColumn)|word(d, NodeColumn)|
				word(e, NodeColumn)|word(f, NodeColumn)|word(g, NodeColumn)|word(h, NodeColumn) != 0; left-- {
			a, b, c, d = uintptr(test(a, 0)>>32), uintptr(test(b, 1)>>32), uintptr(test(c, 2)>>32), uintptr(test(d, 3)>>32)
			e, f, g, h = uintptr(test(e, 4)>>32), uintptr(test(f, 5)>>32), uintptr(test(g, 6)>>32), uintptr(test(h, 7)>>32)
		}
		out := (*[TreeLanes]uint32)(reached[group*TreeLanes:])
		out[0], out[1], out[2], out[3] = uint32(word(a, NodeTest)), uint32(word(b, NodeTest)), uint32(word(c, NodeTest)), uint32(word(d, NodeTest))
		out[4], out[5], out[6], out[7] = uint32(word(e, NodeTest)), uint32(word(f, NodeTest)), uint32(word(g, NodeTest)), uint32(word(h, NodeTest))
	}
}
