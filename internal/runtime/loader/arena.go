package loader

import (
	"github.com/opcc/opcc/internal/runtime/loader/execmem"
	"github.com/opcc/opcc/internal/runtime/loader/symtab"
)

// An arena is one reservation of addresses. Each program has whole pages of it, so that making one writable
// never makes another non-executable.
type arena struct {
	code      execmem.Code
	module    *symtab.Module // nil if the runtime does not know the arena
	allocated []bool         // for each page
	inUse     int            // pages
	next      int            // the page at which the search starts, so that an address is reused as late as can be
	exhausted bool           // the module has run out of room, so the arena takes no more programs
	idle      bool           // it was exhausted and empty when the pool last grew
}

// allocate returns the first page of size bytes for a program, if the arena has room and is registered with the
// runtime exactly when the program is.
func (a *arena) allocate(size int, tables *symtab.Program) (first int, ok bool) {
	if a.exhausted || (a.module == nil) != (tables == nil) {
		return 0, false
	}
	if tables != nil && !a.module.HasRoom(tables) {
		a.exhausted = a.module.MostlyUsed()
		return 0, false
	}
	count := size / execmem.PageSize
	if count > len(a.allocated)-a.inUse {
		return 0, false
	}
	if first, ok = a.findRun(a.next, count); !ok {
		first, ok = a.findRun(0, count)
	}
	if !ok {
		return 0, false
	}
	a.mark(first, count, true)
	a.next = first + count
	if tables != nil {
		a.module.Add(tables, first*execmem.PageSize, size)
	}
	return first, true
}

// findRun returns the first run of count free pages that starts at from or later.
func (a *arena) findRun(from, count int) (first int, ok bool) {
	first = from
	for page := from; page < len(a.allocated); page++ {
		if a.allocated[page] {
			first = page + 1
		} else if page+1-first == count {
			return first, true
		}
	}
	return 0, false
}

func (a *arena) mark(first, count int, taken bool) {
	for page := range count {
		a.allocated[first+page] = taken
	}
	if taken {
		a.inUse += count
	} else {
		a.inUse -= count
	}
}
