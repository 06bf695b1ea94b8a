package execute

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/rt"
)

// Launch is a kernel that is about to run. An interceptor may change its code, and the words of its block.
type Launch struct {
	rt.Kernel
	Group *fused.Group
	Block []uint64
	Cells [][]byte // by operand; nil for a scalar

	machine *Machine
}

// Run runs the kernel to its end, on all its threads.
func (l *Launch) Run() error {
	return l.machine.runKernel(&kernel{Kernel: l.Kernel, directLimit: l.DirectLimit()}, l.Block)
}

// Interceptor takes each launch of a call, on the goroutine that made the call, and runs it.
type Interceptor func(*Launch) error

type interceptorKey struct{}

// intercepting lets calls skip the lookup in their contexts until some context has an interceptor.
var intercepting atomic.Bool

// WithInterceptor returns a context under which calls, those of package jit too, pass each launch to intercept.
func WithInterceptor(ctx context.Context, intercept Interceptor) context.Context {
	intercepting.Store(true)
	return context.WithValue(ctx, interceptorKey{}, intercept)
}

func interceptorOf(ctx context.Context) (intercept Interceptor) {
	if intercepting.Load() {
		intercept, _ = ctx.Value(interceptorKey{}).(Interceptor)
	}
	return intercept
}

func (m *Machine) launchIntercepted(s *host.Launch, k *kernel, block []uint64) error {
	l := &Launch{Kernel: k.Kernel, Group: s.Group, Block: block, Cells: make([][]byte, len(s.Operands)), machine: m}
	for i, v := range s.Operands {
		l.Cells[i] = m.reg(v).cells
	}
	return m.intercept(l)
}

// KernelRun describes one run of a kernel, on all its threads.
type KernelRun struct {
	Func    *fused.Func
	Group   *fused.Group
	Elapsed time.Duration
	Bytes   int // the size of its matrix operands
	Items   int // how many matrices of a batch it was repeated for
	// Ints holds the values of its integer operands, which are the sizes, by the ID of their nodes.
	Ints map[int]int
}

// WithObserver returns a context under which calls time their kernels, and report each run.
func WithObserver(ctx context.Context, observe func(KernelRun)) context.Context {
	return WithInterceptor(ctx, func(l *Launch) error {
		m, k := l.machine, &l.machine.f.kernels[l.Group.Index]
		start := time.Now()
		if err := m.runKernel(k, l.Block); err != nil { // not a copy, so that the runner can reuse its partition
			return err
		}
		run := KernelRun{Func: m.f.Fused, Group: l.Group, Elapsed: time.Since(start), Items: int(k.Items(l.Block)), Ints: map[int]int{}}
		for i, o := range l.Group.Operands {
			run.Bytes += len(l.Cells[i])
			if o.Role == fused.IntIn {
				run.Ints[o.Node.ID] = int(l.Block[rt.FirstOperand+i])
			}
		}
		observe(run)
		return nil
	})
}
