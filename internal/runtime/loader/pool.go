package loader

import (
	"slices"
	"sync"

	"github.com/opcc/opcc/internal/runtime/loader/execmem"
	"github.com/opcc/opcc/internal/runtime/loader/symtab"
)

// shared is the process's pool. Its sizes are of address space: only what is in use takes memory.
var shared = pool{codeSize: 16 << 20, recordSize: 32 << 20}

// A pool hands out pages for code from a few large arenas, because the runtime searches its modules linearly.
type pool struct {
	codeSize, recordSize int // of an arena, unless one program needs more

	mu     sync.Mutex
	arenas []*arena
	spare  []*symtab.Module // from retired arenas
}

// pages is the memory of one program.
type pages struct {
	pool  *pool
	arena *arena
	first int // page of the arena
	code  execmem.Code
}

// allocate finds room for size bytes of code, and registers it with the runtime unless tables is nil.
func (p *pool) allocate(size int, tables *symtab.Program) (pages, error) {
	size = symtab.RoundUp(size, execmem.PageSize)
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := 0; ; i++ {
		if i == len(p.arenas) {
			if err := p.grow(size, tables); err != nil {
				return pages{}, err
			}
			i = len(p.arenas) - 1
		}
		a := p.arenas[i]
		if first, ok := a.allocate(size, tables); ok {
			return pages{p, a, first, a.code[first*execmem.PageSize:][:size]}, nil
		}
	}
}

func (g pages) release() error {
	err := g.code.Release()
	g.pool.mu.Lock()
	defer g.pool.mu.Unlock()
	g.arena.mark(g.first, len(g.code)/execmem.PageSize, false)
	return err
}

// grow appends an arena in which the program fits.
func (p *pool) grow(size int, tables *symtab.Program) error {
	size = max(size, p.codeSize)
	code, err := execmem.Reserve(size)
	if err != nil {
		return err
	}
	a := &arena{code: code, allocated: make([]bool, size/execmem.PageSize)}
	if tables != nil {
		if a.module, err = p.module(size, tables); err != nil {
			return err
		}
		a.module.Attach(code.Address())
	}
	p.retire()
	p.arenas = append(p.arenas, a)
	return nil
}

func (p *pool) module(codeSize int, tables *symtab.Program) (*symtab.Module, error) {
	for i, m := range p.spare {
		if m.CanHold(codeSize, tables) {
			p.spare = slices.Delete(p.spare, i, i+1)
			return m, nil
		}
	}
	return symtab.New(codeSize, max(p.recordSize, symtab.RoundUp(tables.Size(), execmem.PageSize)))
}

// retire drops the arenas that are empty and exhausted. It runs when the pool grows, and drops an arena only on the
// second run that finds it so. The delay lets a profile still name the last programs, and lets look-ups in the module
// finish before it is reused.
func (p *pool) retire() {
	p.arenas = slices.DeleteFunc(p.arenas, func(a *arena) bool {
		wasIdle := a.idle
		a.idle = a.exhausted && a.inUse == 0
		if wasIdle {
			a.module.Detach()
			p.spare = append(p.spare, a.module)
			_ = a.code.Abandon() // each page has been released already
		}
		return wasIdle
	})
}

// contains reports whether pc is in one of the arenas.
func (p *pool) contains(pc uintptr) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.arenas, func(a *arena) bool { return pc-a.code.Address() < uintptr(len(a.code)) })
}
