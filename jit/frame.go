package jit

import (
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// CallFrame gives a call its arguments and takes its results. A call reads each argument once and, if it succeeds,
// sets each result once, to a tensor that the frame may keep.
type CallFrame interface {
	NumArgs() int
	NumRetvals() int
	Arg(i int) (tensor.Tensor, error)
	SetRetval(i int, t tensor.Tensor) error
}

// Frame is the stock [CallFrame], which [Func.NewFrame] makes. It keeps its arguments, its buffers and its working
// memory from one call to the next, so a call on a frame that has seen such sizes before allocates nothing. It frees
// the memory of a large input once many calls in a row have used less than a quarter of it.
type Frame struct {
	f       *Func
	machine *execute.Machine
	args    []tensor.Tensor
	called  bool            // the machine holds the results
	retvals []tensor.Tensor // else those that have been set; nil until one is
	results []tensor.Tensor // what Run returns
}

// NewFrame returns a frame with no arguments set.
func (f *Func) NewFrame() *Frame {
	return &Frame{f: f, machine: f.code.NewMachine(), args: make([]tensor.Tensor, len(f.code.Params))}
}

// NumArgs returns the number of parameters.
func (fr *Frame) NumArgs() int { return len(fr.args) }

// NumRetvals returns the number of results.
func (fr *Frame) NumRetvals() int { return len(fr.f.code.Results) }

// SetArg sets argument i, counted from 0, without a copy. Its type must be the parameter's; the call checks its shape.
// A scalar parameter also takes a 1 x 1 matrix, whose cell is read at once.
func (fr *Frame) SetArg(i int, t tensor.Tensor) error {
	if err := fr.checkIndex("argument", i, fr.NumArgs()); err != nil {
		return err
	}
	if err := fr.machine.SetArg(i, &t); err != nil {
		return err
	}
	fr.args[i] = t
	return nil
}

// Arg returns argument i.
func (fr *Frame) Arg(i int) (tensor.Tensor, error) {
	if err := fr.checkIndex("argument", i, fr.NumArgs()); err != nil {
		return tensor.Tensor{}, err
	}
	if fr.args[i].Type() == tensor.Invalid {
		return tensor.Tensor{}, fr.errorf(status.InvalidArguments, "argument %s is not set", fr.f.code.Params[i].Name)
	}
	return fr.args[i], nil
}

// SetBuffer makes calls write matrix result i into t, which must have its type and its shape. It may be the same
// slice of an argument, but may share no memory otherwise. A result with a size of ? goes to the start of t if it
// fits there. The zero Tensor takes the buffer away.
func (fr *Frame) SetBuffer(i int, t tensor.Tensor) error {
	if err := fr.checkIndex("result", i, fr.NumRetvals()); err != nil {
		return err
	}
	return fr.machine.SetBuffer(i, &t)
}

// SetRetval sets result i, which must not have been set since the last call began.
func (fr *Frame) SetRetval(i int, t tensor.Tensor) error {
	if err := fr.checkIndex("result", i, fr.NumRetvals()); err != nil {
		return err
	}
	result := &fr.f.code.Results[i]
	if err := fr.f.code.CheckType(result, "result", &t); err != nil {
		return err
	}
	if fr.called || fr.wasSet(i) {
		return fr.errorf(status.InvalidArguments, "result %s is already set", result.Name)
	}
	if fr.retvals == nil {
		fr.retvals = make([]tensor.Tensor, fr.NumRetvals())
	}
	fr.retvals[i] = t
	return nil
}

// Retval returns result i. It is valid until the frame's next call, to which it may be an argument.
func (fr *Frame) Retval(i int) (tensor.Tensor, error) {
	switch err := fr.checkIndex("result", i, fr.NumRetvals()); {
	case err != nil:
		return tensor.Tensor{}, err
	case fr.called:
		return fr.machine.Result(i), nil
	case fr.wasSet(i):
		return fr.retvals[i], nil
	}
	return tensor.Tensor{}, fr.errorf(status.NotReady, "result %s is not set", fr.f.code.Results[i].Name)
}

func (fr *Frame) wasSet(i int) bool {
	return fr.retvals != nil && fr.retvals[i].Type() != tensor.Invalid
}

// begin prepares for a call that runs on m instead of the frame's own machine, as when a user's type embeds the frame.
func (fr *Frame) begin(m *execute.Machine) {
	fr.called = false
	clear(fr.retvals)
	m.ShareBuffers(fr.machine)
}

func (fr *Frame) checkIndex(role string, i, count int) error {
	if uint(i) < uint(count) {
		return nil
	}
	return fr.errorf(status.InvalidArguments, "there is no %s %d: it has %d, counted from 0", role, i, count)
}

func (fr *Frame) errorf(code status.Status, format string, args ...any) error {
	return status.Errorf(code, "%s: "+format, append([]any{fr.f.Name()}, args...)...)
}
