//go:build linux

// Package workload calls a compiled function under the Go runtime's tools. The tests of the JIT import it, and those
// of generated packages copy it into a user's module, so it keeps to the standard library of Go 1.21.
package workload

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// Func is the compiled function. It is safe for concurrent use.
type Func func(x []float32) (float32, error)

// The files that [Run] leaves in its folder.
const (
	ProfileFile = "cpu.pprof"
	TraceFile   = "trace.out"
	FaultFile   = "fault.txt"
)

// Run runs the workload "steady", "stress" or "fault" under the profiler and the tracer.
func Run(name string, f Func, folder string) error {
	profile, err := os.Create(filepath.Join(folder, ProfileFile))
	if err != nil {
		return err
	}
	defer profile.Close()
	events, err := os.Create(filepath.Join(folder, TraceFile))
	if err != nil {
		return err
	}
	defer events.Close()
	defer pprof.StopCPUProfile()
	defer trace.Stop()
	if err := errors.Join(pprof.StartCPUProfile(profile), trace.Start(events)); err != nil {
		return err
	}
	switch name {
	case "steady":
		return steady(f)
	case "stress":
		return stress(f)
	}
	return fault(f, filepath.Join(folder, FaultFile))
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// repeat goes by the process's CPU time, so that a busy machine gives as many samples as an idle one.
func repeat(work func() error) (err error) {
	for start := cpuTime(); err == nil && cpuTime()-start < 600*time.Millisecond; {
		err = work()
	}
	return err
}

func ramp(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(i%100) / 25
	}
	return x
}

// steady makes calls that are too short to be spread over goroutines.
func steady(f Func) error {
	x := ramp(2048)
	return repeat(func() (err error) {
		for i := 0; i < 100 && err == nil; i++ {
			_, err = f(x)
		}
		return err
	})
}

// stress makes calls of all lengths, from stacks that grow, amid constant collections and tracebacks.
func stress(f Func) error {
	workers := []func() error{
		func() error { runtime.GC(); return nil },
		func() error { runtime.Stack(make([]byte, 1<<14), true); return nil },
	}
	for _, n := range []int{1, 1000, 100_000} {
		x := ramp(n)
		want, err := f(x)
		if err != nil {
			return err
		}
		workers = append(workers, func() error {
			done := make(chan error)
			go func() { done <- descend(f, x, want, 1+20_000/len(x)/20) }() // on a new, small stack
			return <-done
		})
	}
	failures := make([]error, len(workers))
	var running sync.WaitGroup
	running.Add(len(workers))
	for i := range workers {
		go func(i int) {
			defer running.Done()
			failures[i] = repeat(workers[i])
		}(i)
	}
	running.Wait()
	return errors.Join(failures...)
}

// descend calls f at every depth, so that the stack runs out at every point on the way to a kernel.
func descend(f Func, x []float32, want float32, depth int) error {
	if got, err := f(x); err != nil || got != want {
		return errors.Join(err, fmt.Errorf("%d cells gave %v, and before that %v", len(x), got, want))
	}
	if depth == 0 {
		return nil
	}
	return descend(f, x, want, depth-1)
}

// fault calls f on memory that cannot be read, and writes down its error, or the stack of its panic.
func fault(f Func, file string) (err error) {
	const cells = 1024
	memory, err := syscall.Mmap(-1, 0, 4*cells, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return err
	}
	var report []byte
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			report = debug.Stack()
		}
		err = errors.Join(os.WriteFile(file, report, 0o666), syscall.Munmap(memory))
	}()
	_, failure := f(unsafe.Slice((*float32)(unsafe.Pointer(&memory[0])), cells))
	report = fmt.Append(nil, failure)
	return nil
}
