package library

import (
	"math"
	"math/bits"

	"github.com/opcc/opcc/internal/runtime/rt"
)

// entry is an index and the key that it sorts by.
type entry struct {
	key   uint64
	index int
}

// sortKey orders as numbers do, with the zeros equal and NaN last.
func sortKey[T number](x T) uint64 {
	switch {
	case !isFloat[T]() && T(0)-1 < 0:
		return uint64(x) ^ 1<<63
	case !isFloat[T]():
		return uint64(x)
	case math.IsNaN(float64(x)):
		return math.MaxUint64
	}
	word := math.Float64bits(float64(x) + 0)
	return word ^ (uint64(int64(word)>>63) | 1<<63) // a negative number has all its bits flipped
}

// shortList is the length up to which insertion sort is faster than a radix pass.
const shortList = 32

// sorter is a stable MSD radix sort. It takes its memory when a list first needs it.
type sorter struct {
	spare   []entry
	buckets []int // a stack, with a run of them for each digit in progress
}

// digitBits is the width of a digit that leaves a few entries in each bucket, with no more buckets than the cache holds.
func digitBits(length int) int { return min(bits.Len(uint(length))-1, 11) }

func (s *sorter) sortList(c *Call, list []entry) {
	c.advance(len(list))
	if len(list) <= shortList {
		insertionSort(list)
		return
	}
	if len(s.spare) < len(list) {
		width := digitBits(cap(list))
		s.spare, s.buckets = scratch[entry](c, cap(list), 1), scratch[int](c, 64/width+2, 1<<width)
	}
	s.distribute(c, list, s.buckets)
}

// distribute splits the range of the keys evenly among buckets, and sorts each bucket.
func (s *sorter) distribute(c *Call, list []entry, buckets []int) {
	least, most := list[0].key, list[0].key
	for _, e := range list {
		least, most = min(least, e.key), max(most, e.key)
	}
	if c.advance(len(list)); least == most {
		return
	}
	shift := uint(max(bits.Len64(most-least)-digitBits(len(list)), 0)) & 63
	next := buckets[:(most-least)>>shift+1]
	clear(next)
	for _, e := range list {
		next[(e.key-least)>>shift]++
	}
	start := 0
	for bucket, count := range next {
		next[bucket], start = start, start+count
	}
	for _, e := range list {
		at := &next[(e.key-least)>>shift]
		s.spare[*at] = e
		*at++
	}
	rt.Copy(list, s.spare[:len(list)])
	start = 0
	for _, end := range next {
		if end-start > shortList {
			s.distribute(c, list[start:end], buckets[len(next):])
		} else {
			insertionSort(list[start:end])
		}
		start = end
	}
}

func insertionSort(list []entry) {
	for i, e := range list {
		for ; i > 0 && list[i-1].key > e.key; i-- {
			list[i] = list[i-1]
		}
		list[i] = e
	}
}
