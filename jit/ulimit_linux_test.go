//go:build (amd64 || arm64) && !race

package jit_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestResultsPastAnRlimitAreRefused(t *testing.T) {
	const childVariable, megabyte, room = "OPCC_JIT_RLIMIT", 1 << 20, 400
	resources := map[string]int{"VmSize": syscall.RLIMIT_AS, "VmData": syscall.RLIMIT_DATA}
	field := os.Getenv(childVariable)
	if testenv.Emulated() {
		t.Skip("an emulator ignores these limits")
	}
	if field == "" { // a slip ends the process
		for field := range resources {
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			// Threads take some of the room, and with cgo each may take an arena for malloc.
			child.Env = append(os.Environ(), childVariable+"="+field, "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1")
			out, err := child.CombinedOutput()
			require.NoError(t, err, "%s: %s", field, out)
		}
		return
	}
	prog, err := jit.Compile("p.ir", "func f(n: int) -> (Y: f64[n, 128]) { Y = matrix(n, n, 128) }")
	require.NoError(t, err)
	run := func(megabytes int) ([]tensor.Tensor, error) {
		return prog.Funcs()[0].Run(t.Context(), tensor.Scalar(megabytes*1024))
	}
	report, err := os.ReadFile("/proc/self/status")
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(report), field+":")
	var kilobytes uint64
	_, err = fmt.Sscan(rest, &kilobytes)
	require.NoError(t, err)
	limit := kilobytes*1024 + room*megabyte
	require.NoError(t, syscall.Setrlimit(resources[field], &syscall.Rlimit{Cur: limit, Max: limit}))

	_, err = run(room + 100)
	requireFailure(t, err, status.OutOfMemory, "ulimit")
	_, err = jit.Compile("p.ir", "const C = matrix(1, 8000, 8000)")
	require.ErrorIs(t, err, status.OutOfMemory)
	for range 30 {
		_, err = run(room / 12)
		require.NoError(t, err, "garbage does not count")
	}
	var kept [][]tensor.Tensor
	for err == nil {
		var results []tensor.Tensor
		results, err = run(room / 10)
		kept = append(kept, results)
	}
	require.ErrorIs(t, err, status.OutOfMemory)
	require.Greater(t, len(kept), 1)
}
