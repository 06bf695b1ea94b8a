// Package treetable defines the tables that describe a forest of decision trees. The compiler lays them out, and the library
// walks them.
package treetable

import "unsafe"

// Lanes is the number of rows whose walks are interleaved. A column of keys has a key for each.
const Lanes = 8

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
	Root  = iota
	Steps // that most walks take, before which it is no use asking whether they have ended
	Depth
	Columns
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
