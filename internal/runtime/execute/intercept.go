package execute

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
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

// hookKey is the key in a context of the hook of type T.
type hookKey[T any] struct{}

// hooked lets calls skip the lookups in their contexts until some context has a hook.
var hooked atomic.Bool

func withHook[T any](ctx context.Context, hook T) context.Context {
	hooked.Store(true)
	return context.WithValue(ctx, hookKey[T]{}, hook)
}

func hookOf[T any](ctx context.Context) (hook T) {
	if hooked.Load() {
		hook, _ = ctx.Value(hookKey[T]{}).(T)
	}
	return hook
}

// WithInterceptor returns a context under which calls, those of package jit too, pass each launch to intercept.
func WithInterceptor(ctx context.Context, intercept Interceptor) context.Context {
	return withHook(ctx, intercept)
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

// StepObserver takes the time of each statement that works on a node's cells outside kernels, such as a library call.
type StepObserver func(n *graph.Node, elapsed time.Duration)

// WithStepObserver returns a context under which calls time those statements.
func WithStepObserver(ctx context.Context, observe StepObserver) context.Context {
	return withHook(ctx, observe)
}

func (observe StepObserver) report(s host.Stmt, start time.Time) {
	var n *graph.Node
	switch s := s.(type) {
	case *host.Call:
		n = s.Node
	case *host.SparseCall:
		n = s.Node
	case *host.Fill:
		n = s.Node
	case *host.Clone:
		n = s.Node
	case *host.Extend:
		n = s.Node
	}
	if n != nil {
		observe(n, time.Since(start))
	}
}
