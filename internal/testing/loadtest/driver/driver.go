// Package driver puts a model under load, and watches its results and the heap. A test copies it beside a
// generated package, so it imports only the standard library of Go 1.21.
package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Goroutines is how many call the model at once.
const Goroutines = 64

// Input is a batch of token sequences.
type Input struct {
	IDs           []int64
	Batch, Length int
}

// NewInput returns tokens from 0 to 99, which differ from shape to shape.
func NewInput(batch, length int) Input {
	random, ids := rand.New(rand.NewSource(int64(batch<<16+length))), make([]int64, batch*length)
	for i := range ids {
		ids[i] = random.Int63n(100)
	}
	return Input{ids, batch, length}
}

// Inputs returns the inputs of [Stress], with the largest last.
func Inputs() (inputs []Input) {
	for _, batch := range []int{1, 2, 5} {
		for _, length := range []int{1, 3, 8, 17, 33, 64, 101} {
			inputs = append(inputs, NewInput(batch, length))
		}
	}
	return inputs
}

// Caller runs the model, for one goroutine. The result is valid until its next call.
type Caller func(context.Context, Input) ([]float32, error)

// Report is what [Stress] saw.
type Report struct {
	Calls, Cancelled, Collections int64
	// These are bytes of live heap: after a fifth of the run and after all of it, both without the callers; the most
	// while they ran; and what one caller needs alone.
	Warm, End, Peak, Alone int
}

// Stress calls the model from many goroutines, beside the garbage collector and the CPU profiler, and cancels some of
// the calls. Every other call must give the result that one goroutine gets alone, and memory must stay flat.
func Stress(duration time.Duration, newCaller func() Caller) (Report, error) {
	s := &stress{newCaller: newCaller, inputs: Inputs()}
	LiveHeap() // empties the pools, so that the first call allocates all that it needs
	call, before := newCaller(), Allocated()
	if _, err := call(context.Background(), s.inputs[len(s.inputs)-1]); err != nil {
		return Report{}, err
	}
	alone := Allocated() - before
	for _, in := range s.inputs {
		result, err := call(context.Background(), in)
		if err != nil {
			return Report{}, err
		}
		s.want = append(s.want, slices.Clone(result))
	}
	warm, err := s.run(duration / 5)
	if err != nil {
		return Report{}, err
	}
	end, err := s.run(duration - duration/5)
	r := Report{s.calls.Load(), s.cancelled.Load(), s.collections, warm, end, s.peak, alone}
	switch {
	case err != nil:
	case r.Cancelled == 0:
		err = errors.New("no call stopped when it was cancelled")
	case r.End > r.Warm+256<<10:
		err = errors.New("the heap has grown")
	case r.Peak > r.Warm+3*Goroutines*r.Alone: // slots have headroom, and a replaced one is live for one more collection
		err = errors.New("the callers hold more than their largest calls need")
	}
	return r, err
}

type stress struct {
	newCaller        func() Caller
	inputs           []Input
	want             [][]float32 // by input
	calls, cancelled atomic.Int64
	collections      int64
	peak             int
}

// run returns the live heap once its goroutines have ended.
func (s *stress) run(duration time.Duration) (int, error) {
	alreadyProfiling := pprof.StartCPUProfile(io.Discard) != nil
	err := s.callAll(duration)
	if !alreadyProfiling {
		pprof.StopCPUProfile()
	}
	return LiveHeap(), err
}

func (s *stress) callAll(duration time.Duration) error {
	const minCalls = 8 // of each goroutine, however slow the machine is
	var running sync.WaitGroup
	errs, deadline := make([]error, Goroutines), time.Now().Add(duration)
	for i := range errs {
		running.Add(1)
		go func(err *error, random *rand.Rand) {
			defer running.Done()
			call := s.newCaller()
			for n := 0; *err == nil && (n < minCalls || time.Now().Before(deadline)); n++ {
				*err = s.callOnce(call, random)
			}
		}(&errs[i], rand.New(rand.NewSource(int64(duration)+int64(i))))
	}
	for more := true; more; more = time.Now().Before(deadline) {
		runtime.GC()
		s.collections, s.peak = s.collections+1, max(s.peak, markedHeap())
	}
	running.Wait()
	return errors.Join(errs...)
}

func (s *stress) callOnce(call Caller, random *rand.Rand) error {
	i := random.Intn(len(s.inputs))
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if random.Intn(4) == 0 {
		c := &countdown{Context: ctx, cancel: cancel}
		c.left.Store(2 + random.Int63n(20))
		ctx = c
	}
	got, err := call(ctx, s.inputs[i])
	s.calls.Add(1)
	switch {
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		s.cancelled.Add(1)
		return nil
	case err == nil && !slices.Equal(got, s.want[i]):
		return fmt.Errorf("a wrong result for %d x %d tokens", s.inputs[i].Batch, s.inputs[i].Length)
	}
	return err
}

// countdown is a context that is cancelled after a number of polls. Unlike a timer, it fires in the middle of a call on
// a machine of any speed.
type countdown struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) == 0 {
		c.cancel()
	}
	return c.Context.Err()
}
