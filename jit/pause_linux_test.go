package jit

import (
	"context"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/execute"
)

func long() bool { return os.Getenv("OPCC_LONG") != "" }

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // fails only on a wrong argument
	return time.Duration(now.Nano())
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
	entry := 0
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
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for range 5 {
		entry = 0
		require.NoError(t, m.Call(t.Context()))
	}
	return times
}

func TestNoEntryIntoAKernelTakesLong(t *testing.T) {
	if !long() || emulated() {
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
	if !long() || emulated() {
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
	ended := make(chan error, 1)
	before := stopsSoFar()
	go func() { ended <- prog.Funcs()[0].Call(ctx, frame) }()
	for len(ended) == 0 {
		runtime.GC()
		time.Sleep(5 * time.Millisecond)
	}
	require.ErrorIs(t, <-ended, context.DeadlineExceeded)

	var pauses []time.Duration
	for i, count := range stopsSoFar().Counts {
		pauses = append(pauses, slices.Repeat([]time.Duration{time.Duration(before.Buckets[i+1] * 1e9)}, int(count-before.Counts[i]))...)
	}
	t.Logf("%d pauses: the median %v, the longest %v", len(pauses), pauses[len(pauses)/2], slices.Max(pauses))
	require.Less(t, slices.Max(pauses), 500*time.Millisecond)
}
