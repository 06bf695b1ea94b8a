// Package execmem gets memory for machine code from the operating system, and calls into it.
// No thread can ever both write and execute a page.
package execmem

import (
	"errors"
	"fmt"
	"os"
	"unsafe"
)

// ErrUnavailable means that this process cannot run generated code: the platform has no back end,
// or its policy refuses executable memory.
var ErrUnavailable = errors.New("executable memory is unavailable")

// PageSize is the unit in which memory is written and released.
var PageSize = os.Getpagesize()

// Code is a run of whole pages that is reserved for machine code. A page-aligned slice of it is Code too.
type Code []byte

// Reserve returns address space, which takes no memory until it is written. It is never unmapped.
func Reserve(size int) (Code, error) {
	code, err := reserve(size)
	return code, wrapError("reserving memory for code", err)
}

// Address returns the address of the first byte.
func (c Code) Address() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(c))) }

// Write lets fill write the pages, whose content is arbitrary, and then makes them executable on every core.
// None of them may be running.
func (c Code) Write(fill func([]byte)) error {
	return wrapError("making code executable", c.write(fill))
}

// Release gives the pages' memory back. They can be written again.
func (c Code) Release() error { return wrapError("releasing code", c.release()) }

// Abandon frees all the resources of a whole reservation except its address range, which is never used again.
func (c Code) Abandon() error { return wrapError("abandoning code", c.abandon()) }

// Data is a run of whole pages outside Go's heap that can always be read and written.
// A page-aligned slice of it is Data too.
type Data []byte

// Allocate returns zeroed pages, each of which takes no memory until it is written. They are never unmapped.
func Allocate(size int) (Data, error) {
	data, err := allocate(size)
	return data, wrapError("allocating memory for tables", err)
}

// Discard gives the pages' memory back. Until it is written again, each reads as it did or as zeros.
func (d Data) Discard() {
	_ = d.discard() // only advice: if the system declines, the pages stay as they are
}

func wrapError(action string, err error) error {
	switch {
	case err == nil:
		return nil
	case deniedByPolicy(err):
		return fmt.Errorf("%w: %s: %w", ErrUnavailable, action, err)
	}
	return fmt.Errorf("%s: %w", action, err)
}
