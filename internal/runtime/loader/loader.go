// Package loader makes assembled kernels callable, and tells the Go runtime, perf and gdb about them.
// It is safe for concurrent use.
package loader

import (
	"cmp"
	"errors"
	"runtime"
	"strings"
	"sync"
	"unicode"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/runtime/loader/execmem"
	"github.com/opcc/opcc/internal/runtime/loader/gdbjit"
	"github.com/opcc/opcc/internal/runtime/loader/symtab"
	"github.com/opcc/opcc/status"
)

// ErrUnavailable is what an error of [Load] wraps when this process cannot run the kernels at all: they are
// for another architecture, or the system refuses executable memory. The caller should take a portable path.
var ErrUnavailable = execmem.ErrUnavailable

// errOptedOut is the reason for [Options.Unregistered].
var errOptedOut = errors.New("registration with the Go runtime is turned off")

// maxProgramSize bounds a program's code, and its tables, well within the runtime's 32-bit offsets.
const maxProgramSize = 1 << 29

// Options say who is told about a program.
type Options struct {
	Unregistered bool // do not tell the Go runtime: profiles then show _ExternalCode, and a fault is fatal
	PerfMap      bool // on Linux, append the kernels to /tmp/perf-PID.map
	GDB          bool // on Linux, give gdb the kernels' names, lines and call frame information
}

// Entry is the address of a loaded kernel. It is valid until its program is closed.
type Entry uintptr

// Call runs the kernel. Its own stack check is where the goroutine can be preempted between kernels,
// and leaves the kernel the margin that a NOSPLIT function may use. That check may move the stack,
// so an address that block holds as an integer must not be of a variable on the stack.
//
//go:noinline
func (e Entry) Call(block *uint64) { execmem.Call(block, uintptr(e)) }

// Program is a set of loaded kernels. It stays loaded until it is closed, even if it is dropped.
type Program struct {
	pages        pages
	offsets      []int // of each kernel in pages
	unregistered error
	debugInfo    *gdbjit.Entry
	closing      sync.Once
}

// Load makes the kernels callable. It keeps no reference to them.
func Load(symbols []object.Symbol, options Options) (*Program, error) {
	return load(&shared, symbols, options)
}

func load(from *pool, symbols []object.Symbol, options Options) (*Program, error) {
	offsets, size, err := layOut(symbols)
	if err != nil {
		return nil, err
	}
	p := &Program{offsets: offsets, unregistered: errOptedOut}
	if !options.Unregistered {
		p.unregistered = symtab.Check()
	}
	if len(symbols) == 0 {
		return p, nil
	}
	symbols = sanitize(symbols)
	var tables *symtab.Program
	if p.unregistered == nil {
		tables = symtab.Encode(symbols, offsets)
	}
	if size > maxProgramSize || tables != nil && tables.Size() > maxProgramSize {
		return nil, status.Errorf(status.OutOfMemory, "the program's code is larger than %d MiB", maxProgramSize>>20)
	}
	if p.pages, err = from.allocate(size, tables); err != nil {
		return nil, memoryError(err)
	}
	if err := p.install(symbols, options); err != nil {
		_ = p.Close() // the first error is the one that explains
		return nil, err
	}
	return p, nil
}

// layOut checks the kernels, and places their images one after another.
func layOut(symbols []object.Symbol) (offsets []int, size int, err error) {
	offsets = make([]int, len(symbols))
	for i, s := range symbols {
		if err := s.Kernel.Validate(); err != nil {
			return nil, 0, status.Errorf(status.InvalidArguments, "kernel %s: %w", s.Name, err)
		}
		if arch := s.Kernel.Arch(); string(arch) != runtime.GOARCH {
			return nil, 0, status.Errorf(status.Unimplemented, "%w for %s code on %s", ErrUnavailable, arch, runtime.GOARCH)
		}
		offsets[i] = symtab.RoundUp(size, symtab.Granule)
		size = offsets[i] + max(s.Kernel.Size(), symtab.Span(s.Kernel))
	}
	return offsets, size, nil
}

func (p *Program) install(symbols []object.Symbol, options Options) error {
	code := p.pages.code
	err := code.Write(func(memory []byte) {
		clear(memory)
		for i, s := range symbols {
			s.Kernel.CopyTo(memory[p.offsets[i]:])
		}
	})
	if err != nil {
		return memoryError(err)
	}
	if options.GDB {
		p.debugInfo = gdbjit.Register(symbols, code.Address(), p.offsets)
	}
	if options.PerfMap {
		if err := appendPerfMap(symbols, code.Address(), p.offsets); err != nil {
			return status.Errorf(status.RuntimeError, "writing the perf map: %w", err)
		}
	}
	return nil
}

// Entry returns the entry of the i-th kernel that was given to [Load].
func (p *Program) Entry(i int) Entry { return Entry(p.pages.code.Address() + uintptr(p.offsets[i])) }

// Unregistered returns nil if the Go runtime knows the kernels, and otherwise the reason why it does not.
func (p *Program) Unregistered() error { return p.unregistered }

// Close gives the program's memory back; a second call does nothing. The caller sees to it that no kernel is
// running or will be called. Profiles can still name the kernels until other code takes their addresses.
func (p *Program) Close() (err error) {
	p.closing.Do(func() {
		if p.debugInfo != nil {
			p.debugInfo.Unregister()
			p.debugInfo = nil
		}
		if p.pages.code != nil {
			err = memoryError(p.pages.release())
		}
	})
	return err
}

func memoryError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrUnavailable):
		return status.Errorf(status.Unimplemented, "%w", err)
	}
	return status.Errorf(status.OutOfMemory, "%w", err)
}

// sanitize returns the symbols with names that are safe to publish. Control characters would end a string or a line of
// the perf map, and the runtime takes a bracket for the start of type arguments, whose end it assumes.
func sanitize(symbols []object.Symbol) []object.Symbol {
	clean := make([]object.Symbol, len(symbols))
	for i, s := range symbols {
		clean[i] = object.Symbol{Name: replace(s.Name, "[]"), File: replace(s.File, ""), Kernel: s.Kernel}
	}
	return clean
}

// replace puts an underscore for each control character and each of the unwanted ones, and for an empty name.
func replace(name, unwanted string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(unwanted, r) {
			return '_'
		}
		return r
	}, cmp.Or(name, "_"))
}
