package jit

import (
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/execute"
)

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
	if os.Getenv("OPCC_LONG") == "" || os.Getenv("OPCC_EXEC") != "" {
		t.Skip("needs OPCC_LONG=1 and no emulator")
	}
	for _, c := range largeCalls {
		times := timeEntries(t, c)
		t.Logf("%-32s %5d entries, the longest %v", c.name, len(times), slices.Max(times))
		require.Less(t, slices.Max(times), time.Millisecond, c.name)
	}
}
