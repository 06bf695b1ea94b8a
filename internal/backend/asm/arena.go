package asm

import (
	"sync"

	"github.com/twitchyliquid64/golang-asm/obj"
)

// arena allocates instructions. They are large and full of pointers, so arenas are pooled and reused by later kernels.
type arena struct {
	code     []*instr // blank instructions wait between its length and its capacity
	operands []obj.Addr
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func newArena() *arena { return arenas.Get().(*arena) }

func (a *arena) recycle() {
	for _, in := range a.code {
		*in = instr{}
	}
	clear(a.operands)
	a.code, a.operands = a.code[:0], a.operands[:0]
	arenas.Put(a)
}

// add links a blank instruction to the end of the code.
func (a *arena) add() *instr {
	n := len(a.code)
	if n == cap(a.code) {
		batch := make([]instr, max(n/2, 128))
		a.code = append(make([]*instr, 0, n+len(batch)), a.code...)
		for i := range batch {
			a.code = append(a.code, &batch[i])
		}
	}
	a.code = a.code[:n+1]
	if n > 0 {
		a.code[n-1].Link = &a.code[n].Prog
	}
	return a.code[n]
}

func (a *arena) last() *instr { return a.code[len(a.code)-1] }

// copyOperands returns a copy of some operands.
func (a *arena) copyOperands(operands []obj.Addr) []obj.Addr {
	if len(operands) == 0 {
		return nil
	}
	if len(a.operands)+len(operands) > cap(a.operands) {
		a.operands = make([]obj.Addr, 0, max(2*cap(a.operands), 128))
	}
	a.operands = append(a.operands, operands...)
	return a.operands[len(a.operands)-len(operands):]
}
