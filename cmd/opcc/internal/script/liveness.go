package script

import (
	"math/big"
	"slices"

	"github.com/opcc/opcc/internal/front/syntax"
)

// A set of live variables is a big.Int with a bit for each slot.

// markUses marks the last use of each variable, given those that are live afterwards. It returns those live before.
func (b *block) markUses(after *big.Int) *big.Int {
	live := new(big.Int).Set(after)
	for _, s := range slices.Backward(b.stmts) {
		s.markUses(live)
	}
	return live
}

// markUses changes live from what follows the statement to what precedes it.
func (s *stmt) markUses(live *big.Int) {
	switch s.Stmt.(type) {
	case *syntax.If:
		then, other := s.body.markUses(live), s.other.markUses(live)
		live.Or(then, other)
		s.body.dead, s.other.dead = difference(live, then), difference(live, other)
	case *syntax.While, *syntax.For:
		s.markLoop(live)
	default:
		markTargets(s.targets, live)
	}
	markOperands(s.operands, live)
}

// markLoop leaves in live what is needed where the loop decides whether to go on. That is what the way out needs, and
// what an iteration reads before it assigns it, which does not depend on what follows and so is found once.
func (s *stmt) markLoop(live *big.Int) {
	iteration := func(next *big.Int) *big.Int {
		next = new(big.Int).Set(next)
		if _, isWhile := s.Stmt.(*syntax.While); isWhile {
			markOperands(s.operands, next)
		}
		first := s.body.markUses(next)
		markTargets(s.targets, first)
		return first
	}
	if s.exposed == nil {
		s.exposed = iteration(new(big.Int))
	}
	out := new(big.Int).Set(live)
	first := iteration(live.Or(live, s.exposed))
	s.body.dead = slices.DeleteFunc(difference(live, first), func(slot int) bool { return len(s.targets) > 0 && slot == s.targets[0].slot })
	s.other.dead = difference(live, out)
}

// markTargets marks as last a variable that is assigned but never read. An index reads its variable, after all else.
func markTargets(targets []*expr, live *big.Int) {
	for _, target := range slices.Backward(targets) {
		switch {
		case target.slot >= 0:
			target.last = live.Bit(target.slot) == 0
			live.SetBit(live, target.slot, 0)
		case len(target.operands) > 0:
			markOperands(target.operands[:1], live)
			markOperands(target.operands[1:], live)
		}
	}
}

func markOperands(operands []*expr, live *big.Int) {
	for _, x := range slices.Backward(operands) {
		if x.slot >= 0 {
			x.last = live.Bit(x.slot) == 0
			live.SetBit(live, x.slot, 1)
		}
		markOperands(x.operands, live)
	}
}

// difference lists the slots that are in a but not in b.
func difference(a, b *big.Int) (slots []int) {
	only := new(big.Int).AndNot(a, b)
	for slot := int(only.TrailingZeroBits()); slot < only.BitLen(); slot++ {
		if only.Bit(slot) == 1 {
			slots = append(slots, slot)
		}
	}
	return slots
}
