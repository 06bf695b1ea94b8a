package schedule

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
)

// slotAllocator tracks which matrices are in which slots, at the point that scheduling has reached.
type slotAllocator struct {
	slots []host.Slot  // by node ID; NoSlot unless the node is live in one
	users []int        // by slot, how many live nodes have their cells there
	types []graph.Type // by slot, what it was last taken for
}

func newSlotAllocator(nodes int) slotAllocator {
	return slotAllocator{slots: slices.Repeat([]host.Slot{host.NoSlot}, nodes)}
}

// freeSlot returns a slot that nothing holds: if possible one that has had a matrix of type t, and so need not grow.
func (m *slotAllocator) freeSlot(t graph.Type) host.Slot {
	best := -1
	for slot, users := range m.users {
		if users == 0 && (best < 0 || m.types[best] != t && m.types[slot] == t) {
			best = slot
		}
	}
	if best < 0 {
		best = len(m.users)
		m.users, m.types = append(m.users, 0), append(m.types, t)
	}
	m.types[best] = t
	return host.Slot(best)
}

// hold records that a node has its cells in a slot.
func (m *slotAllocator) hold(n *graph.Node, slot host.Slot) {
	m.slots[n.ID] = slot
	m.addUsers(slot, +1)
}

// release records that the nodes are dead. Releasing one twice is harmless.
func (m *slotAllocator) release(nodes []*graph.Node) {
	for _, n := range nodes {
		m.addUsers(m.slots[n.ID], -1)
		m.slots[n.ID] = host.NoSlot
	}
}

func (m *slotAllocator) addUsers(slot host.Slot, change int) {
	if slot != host.NoSlot {
		m.users[slot] += change
	}
}

// heldOnlyBy reports whether n is in a slot that nothing holds but the given nodes, which are distinct.
func (m *slotAllocator) heldOnlyBy(nodes []*graph.Node, n *graph.Node) bool {
	slot, users := m.slots[n.ID], 0
	for _, other := range nodes {
		if m.slots[other.ID] == slot {
			users++
		}
	}
	return slot != host.NoSlot && users == m.users[slot]
}
