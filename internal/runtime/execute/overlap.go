package execute

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/rt"
)

func (m *Machine) checkOverlap(s *host.CheckOverlap) error {
	switch result, other := m.reg(s.Result).cells, m.reg(s.Other).cells; {
	case !rt.Overlap(result, other):
	case !s.MayAlias || !rt.Same(result, other):
		return m.f.invalid("%w", rt.OverlapError(s.Result.Name, s.Other.Name))
	case s.Slot != host.NoSlot:
		return m.cloneArgument(s.Other, s.Slot)
	}
	return nil
}

func (m *Machine) cloneArgument(param *host.Var, slot host.Slot) error {
	m.bound = false
	return errorAt(nil, m.clone(param, slot, m.reg(param).cells))
}

func (m *Machine) checkAllOverlaps(s *host.CheckAllOverlaps) error {
	m.spans = m.spans[:0]
	add := func(vars []*host.Var, access rt.Access) {
		for _, v := range vars {
			m.spans = append(m.spans, rt.SpanOf(v.Name, access, m.reg(v).cells))
		}
	}
	add(s.Params, rt.MayAlias)
	add(s.Patterns, rt.NoAlias)
	add(s.Results, rt.Written)
	if err := rt.CheckOverlaps(m.spans); err != nil {
		return m.f.invalid("%w", err)
	}
	for i, param := range s.Params {
		if m.spans[i].Aliased {
			if err := m.cloneArgument(param, s.Slots[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkDeliveredOverlaps fails if the memory that an open result is about to get overlaps another result.
func (m *Machine) checkDeliveredOverlaps() error {
	m.spans = m.spans[:0]
	for i := range m.f.Results {
		if p := &m.f.Results[i]; p.IsBuffer() {
			m.spans = append(m.spans, rt.SpanOf(p.Name, rt.NoAlias, m.reg(p.Var).cells))
		} else if p.Matrix && !p.IsSparse() {
			m.spans = append(m.spans, rt.SpanOf(p.Name, rt.Written, m.delivered[i]))
		}
	}
	if err := rt.CheckOverlaps(m.spans); err != nil {
		return m.f.invalid("%w", err)
	}
	return nil
}

// interval is a range of addresses.
type interval struct{ start, end uint64 }

// indexCallerMemory sorts the memory that the caller has passed in by its start. Each end is raised to the greatest so
// far, so one binary search can test for overlap.
func (m *Machine) indexCallerMemory() {
	m.callerMemory = m.callerMemory[:0]
	add := func(memory []byte) {
		if start := rt.Address(memory); len(memory) > 0 {
			m.callerMemory = append(m.callerMemory, interval{start, start + uint64(len(memory))})
		}
	}
	for _, operands := range [...][]operand{m.args, m.buffers} {
		for i := range operands {
			add(operands[i].cells)
			add(bytesOf(operands[i].offsets))
			add(bytesOf(operands[i].indices))
		}
	}
	slices.SortFunc(m.callerMemory, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(m.callerMemory); i++ {
		m.callerMemory[i].end = max(m.callerMemory[i].end, m.callerMemory[i-1].end)
	}
	m.callerIndexed = true
}

// isPassedIn reports whether the caller has passed some of a slot's memory back, as an argument or a buffer.
func (m *Machine) isPassedIn(slot int) bool {
	memory := m.work.Memory(slot)
	if len(memory) == 0 {
		return false
	}
	if !m.callerIndexed {
		m.indexCallerMemory()
	}
	start := rt.Address(memory)
	before, _ := slices.BinarySearchFunc(m.callerMemory, start+uint64(len(memory)), func(a interval, end uint64) int { return cmp.Compare(a.start, end) })
	return before > 0 && m.callerMemory[before-1].end > start
}
