package jit

import (
	"context"

	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Run is [Func.Run] for the function of that name, which is "run" for a model.
func (p *Program) Run(ctx context.Context, name string, args ...tensor.Tensor) ([]tensor.Tensor, error) {
	f, err := p.Func(name)
	if err != nil {
		return nil, err
	}
	return f.Run(ctx, args...)
}

// Run calls the function with an argument for each parameter, and returns results that are the caller's to keep.
// It allocates them, which [Frame.Run] does not.
func (f *Func) Run(ctx context.Context, args ...tensor.Tensor) ([]tensor.Tensor, error) {
	if err := f.checkCount(args); err != nil {
		return nil, err
	}
	frame := &listFrame{args, make([]tensor.Tensor, len(f.code.Results))}
	if err := f.Call(ctx, frame); err != nil {
		return nil, err
	}
	return frame.results, nil
}

// Run sets all the frame's arguments, calls its function, and returns all the results. The slice and its tensors are
// valid until the frame's next call, to which they may be arguments. Once the frame has seen such sizes, it allocates nothing.
func (fr *Frame) Run(ctx context.Context, args ...tensor.Tensor) ([]tensor.Tensor, error) {
	if err := fr.f.checkCount(args); err != nil {
		return nil, err
	}
	for i, arg := range args {
		if err := fr.SetArg(i, arg); err != nil {
			return nil, err
		}
	}
	if err := fr.f.Call(ctx, fr); err != nil {
		return nil, err
	}
	fr.results = fr.results[:0]
	for i := range fr.NumRetvals() {
		fr.results = append(fr.results, fr.machine.Result(i))
	}
	return fr.results, nil
}

func (f *Func) checkCount(args []tensor.Tensor) error {
	if want := len(f.code.Params); len(args) != want {
		return status.Errorf(status.InvalidArguments, "%s: the number of arguments is %d, but must be %d", f.Name(), len(args), want)
	}
	return nil
}

// listFrame is the [CallFrame] of one [Func.Run].
type listFrame struct{ args, results []tensor.Tensor }

func (fr *listFrame) NumArgs() int                     { return len(fr.args) }
func (fr *listFrame) NumRetvals() int                  { return len(fr.results) }
func (fr *listFrame) Arg(i int) (tensor.Tensor, error) { return fr.args[i], nil }

func (fr *listFrame) SetRetval(i int, t tensor.Tensor) error {
	fr.results[i] = t
	return nil
}
