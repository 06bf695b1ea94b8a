package jit

import (
	"context"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/testing/testenv"
)

// lockThread ties the goroutine to its thread, and returns a clock of that thread's CPU time, for any thread to read.
func lockThread() func() time.Duration {
	runtime.LockOSThread()
	const perThread, scheduled = 4, 2 // as pthread_getcpuclockid has them
	clock := int32(^unix.Gettid()<<3 | perThread | scheduled)
	return func() time.Duration {
		var now unix.Timespec
		_ = unix.ClockGettime(clock, &now) // fails only once the thread is gone
		return time.Duration(now.Nano())
	}
}

// timeEntries returns the thread's time in each entry into a kernel. A call makes the same entries each time, so the
// least of several leaves out page faults and interruptions.
func timeEntries(t *testing.T, c largeCall) (times []time.Duration) {
	target, err := chooseTarget("")
	require.NoError(t, err)
	compiled, err := compiler.Compile("plan.ir", c.plan(), compiler.Options{})
	require.NoError(t, err)
	p := &Program{}
	kernels, err := p.kernels(compiled, target, &config{})
	require.NoError(t, err)
	defer p.Close()
	entry, threadTime := 0, lockThread()
	defer runtime.UnlockOSThread()
	for i, k := range kernels {
		kernels[i].Code = func(block *uint64) {
			start := threadTime()
			k.Code(block)
			if spent := threadTime() - start; entry < len(times) {
				times[entry] = min(times[entry], spent)
			} else {
				times = append(times, spent)
			}
			entry++
		}
	}
	f, err := execute.New(compiled.Funcs[0], kernels, execute.Options{Threads: 1})
	require.NoError(t, err)
	m, args := f.NewMachine(), zeros(c.args)
	for i := range args {
		for j := range args[i].Float32s() {
			args[i].Float32s()[j] = 0.5
		}
		require.NoError(t, m.SetArg(i, &args[i]))
	}
	for range 5 {
		entry = 0
		require.NoError(t, m.Call(t.Context()))
	}
	return times
}

func TestNoEntryIntoAKernelTakesLong(t *testing.T) {
	if !testenv.Long() || testenv.Emulated() {
		t.Skip("needs OPCC_LONG=1 and no emulator")
	}
	for _, c := range largeCalls {
		times := timeEntries(t, c)
		t.Logf("%-32s %5d entries, the longest %v", c.name, len(times), slices.Max(times))
		require.Less(t, slices.Max(times), time.Millisecond, c.name)
	}
}

// stopsSoFar returns the histogram of how long the collector has waited for all goroutines to stop, and kept them so.
func stopsSoFar() *metrics.Float64Histogram {
	samples := []metrics.Sample{{Name: "/sched/pauses/total/gc:seconds"}}
	metrics.Read(samples)
	return samples[0].Value.Float64Histogram()
}

func TestCollectionsGoOnDuringALongCall(t *testing.T) {
	if !testenv.Long() || testenv.Emulated() {
		t.Skip("needs OPCC_LONG=1 and no emulator")
	}
	prog, err := CompileExpr("sum(exp(x * y))", "x: f32[n], y: f32[1, m]", Threads(1))
	require.NoError(t, err)
	defer prog.Close()
	frame := prog.Funcs()[0].NewFrame()
	for i, arg := range zeros([][2]int{{1e6, 1}, {1, 1e6}}) { // minutes of work
		require.NoError(t, frame.SetArg(i, arg))
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	threadTime, before := lockThread(), stopsSoFar()
	defer runtime.UnlockOSThread()
	var waits []time.Duration // in the calling thread's time, which other processes do not stretch
	var collector sync.WaitGroup
	collector.Go(func() {
		for stats := new(runtime.MemStats); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			start := threadTime()
			runtime.ReadMemStats(stats) // stops the world, and does little else
			waits = append(waits, threadTime()-start)
			runtime.GC()
		}
	})
	require.ErrorIs(t, prog.Funcs()[0].Call(ctx, frame), context.DeadlineExceeded)
	collector.Wait()
	slices.Sort(waits)
	t.Logf("%d stops: the call ran on for a median of %v, at most %v", len(waits), waits[len(waits)/2], slices.Max(waits))
	require.Less(t, slices.Max(waits), 100*time.Millisecond)

	var pauses []time.Duration
	for i, count := range stopsSoFar().Counts {
		pauses = append(pauses, slices.Repeat([]time.Duration{time.Duration(before.Buckets[i+1] * 1e9)}, int(count-before.Counts[i]))...)
	}
	t.Logf("%d pauses: the median %v, the longest %v", len(pauses), pauses[len(pauses)/2], slices.Max(pauses))
}
