// Package execute interprets a schedule, around kernels that are given to it as functions.
package execute

import (
	"context"
	"io"
	"slices"

	"github.com/opcc/opcc/internal/rt"
	"github.com/opcc/opcc/internal/schedule"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Options are the surroundings of a call.
type Options struct {
	Threads     int       // GOMAXPROCS if 0
	MemoryLimit int       // in bytes, for one machine; the memory of the host if 0
	Output      io.Writer // takes what print writes, which is dropped if this is nil
	// Guard, unless it is nil, runs work on any goroutine of a call, and returns its panic as an error.
	Guard func(work func()) error
}

// Func is a function that is ready to run. It is safe for concurrent use, through a [Machine] for each goroutine.
type Func struct {
	*schedule.Func
	options Options
	kernels []kernel   // by group
	start   []register // the constants, by variable
	binders []binder   // by size name
	// directBytes is the largest block of a kernel that can be called directly.
	directBytes int
}

type kernel struct {
	rt.Kernel
	directLimit int
}

// New pairs a schedule with the kernels of its groups, in their order.
func New(s *schedule.Func, kernels []rt.Kernel, options Options) (*Func, error) {
	f := &Func{Func: s, options: options, start: make([]register, len(s.Vars)), binders: findBinders(s)}
	for _, k := range kernels {
		limit := k.DirectLimit()
		if limit >= 0 {
			f.directBytes = max(f.directBytes, k.BlockBytes)
		}
		f.kernels = append(f.kernels, kernel{k, limit})
	}
	for _, v := range s.Vars {
		if v.Const != nil {
			f.start[v.ID].set(v, v.Const)
		}
	}
	var err error
	schedule.Walk(s.Body, func(s schedule.Stmt) {
		if call, ok := s.(*schedule.Call); ok && err == nil && routines[call.Node.Text] == nil {
			err = blame(call.Node, status.Errorf(status.Unimplemented, "there is no library routine %q", call.Node.Text))
		}
	})
	return f, err
}

// Run calls the function once, and returns results that are the caller's to keep.
func (f *Func) Run(ctx context.Context, args ...tensor.Tensor) ([]tensor.Tensor, error) {
	m := f.NewMachine()
	copy(m.Args, args)
	if err := m.Call(ctx); err != nil {
		return nil, err
	}
	return m.Results, nil
}

// Machine makes one call at a time, and keeps its memory for the next.
type Machine struct {
	Args []tensor.Tensor
	// Buffers may give, for a matrix result, the memory to write it to. One for an open result is used if it is
	// large enough. A result without a buffer is in the machine's memory until the next call.
	Buffers []tensor.Tensor
	Results []tensor.Tensor

	f         *Func
	work      *rt.Workspace
	registers []register // by variable
	moving    []register // the sources of a Move
	block     []uint64   // the operands of a launch; aligned, with room for the private memory of a direct call
	observe   Observer
	run       func() // made once, so that a guarded call allocates nothing
	err       error  // of run
}

// NewMachine returns a machine with no arguments set.
func (f *Func) NewMachine() *Machine {
	params, results := len(f.Params), len(f.Results)
	ports := make([]tensor.Tensor, params+2*results)
	m := &Machine{
		Args: ports[:params], Buffers: ports[params : params+results], Results: ports[params+results:],
		f: f, work: rt.NewWorkspace(), registers: slices.Clone(f.start), block: f.newBlock(),
	}
	m.work.Threads, m.work.Limit, m.work.Guard = f.options.Threads, f.options.MemoryLimit, f.options.Guard
	m.run = func() { m.err = m.stmts(f.Body) }
	return m
}

// Runs reports whether the machine is one of f's.
func (m *Machine) Runs(f *Func) bool { return m.f == f }

// Call runs the function on Args, and sets Results.
func (m *Machine) Call(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return blame(nil, err)
	}
	m.work.Context, m.observe = ctx, observerOf(ctx)
	m.work.Begin(m.f.Slots + 2*len(m.Results))
	if err := m.bindArgs(); err != nil {
		return err
	}
	if err := m.bindBuffers(); err != nil {
		return err
	}
	if guard := m.f.options.Guard; guard == nil {
		m.run()
	} else if err := guard(m.run); err != nil {
		return err
	}
	if m.err != nil {
		return m.err
	}
	return m.collect()
}

// Forget leaves the last results to the caller for good, and lets go of all that the caller gave.
func (m *Machine) Forget() {
	m.work.Context = nil
	m.work.Begin(m.f.Slots + 2*len(m.Results))
	for i := range m.Results {
		m.work.Disown(m.resultSlot(i))
	}
	clear(m.Args)
	clear(m.Buffers)
	clear(m.Results)
	clear(m.moving)
	copy(m.registers, m.f.start)
}
