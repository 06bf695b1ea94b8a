package jit

import (
	"context"
	"errors"
	"runtime/pprof"
	"sync"

	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/status"
)

// Func is one function of a program.
type Func struct {
	program  *Program
	code     *execute.Func
	machines sync.Pool       // for calls on frames that are not this function's own
	labelled context.Context // holds the function's pprof label alone; nil if the code is registered
}

const labelKey = "opcc"

func newFunc(p *Program, code *execute.Func) *Func {
	f := &Func{program: p, code: code}
	f.machines.New = func() any { return code.NewMachine() }
	if !p.backend.Registered {
		f.labelled = f.addLabel(context.Background())
	}
	return f
}

// Name returns the function's name in the plan.
func (f *Func) Name() string { return f.code.Fused.Name }

// Call runs the function on the arguments in the frame, and sets its results. It stops soon after the context is
// done, with an error that unwraps to the context's. After an error, buffers may be partly written.
func (f *Func) Call(ctx context.Context, frame CallFrame) error {
	stock, isStock := frame.(*Frame)
	switch {
	case ctx == nil || frame == nil || isStock && stock == nil:
		return status.Errorf(status.InvalidArguments, "%s: a call needs a context and a frame", f.Name())
	case !isStock || stock.f != f:
		return f.callViaInterface(ctx, frame)
	}
	err := f.run(ctx, stock.machine)
	stock.called, stock.retvals = err == nil, nil
	return err
}

// callViaInterface calls the function by way of the frame's methods. The results are the frame's to keep.
func (f *Func) callViaInterface(ctx context.Context, frame CallFrame) error {
	m := f.machines.Get().(*execute.Machine)
	defer f.machines.Put(m)
	defer m.Forget()
	if stock, ok := frame.(interface{ begin(*execute.Machine) }); ok {
		stock.begin(m)
	}
	params, results := f.code.Params, f.code.Results
	if frame.NumArgs() != len(params) || frame.NumRetvals() != len(results) {
		return status.Errorf(status.InvalidArguments, "%s: the frame has %d arguments and %d results, but needs %d and %d",
			f.Name(), frame.NumArgs(), frame.NumRetvals(), len(params), len(results))
	}
	for i := range params {
		arg, err := frame.Arg(i)
		if err != nil {
			return f.frameError("reading argument", &params[i], err)
		}
		if err := m.SetArg(i, &arg); err != nil {
			return err
		}
	}
	if err := f.run(ctx, m); err != nil {
		return err
	}
	for i := range results {
		if err := frame.SetRetval(i, m.Result(i)); err != nil {
			return f.frameError("setting result", &results[i], err)
		}
	}
	return nil
}

func (f *Func) frameError(doing string, p *host.Port, err error) error {
	code := status.RuntimeError
	if e, ok := errors.AsType[*status.Error](err); ok {
		code = e.Status
	}
	return status.Errorf(code, "%s: %s %s: %w", f.Name(), doing, p.Name, err)
}

func (f *Func) run(ctx context.Context, m *execute.Machine) error {
	if !f.program.calls.TryRLock() { // fails only once Close has begun
		return status.Errorf(status.NotReady, "%s: the program is closed", f.Name())
	}
	defer f.program.calls.RUnlock()
	if f.labelled != nil {
		pprof.SetGoroutineLabels(f.labels(ctx))
		defer pprof.SetGoroutineLabels(ctx)
	}
	return m.Call(ctx)
}

// labels returns the context's pprof labels with the function's. It allocates only if the context has some.
func (f *Func) labels(ctx context.Context) context.Context {
	hasLabels := false
	pprof.ForLabels(ctx, func(_, _ string) bool {
		hasLabels = true
		return false
	})
	if hasLabels {
		return f.addLabel(ctx)
	}
	return f.labelled
}

func (f *Func) addLabel(ctx context.Context) context.Context {
	return pprof.WithLabels(ctx, pprof.Labels(labelKey, f.Name()))
}
