package lower

import (
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// An ordinary store first reads its line into the cache. For a result that the cache cannot hold, that is wasted.

// mayStoreNonTemporal reports whether the sweep's speed can be that of writing its results to main memory.
func (s *sweep) mayStoreNonTemporal() bool {
	if cells, known := s.evaluate(s.group.Launch.Extent).Known(); known && cells < rt.UncachedBytes/s.size {
		return false
	}
	if !s.Target().NonTemporalStores || !s.group.Flat || len(s.stage.Stores) == 0 || s.stage.Cost() > longCost {
		return false
	}
	for _, n := range s.stage.Stores {
		if s.cursorOf[cursorKey{node: n}].cellBytes != s.size {
			return false
		}
	}
	return true
}

// storesNonTemporal tests whether the results are large, aligned, and distinct from the inputs. The lines of a result
// that aliases an input are in cache anyway.
func (s *sweep) storesNonTemporal() vir.Condition {
	violations := s.IntVar(vir.N(1))
	s.IfUnlikely(s.evaluate(s.group.Launch.Extent).Is(vir.GreaterEqual, vir.N(rt.UncachedBytes/s.size)), func() {
		s.SetInt(violations, vir.N(0))
		for _, o := range s.group.Operands {
			if result := s.cursorOf[cursorKey{node: s.group.Local(o.Node)}]; o.Role == fused.MatrixOut {
				s.Advance(violations, s.IntAnd(result.address, vir.N(s.VectorBytes()-1)))
				for _, in := range o.MayAlias {
					s.If(result.address.Is(vir.Equal, s.cursorOf[cursorKey{node: s.group.Local(in)}].address), func() { s.Advance(violations, vir.N(1)) })
				}
			}
		}
	})
	return violations.Is(vir.Equal, vir.N(0))
}
