package loader

import (
	"github.com/opcc/opcc/jit/internal/execmem"
	"github.com/opcc/opcc/jit/internal/symtab"
)

// An arena is one reservation of addresses. Each program has whole pages of it, so that writing one never
// takes the right to execute from another.
type arena struct {
	code   execmem.Code
	module *symtab.Module // nil if the runtime does not know the arena
	taken  []bool         // for each page
	inUse  int            // pages
	next   int            // the page at which the search starts, so that an address is reused as late as can be
	spent  bool           // the module has run out of room, so the arena takes no more programs
	idle   bool           // it was spent and empty when the pool last grew
}

// take returns the first page of size bytes for a program, if the arena is of its kind and has room.
func (a *arena) take(size int, tables *symtab.Program) (first int, ok bool) {
	if a.spent || (a.module == nil) != (tables == nil) {
		return 0, false
	}
	if tables != nil && !a.module.HasRoom(tables) {
		a.spent = a.module.MostlyUsed()
		return 0, false
	}
	count := size / execmem.PageSize
	if count > len(a.taken)-a.inUse {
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
	for page := from; page < len(a.taken); page++ {
		if a.taken[page] {
			first = page + 1
		} else if page+1-first == count {
			return first, true
		}
	}
	return 0, false
}

func (a *arena) mark(first, count int, taken bool) {
	for page := range count {
		a.taken[first+page] = taken
	}
	if taken {
		a.inUse += count
	} else {
		a.inUse -= count
	}
}
