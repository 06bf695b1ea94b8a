// Package gdbjit tells gdb about generated code, through the JIT interface of its manual: a list of
// object files in memory, and a function on which gdb keeps a breakpoint. gdb finds both by name, so the
// binary must have its symbol table.
package gdbjit

import (
	"sync"

	"github.com/opcc/opcc/internal/ir/object"
)

// Entry is one object file in gdb's list. It has the layout of struct jit_code_entry.
type Entry struct {
	next, prev *Entry
	file       *byte
	size       uint64
}

// descriptor has the layout of struct jit_descriptor. The collector does not scan it.
type descriptor struct {
	_               uint32 // the version, set in assembly because gdb reads it before any code has run
	action          uint32
	relevant, first *Entry
}

// The values of jit_actions_t.
const (
	noAction = iota
	registerAction
	unregisterAction
)

var (
	mu    sync.Mutex
	first *Entry // keeps the list alive
)

// Register announces kernels that lie at ascending offsets from the address start.
func Register(symbols []object.Symbol, start uintptr, offsets []int) *Entry {
	file := objectFile(symbols, uint64(start), offsets)
	mu.Lock()
	defer mu.Unlock()
	e := &Entry{next: first, file: &file[0], size: uint64(len(file))}
	if first != nil {
		first.prev = e
	}
	first = e
	announce(registerAction, e)
	return e
}

// Unregister withdraws the entry. It is called once.
func (e *Entry) Unregister() {
	mu.Lock()
	defer mu.Unlock()
	if e.prev != nil {
		e.prev.next = e.next
	} else {
		first = e.next
	}
	if e.next != nil {
		e.next.prev = e.prev
	}
	announce(unregisterAction, e)
}

func announce(action uint32, e *Entry) {
	d := sharedDescriptor()
	d.action, d.relevant, d.first = action, e, first
	notify()
	d.action, d.relevant = noAction, nil
}
