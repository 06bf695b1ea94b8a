package execute

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/opcc/opcc/internal/fused"
	"github.com/opcc/opcc/internal/rt"
	"github.com/opcc/opcc/internal/schedule"
	"github.com/opcc/opcc/internal/vir"
)

const wordBytes = 8

// kernel is a launch, in the form that is quickest to run.
type kernel struct {
	rt.Kernel
	directLimit int
	operands    []int // the ID of each one's variable
	scalarOuts  []int // the operands that are scalar results
}

func newKernel(code rt.Kernel, s *schedule.Launch) kernel {
	k := kernel{Kernel: code, directLimit: code.DirectLimit()}
	for i, v := range s.Operands {
		k.operands = append(k.operands, v.ID)
		if s.Group.Operands[i].Role == fused.ScalarOut {
			k.scalarOuts = append(k.scalarOuts, i)
		}
	}
	return k
}

func (f *Func) newBlock() []uint64 {
	words := 0
	for i := range f.kernels {
		k := &f.kernels[i]
		if words = max(words, rt.FirstOperand+len(k.operands)); k.directLimit >= 0 {
			words = max(words, k.BlockBytes/wordBytes+1)
		}
	}
	block := make([]uint64, words+vir.BlockAlign/wordBytes)
	return block[-rt.Address(block)%vir.BlockAlign/wordBytes:]
}

func (m *Machine) launch(s *schedule.Launch) error {
	k, registers := &m.f.kernels[s.Group.Index], m.registers
	block := m.block[:rt.FirstOperand+len(k.operands)]
	*(*[rt.FirstOperand]uint64)(block) = [rt.FirstOperand]uint64{}
	operands := block[rt.FirstOperand:]
	for i, id := range k.operands {
		operands[i] = registers[id].word
	}
	var start time.Time
	if m.observe != nil {
		start = time.Now()
	}
	if err := m.runKernel(k, block); err != nil {
		e := asStatus(err)
		if e.Primitive == nil {
			e.Primitive = s.Group.Pos.Primitive("")
		}
		return e
	}
	for _, i := range k.scalarOuts {
		registers[k.operands[i]].word = operands[i]
	}
	if m.observe != nil {
		m.report(s, time.Since(start))
	}
	return nil
}

func (m *Machine) runKernel(k *kernel, block []uint64) error {
	if k.directLimit >= 0 {
		if extent := k.ExtentOf(block); extent <= k.directLimit {
			block[rt.FuelWord], block[rt.ToWord] = rt.AmpleFuel, uint64(extent)
			k.Code(&block[0])
			return nil
		}
	}
	return m.work.Run(&k.Kernel, block)
}

// KernelRun describes one run of a kernel, on all its threads.
type KernelRun struct {
	Func    *fused.Func
	Group   *fused.Group
	Elapsed time.Duration
	Bytes   int // the size of its matrix operands
	// Ints holds the values of its integer operands, which are the sizes, by the ID of their nodes.
	Ints map[int]int
}

// Observer is told of each run of a kernel, on the goroutine that made the call.
type Observer func(KernelRun)

type observerKey struct{}

// observed spares calls the search through their contexts until some context has an observer.
var observed atomic.Bool

// WithObserver returns a context under which calls, those of package jit too, time their kernels.
func WithObserver(ctx context.Context, observe Observer) context.Context {
	observed.Store(true)
	return context.WithValue(ctx, observerKey{}, observe)
}

func observerOf(ctx context.Context) (observe Observer) {
	if observed.Load() {
		observe, _ = ctx.Value(observerKey{}).(Observer)
	}
	return observe
}

func (m *Machine) report(s *schedule.Launch, elapsed time.Duration) {
	run := KernelRun{Func: m.f.Fused, Group: s.Group, Elapsed: elapsed, Ints: map[int]int{}}
	for i, o := range s.Group.Operands {
		run.Bytes += len(m.reg(s.Operands[i]).cells)
		if o.Role == fused.IntIn {
			run.Ints[o.Node.ID] = m.int(s.Operands[i])
		}
	}
	m.observe(run)
}
