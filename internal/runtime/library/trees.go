package library

import (
	"context"
	"math"
	"runtime"
	"sync"
	"unsafe"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/data/treetable"
)

// Decision trees are walked without a branch on the data, since a processor mispredicts half of those. The compiler
// turns every test into "is this key above that one", for 32-bit keys that are ordered as the features are. A step is
// then one addition, which carries into the index of the first child. Several walks are interleaved, to hide the
// latency of their loads: several rows through one tree, or one row through many trees.
//
// The tables come from the compiler or have passed [AreSoundTrees], and the nodes and keys are read without checks of bounds.

// ensemble is the operands of [WalkTrees], and the memory that it keeps from call to call.
type ensemble struct {
	treeOperands
	blockRows int
	memory    []uint32 // a block for each thread
}

type treeOperands struct {
	x       *Operand
	nodes   []uint64
	trees   dense[uint32]
	columns []treetable.KeyColumn
	votes   []treetable.Vote
	least   bool
	scores  dense[float64]
	ctx     context.Context // may be nil
}

var idleEnsembles = sync.Pool{New: func() any { return new(ensemble) }}

func (e *ensemble) release() {
	e.treeOperands = treeOperands{}
	idleEnsembles.Put(e)
}

// WalkTrees maps (X, nodes, trees, key columns, votes, targets, least) to a row of scores for each row of X. A score is
// the sum of its votes, in the order of the trees. With least it is their minimum, which leaves out NaN, and is NaN for
// no votes.
func WalkTrees(c *Call) {
	e := idleEnsembles.Get().(*ensemble)
	defer e.release()
	e.x, e.nodes, e.trees = &c.args[0], argument[uint64](c, 1).cells, argument[uint32](c, 2)
	e.columns, e.votes, e.least = recordsIn[treetable.KeyColumn](&c.args[3]), recordsIn[treetable.Vote](&c.args[4]), c.flag(6)
	e.scores, e.ctx = result[float64](c, 0, e.x.Rows, c.integer(5)), c.work.Context
	if e.x.Rows <= minBlockRows {
		e.prepareBlocks(c, e.x.Rows, 1)
		e.run(0, 0, 1)
	} else {
		e.scoreBlocks(c)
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

func (e *ensemble) scoreBlocks(c *Call) {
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
	cells := int(min(float64(rows)*float64(len(e.columns)+e.trees.rows*min(depth, 16)), chunkCells))
	split := splitWork(c, blocks, cells)
	e.prepareBlocks(c, rows, split.threads)
	split.run(c, e)
}

func (e *ensemble) prepareBlocks(c *Call, rows, threads int) {
	e.blockRows = rows
	c.reserve(4 * float64(e.blockSize()) * float64(threads))
	if cells := e.blockSize() * threads; len(e.memory) < cells {
		e.memory = make([]uint32, cells)
	}
}

// run scores a range of blocks.
func (e *ensemble) run(thread, from, to int) {
	memory := e.memory[thread*e.blockSize():][:e.blockSize()]
	for first := from * e.blockRows; first < min(to*e.blockRows, e.x.Rows); first += e.blockRows {
		e.scoreBlock(first, min(e.blockRows, e.x.Rows-first), memory)
	}
}

// groupSize returns the number of keys for treetable.Lanes rows.
func (e *ensemble) groupSize() int { return treetable.Lanes * (1 + len(e.columns)) }

// blockSize returns the number of a block's keys, and of the leaves that its rows reach.
func (e *ensemble) blockSize() int {
	return max(e.blockRows/treetable.Lanes, 1) * (e.groupSize() + treetable.Lanes)
}

// scoreBlock scores so many rows. It gives up if the call is cancelled.
func (e *ensemble) scoreBlock(first, rows int, memory []uint32) {
	grouped := rows / treetable.Lanes * treetable.Lanes
	reached, keys := memory[:grouped], memory[grouped:]
	fillCells(e.scores.cells[first*e.scores.cols:][:rows*e.scores.cols], scalar.Choose(e.least, math.NaN(), 0))
	if grouped > 0 {
		e.scoreRows(first, keys, reached)
	}
	for row := first + grouped; row < first+rows; row++ {
		e.scoreRow(row, keys)
	}
}

// scoreRows walks with a row in each lane. There are as many rows as reached has cells.
func (e *ensemble) scoreRows(first int, keys, reached []uint32) {
	for i := 0; i < len(reached); i += treetable.Lanes {
		e.encode(keys[i/treetable.Lanes*e.groupSize():], first+i)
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

// cancelled polls if enough steps have been taken since it last did.
func (e *ensemble) cancelled(steps *int) bool {
	if *steps < stepsBetweenPolls {
		return false
	}
	*steps = 0
	return e.ctx != nil && e.ctx.Err() != nil
}

// The bits of infinity.
const f32Infinity, f64Infinity = 0xff << 23, 0x7ff << 52

// keyIn returns the key of a feature in a column.
func keyIn[B treetable.FloatBits](bits, infinity B, shift, missing uint32) uint32 {
	key := uint32(treetable.KeyOf(bits) >> (shift & (8*uint32(unsafe.Sizeof(bits)) - 32)))
	if bits<<1 > infinity<<1 {
		key = missing
	}
	return key
}

// encode makes a group of keys, from a row and the ones that follow it.
func (e *ensemble) encode(keys []uint32, row int) {
	clear(keys[:treetable.Lanes])
	if e.x.elem == f32Elem {
		encodeKeys(keys[treetable.Lanes:], e.columns, cellsIn[uint32](e.x)[row*e.x.Cols:], e.x.Cols, f32Infinity)
	} else {
		encodeKeys(keys[treetable.Lanes:], e.columns, cellsIn[uint64](e.x)[row*e.x.Cols:], e.x.Cols, f64Infinity)
	}
}

func encodeKeys[B treetable.FloatBits](keys []uint32, columns []treetable.KeyColumn, x []B, stride int, infinity B) {
	step := stride * int(unsafe.Sizeof(infinity))
	for i := range columns {
		lanes, cell := (*[treetable.Lanes]uint32)(keys[i*treetable.Lanes:]), unsafe.Pointer(&x[columns[i].Feature])
		_ = x[int(columns[i].Feature)+(treetable.Lanes-1)*stride] // one check of bounds for the other lanes
		shift, missing := columns[i].Shift, columns[i].Missing
		key := func(lane int) uint32 { return keyIn(*(*B)(unsafe.Add(cell, lane*step)), infinity, shift, missing) }
		lanes[0], lanes[1], lanes[2], lanes[3] = key(0), key(1), key(2), key(3)
		lanes[4], lanes[5], lanes[6], lanes[7] = key(4), key(5), key(6), key(7)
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
// leaves. It is spelled out so that each walk has a register; with one root for all, some would be spilled.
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
