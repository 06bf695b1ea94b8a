package symtab

import "sync"

// list is our stretch of the runtime's list of modules. Its two ends are empty and permanent, so modules
// come and go between them without touching a link that a plugin or another JIT may be changing.
// The runtime walks the list with no lock, in signal handlers too.
var list struct {
	sync.Mutex
	head, tail moduledata
}

func link(m *moduledata) {
	list.Lock()
	defer list.Unlock()
	if list.head.next.Load() == nil {
		list.head.bad, list.tail.bad = true, true
		list.head.next.Store(&list.tail)
		swapLastModule(&list.tail).next.Store(&list.head)
	}
	m.next.Store(list.head.next.Load())
	list.head.next.Store(m)
}

// unlink leaves m's own link, for a walk that has reached it.
func unlink(m *moduledata) {
	list.Lock()
	defer list.Unlock()
	before := &list.head
	for before.next.Load() != m {
		before = before.next.Load()
	}
	before.next.Store(m.next.Load())
}
