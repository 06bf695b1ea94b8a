package forest

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/treetable"
)

// Every test is laid out as a search among its cuts: the keys just after which its outcome changes.

func (l *layout) split(s *Split, yes, no subtree) subtree {
	var cuts []uint64
	low, high := no, yes // the outcomes below the first cut, and just above it
	switch t := s.Threshold; {
	case s.Test == Member:
		cuts = l.cutsAround(s.Members)
	case s.Test == NotEqual:
		cuts, low, high = l.cutsAround([]float64{t}), yes, no
	case math.IsNaN(t):
	case s.Test == AtMost:
		cuts, low, high = []uint64{l.keyAtMost(t)}, yes, no
	case s.Test == Less:
		cuts, low, high = []uint64{l.keyBelow(t)}, yes, no
	case s.Test == AtLeast:
		cuts = []uint64{l.keyBelow(t)}
	case s.Test == Greater:
		cuts = []uint64{l.keyAtMost(t)}
	}
	// NaN gets the least key or the greatest, whichever has its outcome.
	column, missing := treetable.KeyColumn{Feature: uint64(s.Feature)}, no
	if s.MissingIsTrue || s.Test == NotEqual {
		missing = yes
	}
	if missing != low {
		if column.Missing = math.MaxUint32; len(cuts)%2 == 0 {
			cuts = append(cuts, l.keyAtMost(math.Inf(1)))
		}
	}
	return l.search(column, cuts, low, high)
}

// search lays out a binary search of the intervals between some cuts, which lead to even and odd in turn.
func (l *layout) search(column treetable.KeyColumn, cuts []uint64, even, odd subtree) subtree {
	if len(cuts) == 0 {
		return even
	}
	middle := len(cuts) / 2
	first := l.search(column, cuts[:middle], even, odd)
	if middle%2 == 0 {
		even, odd = odd, even
	}
	return l.compare(column, cuts[middle], first, l.search(column, cuts[middle+1:], even, odd))
}

// cutsAround returns, in order, the key just below each member and its own.
func (l *layout) cutsAround(members []float64) (cuts []uint64) {
	slices.Sort(members)
	for _, m := range slices.Compact(members) {
		if !math.IsNaN(m) {
			cuts = append(cuts, l.keyBelow(m), l.keyAtMost(m))
		}
	}
	return cuts
}

// keyAtMost returns the greatest key of a feature that is at most t, which need not be a value of the features' type.
func (l *layout) keyAtMost(t float64) uint64 {
	if t == 0 {
		t = 0 // not -0
	}
	if l.wide {
		return treetable.KeyOf(math.Float64bits(t))
	}
	key := treetable.KeyOf(math.Float32bits(float32(t)))
	if float64(float32(t)) > t {
		key--
	}
	return uint64(key)
}

// keyBelow returns the greatest key below those of the features that are at least t. Negating a float complements its
// key. Only the lower half counts unless the keys are wide.
func (l *layout) keyBelow(t float64) uint64 { return ^l.keyAtMost(-t) - 1 }
