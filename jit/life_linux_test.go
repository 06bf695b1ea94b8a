package jit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// compileRound compiles a formula that no other round has, so that stale code would give a wrong sum.
func compileRound(round int, options ...Option) (*Program, error) {
	return CompileExpr(fmt.Sprintf("sum(max(x, %d))", round), "x: f64[n]", append(options, Threads(2))...)
}

func callRound(ctx context.Context, prog *Program, round int, zeros []float64) error {
	f := prog.Funcs()[0]
	frame := f.NewFrame()
	if err := cmp.Or(frame.SetArg(0, tensor.Of(zeros, len(zeros), 1)), f.Call(ctx, frame)); err != nil {
		return err
	}
	got, err := frame.Retval(0)
	if want := float64(round) * float64(len(zeros)); err == nil && got.Float64() != want {
		return fmt.Errorf("round %d gave %v, not %v", round, got, want)
	}
	return err
}

// spreadCells is enough work to be spread over goroutines.
const spreadCells = 1 << 19

func TestCompilesCallsAndClosesAtOnce(t *testing.T) {
	const workers = 4
	zeros, rounds := make([]float64, spreadCells), scalar.Choose(testenv.Emulated(), 3, 30)
	failures := make([]error, workers)
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			for i := 0; i < rounds && failures[worker] == nil; i++ {
				failures[worker] = raceWithClose(t.Context(), i*workers+worker, zeros)
			}
		})
	}
	running.Wait()
	require.NoError(t, errors.Join(failures...))
}

// raceWithClose calls a new program from two goroutines, each of which closes it. A call is right, or is refused.
func raceWithClose(ctx context.Context, round int, zeros []float64) error {
	prog, err := compileRound(round, GDB())
	if err != nil {
		return err
	}
	ended := make(chan error)
	for _, cells := range []int{len(zeros), 5} {
		go func() {
			err := cmp.Or(callRound(ctx, prog, round, zeros[:cells]), callRound(ctx, prog, round, zeros[:cells]))
			if errors.Is(err, status.NotReady) {
				err = nil
			}
			ended <- errors.Join(err, prog.Close())
		}()
	}
	return errors.Join(<-ended, <-ended)
}

// footprint is what a process holds.
type footprint struct{ mappings, residentKiB, heapKiB int }

func measureFootprint(t *testing.T) (f footprint) {
	runtime.GC() // a pool gives its memory back in two collections
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	maps, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	var size, resident int
	_, err = fmt.Sscan(string(statm), &size, &resident)
	require.NoError(t, err)
	return footprint{strings.Count(string(maps), "\n"), resident * os.Getpagesize() >> 10, int(stats.HeapAlloc >> 10)}
}

func TestRoundsOfCompileCallAndCloseLeaveNothingBehind(t *testing.T) {
	if testenv.Emulated() {
		t.Skip("the process is the emulator's")
	}
	rounds, zeros, goroutines := scalar.Choose(testenv.Long(), 100_000, 500), make([]float64, spreadCells), runtime.NumGoroutine()
	churn := func(rounds int) footprint {
		for round := range rounds {
			prog, err := compileRound(round)
			require.NoError(t, err)
			require.NoError(t, callRound(t.Context(), prog, round, zeros[:scalar.Choose(round%100 == 0, spreadCells, 9)]))
			require.NoError(t, prog.Close())
		}
		return measureFootprint(t)
	}
	before, after := churn(rounds/5), churn(rounds)
	runtime.KeepAlive(zeros)
	t.Logf("%d rounds: from %+v to %+v", rounds, before, after)
	require.Less(t, after.mappings-before.mappings, 20)
	require.Less(t, after.heapKiB-before.heapKiB, 256)
	require.Less(t, after.residentKiB-before.residentKiB, 6<<10)
	require.Eventually(t, func() bool {
		const checker = 1 // this function's own
		return runtime.NumGoroutine() <= goroutines+checker
	}, 10*time.Second, time.Millisecond)
}
