package symtab

// link puts a module into the runtime's list, unless it is there. The runtime walks that list with no lock, in signal
// handlers too. We never remove a module: the methods of a [runtime.Func] that somebody still holds search for its record.
//
// A module goes right after the one that holds this package, never after a plugin's, because plugin.Open takes the last
// module for the plugin that it has just loaded and ends the process if that is one of ours.
//
// The dynamic loader appends a plugin with plain stores, under a lock that we cannot take. If it does so at the very
// moment when our first module becomes the last, it drops that one from the list. That is harmless to the plugin, and the
// next call of link puts the module back.
func link(m *moduledata) {
	_, own := findfunc(ownPC())
	for !own.reaches(m) {
		next := own.next.Load()
		m.next.Store(next)
		if own.next.CompareAndSwap(next, m) && next == nil {
			replaceLastModule(own, m)
		}
	}
}

func (md *moduledata) reaches(m *moduledata) bool {
	for md != nil && md != m {
		md = md.next.Load()
	}
	return md != nil
}
