package symtab

import "github.com/opcc/opcc/internal/runtime/loader/execmem"

// An extent is the records of one program.
type extent struct {
	first, last int // the pages of records that it touches
	codePages   int // how many pages of code it still describes
}

// claim takes the next size bytes of records.
func (m *Module) claim(size int) *extent {
	e := &extent{first: m.used / execmem.PageSize, last: (m.used + size - 1) / execmem.PageSize}
	m.used += size
	for page := e.first; page <= e.last; page++ {
		m.users[page]++
	}
	return e
}

// setOwner hands a page of code to the newest extent, and frees the records that then describe nothing.
// The page that is being filled holds the newest extent, so a discarded page is never written again.
func (m *Module) setOwner(codePage int, e *extent) {
	old := m.owners[codePage]
	m.owners[codePage] = e
	e.codePages++
	if old == nil {
		return
	}
	if old.codePages--; old.codePages > 0 {
		return
	}
	for page := old.first; page <= old.last; page++ {
		if m.users[page]--; m.users[page] == 0 {
			m.records[page*execmem.PageSize:][:execmem.PageSize].Discard()
		}
	}
}
