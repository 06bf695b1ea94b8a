//go:build (linux || darwin || windows) && (amd64 || arm64)

package loader

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/runtime/loader/execmem"
	"github.com/opcc/opcc/internal/testing/steptest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/status"
)

func needFaults(t *testing.T) {
	needRegistration(t)
	if runtime.GOOS == "windows" {
		t.Skip("a fault outside the executable is fatal on Windows")
	}
}

func profileOf(t *testing.T, f func()) *profile.Profile {
	var out bytes.Buffer
	require.NoError(t, pprof.StartCPUProfile(&out))
	func() {
		defer pprof.StopCPUProfile()
		f()
	}()
	parsed, err := profile.Parse(&out)
	require.NoError(t, err)
	return parsed
}

func repeatFor(d time.Duration, f func()) {
	for start := time.Now(); time.Since(start) < d; {
		f()
	}
}

// stackOf returns a sample's frames, innermost first, as "function:line".
func stackOf(s *profile.Sample) (frames []string) {
	for _, location := range s.Location {
		for _, line := range location.Line {
			frames = append(frames, fmt.Sprintf("%s:%d", line.Function.Name, line.Line))
		}
	}
	return frames
}

// countKernelSamples checks that each sample in a kernel has its Go callers, and counts them by place.
func countKernelSamples(t *testing.T, p *profile.Profile, counts map[string]int64) {
	for _, s := range p.Sample {
		stack := stackOf(s)
		if len(stack) > 0 && strings.HasPrefix(stack[0], "plan.") {
			require.Regexp(t, `loader.Entry.Call:.*loader.job.run:.*loader.Test`, strings.Join(stack, " "))
			counts[stack[0]] += s.Value[0]
		}
	}
}

func TestProfileShowsTheHotLineEvenAfterClose(t *testing.T) {
	needRegistration(t)
	hot := fmt.Sprintf("plan.hot:%d", 10+steptest.SampleLoopLine)
	counts := map[string]int64{}
	for try := 0; counts[hot] < 10; try++ { // a busy machine gives few samples
		require.Less(t, try, 50, counts)
		p := profileOf(t, func() {
			program := mustLoad(t, Options{}, sample("plan.cold", 1), sample("plan.hot", 10))
			repeatFor(200*time.Millisecond, func() { spin(program.Entry(1), 1e6) })
			require.NoError(t, program.Close())
			mustLoad(t, Options{}, sample("plan.later", 1), sample("plan.later", 1))
		})
		countKernelSamples(t, p, counts)
		var external int64
		for _, s := range p.Sample {
			if s.Location[0].Line[0].Function.Name == "runtime._ExternalCode" {
				external += s.Value[0]
			}
		}
		require.LessOrEqual(t, external, int64(2), "more than the rare sample in the C library, which starts the test's threads")
	}
	for place, n := range counts {
		require.True(t, place == hot || n < counts[hot]/3, counts)
	}
}

// faultAt runs a kernel that stores at address.
func faultAt(e Entry, address uintptr) {
	block := [2]uint64{1, uint64(address)}
	e.Call(&block[0])
}

func TestFaultBecomesAnErrorAtThePlansLine(t *testing.T) {
	needFaults(t)
	e := mustLoad(t, Options{}, sample("plan.a", 10)).Entry(0)
	unmapped, err := execmem.Reserve(execmem.PageSize)
	require.NoError(t, err)
	for _, address := range []uintptr{0, unmapped.Address(), uintptr(e)} { // the last shows that code is not writable
		err := Guard(func() { faultAt(e, address) })
		require.ErrorIs(t, err, status.RuntimeError)
		require.ErrorContains(t, err, fmt.Sprintf("plan.ir:%d:1: fault in kernel plan.a", 10+steptest.SampleStoreLine))
	}
	require.False(t, debug.SetPanicOnFault(false))
	require.EqualValues(t, uint64(steptest.SampleConstant), spin(e, 1))
}

func TestOtherPanicsPassTheGuard(t *testing.T) {
	require.PanicsWithValue(t, "mine", func() { _ = Guard(func() { panic("mine") }) })
	var nowhere *job
	require.Panics(t, func() { _ = Guard(func() { nowhere.rounds++ }) })
}

// deep calls f under depth frames, so that a new goroutine's stack has to grow.
func deep(depth int, f func()) {
	if depth == 0 {
		f()
		return
	}
	deep(depth-1, f)
}

// The block profiler walks frame pointers, as the tracer does, and its stacks can be read back.
func TestFramePointersLeadThroughAKernel(t *testing.T) {
	needFaults(t)
	e := mustLoad(t, Options{}, sample("plan.linked", 1)).Entry(0)
	runtime.SetBlockProfileRate(1)
	defer runtime.SetBlockProfileRate(0)
	require.Error(t, Guard(func() {
		defer func() {
			deep(100_000, runtime.GC) // moves the stack, and scans it, with the kernel's frame on it
			for range 20 {            // a timer that has already fired does not block
				<-time.After(time.Millisecond)
			}
		}()
		faultAt(e, 0)
	}))
	var out strings.Builder
	require.NoError(t, pprof.Lookup("block").WriteTo(&out, 1))
	require.Regexp(t, `plan.linked\+.*\n.*loader.Entry.Call\+.*\n.*loader.faultAt\+`, out.String())
}

func TestKernelsSurviveEverythingAtOnce(t *testing.T) {
	needFaults(t)
	small := &pool{codeSize: 8 * execmem.PageSize, recordSize: 4 * execmem.PageSize} // so that all is reused often
	lasting := mustLoad(t, Options{}, sample("plan.lasting", 1)).Entry(0)
	runBriefly := func() error {
		p, err := load(small, []object.Symbol{sample("plan.brief", 1)}, Options{GDB: true})
		if err != nil {
			return err
		}
		for range 200 { // short calls, for samples in prologues and epilogues
			if got := spin(p.Entry(0), 1); got != steptest.SampleConstant {
				err = fmt.Errorf("the kernel stored %#x", got)
			}
		}
		return errors.Join(err, p.Close())
	}
	workers := []func() error{
		runBriefly, runBriefly,
		func() error { runtime.GC(); return nil },
		func() error { runtime.Stack(make([]byte, 1<<14), true); return nil },
		func() error {
			var wg sync.WaitGroup
			for depth := range 100 {
				wg.Go(func() { deep(depth, func() { spin(lasting, 1e4) }) })
			}
			wg.Wait()
			return nil
		},
		func() error {
			if Guard(func() { faultAt(lasting, 0) }) == nil {
				return errors.New("no fault")
			}
			return nil
		},
	}
	failures := make([]error, len(workers))
	require.NoError(t, trace.Start(io.Discard))
	defer trace.Stop()
	p := profileOf(t, func() {
		var wg sync.WaitGroup
		for i, work := range workers {
			wg.Go(func() { repeatFor(stressTime(), func() { failures[i] = cmp.Or(failures[i], work()) }) })
		}
		wg.Wait()
	})
	require.NoError(t, errors.Join(failures...))
	for _, s := range p.Sample {
		stack := stackOf(s)
		if slices.ContainsFunc(stack, func(frame string) bool { return strings.HasPrefix(frame, "plan.") }) {
			require.Contains(t, strings.Join(stack, " "), "loader.Entry.Call")
		}
	}
}

func stressTime() time.Duration {
	if testenv.Long() {
		return 10 * time.Second
	}
	return 500 * time.Millisecond
}
