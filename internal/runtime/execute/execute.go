// Package execute is the JIT's interpreter of host programs. It takes a host program and its kernels as Go functions,
// and runs them on tensors.
package execute

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/library"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Options configure the calls of a function.
type Options struct {
	Threads     int       // GOMAXPROCS if 0
	MemoryLimit int       // in bytes, for one machine; the memory of the host if 0
	Output      io.Writer // takes what print writes, which is dropped if this is nil
	Files       fs.FS     // what read may open
	HostFiles   bool      // lets read and write use the operating system's paths instead
	// Guard, unless it is nil, runs work on any goroutine of a call, and returns its panic as an error.
	Guard func(work func()) error
}

// Func is a function that is ready to run. It is safe for concurrent use, through a [Machine] for each goroutine.
type Func struct {
	*host.Func
	options     Options
	kernels     []kernel     // by group
	start       []register   // the constants, by variable
	sizeSources []sizeSource // by size name
	open        []int        // the results that are open
	sparse      []int        // the parameters that are sparse

	externalParams, externalResults []int // the ports that have an inner variable
	dictionary                      *rt.Dictionary
}

// New pairs a host program with the kernels of its groups, in their order.
func New(s *host.Func, kernels []rt.Kernel, options Options) (*Func, error) {
	f := &Func{Func: s, options: options, start: make([]register, len(s.Vars)), sizeSources: findSizeSources(s)}
	f.dictionary = rt.NewDictionary(s.Fused.Dictionary...)
	f.kernels = make([]kernel, len(kernels))
	for _, v := range s.Vars {
		if v.Const != nil {
			f.start[v.ID].set(v.Elem, v.Matrix, v.Const)
		}
	}
	f.open, f.sparse = portsWhere(s.Results, (*host.Port).IsOpen), portsWhere(s.Params, (*host.Port).IsSparse)
	f.externalParams, f.externalResults = portsWhere(s.Params, (*host.Port).IsExternal), portsWhere(s.Results, (*host.Port).IsExternal)
	var err error
	host.Walk(s.Body, func(s host.Stmt) {
		switch s := s.(type) {
		case *host.Launch:
			f.kernels[s.Group.Index] = newKernel(kernels[s.Group.Index], s)
		case *host.Call:
			if err == nil && library.Routines[s.Node.Text] == nil {
				err = errorAt(s.Node, status.Errorf(status.Unimplemented, "there is no library routine %q", s.Node.Text))
			}
		}
	})
	return f, err
}

func portsWhere(ports []host.Port, test func(*host.Port) bool) (indices []int) {
	for i := range ports {
		if test(&ports[i]) {
			indices = append(indices, i)
		}
	}
	return indices
}

// Run calls the function once, and returns results that are the caller's to keep.
func (f *Func) Run(ctx context.Context, args ...tensor.Tensor) ([]tensor.Tensor, error) {
	return f.RunInto(ctx, args, nil)
}

// RunInto is [Func.Run] with buffers for the first results, as [Machine.SetBuffer] takes them.
func (f *Func) RunInto(ctx context.Context, args, buffers []tensor.Tensor) ([]tensor.Tensor, error) {
	m := f.NewMachine()
	for i := range buffers {
		if err := m.SetBuffer(i, &buffers[i]); err != nil {
			return nil, err
		}
	}
	for i := range args {
		if err := m.SetArg(i, &args[i]); err != nil {
			return nil, err
		}
	}
	if err := m.Call(ctx); err != nil {
		return nil, err
	}
	results := make([]tensor.Tensor, len(f.Results))
	for i := range results {
		results[i] = m.Result(i)
	}
	return results, nil
}

// Machine makes one call at a time, and keeps its arguments, its buffers and its memory for the next. Tensors are slow
// to copy, so it unpacks them when they are set, and builds them only when a result is asked for.
type Machine struct {
	f             *Func
	args, buffers []operand
	bound         bool       // the registers of the ports and their sizes are up to date with args and buffers
	delivered     [][]byte   // by result, the cells of an open one
	callerMemory  []interval // see indexCallerMemory
	callerIndexed bool
	spans         []rt.Span // of the last test for overlap

	work        *rt.Workspace
	registers   []register // by variable
	moving      []register // the sources of a Move
	block       []uint64   // the operands of a launch; aligned, with room for the private memory of a direct call
	textBytes   float64    // an upper bound on the size of the strings in the registers
	joiner      rt.Joiner
	routine     library.Call
	intercept   Interceptor
	observeStep StepObserver
	launched    *fused.Group // the last that began to run
	run         func()       // made once, so that a guarded call allocates nothing
	err         error        // of run
}

// NewMachine returns a machine with no arguments set.
func (f *Func) NewMachine() *Machine {
	results := len(f.Results)
	m := &Machine{
		f: f, args: make([]operand, len(f.Params)), buffers: make([]operand, results), delivered: make([][]byte, results),
		work: rt.NewWorkspace(), registers: slices.Clone(f.start), block: f.newBlock(),
		callerMemory: make([]interval, 0, len(f.Params)+2*len(f.sparse)+results),
	}
	m.work.Threads, m.work.Limit, m.work.Guard = f.options.Threads, f.options.MemoryLimit, f.options.Guard
	m.work.Begin(m.resultSlot(results))
	m.run = func() { m.err = m.stmts(f.Body) }
	return m
}

// Call runs the function.
func (m *Machine) Call(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return errorAt(nil, err)
	}
	m.work.Context, m.intercept, m.observeStep = ctx, hookOf[Interceptor](ctx), hookOf[StepObserver](ctx)
	if m.work.IsLarge() || m.textBytes >= rt.TrimBytes {
		m.trim()
	}
	if !m.bound {
		if err := m.bind(); err != nil {
			return err
		}
	}
	if err := m.checkSparse(); err != nil {
		return err
	}
	m.work.Strings.Reset(m.f.dictionary)
	if err := m.convertParams(); err != nil {
		return err
	}
	if guard := m.f.options.Guard; guard == nil {
		m.run()
	} else if err := guard(m.run); err != nil {
		return m.atLaunchedNode(err)
	}
	if m.err != nil || m.f.open == nil && m.f.externalResults == nil {
		return m.err
	}
	return m.deliver()
}

// Forget gives the memory of the last results to the caller, and drops every reference to the caller's memory.
func (m *Machine) Forget() {
	m.work.Context, m.intercept, m.observeStep, m.bound = nil, nil, nil, false
	for i := range m.f.Results {
		m.work.Detach(m.resultSlot(i))
	}
	m.work.Strings.Reset(nil)
	clear(m.args)
	clear(m.buffers)
	m.resetRegisters()
}

// trim frees the memory that earlier, larger calls have left behind.
func (m *Machine) trim() {
	m.bound = false // binding starts a new count of the memory in use
	if m.work.IsLarge() && m.work.Trim() || m.textBytes >= rt.TrimBytes {
		m.resetRegisters()
	}
}

// resetRegisters drops the values of the last call, which would keep their memory alive.
func (m *Machine) resetRegisters() {
	m.joiner, m.textBytes = rt.Joiner{}, 0
	clear(m.delivered)
	clear(m.moving[:cap(m.moving)])
	copy(m.registers, m.f.start)
}
