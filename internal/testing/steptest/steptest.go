package steptest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/marks"
)

// Kernel is a kernel in the child's memory.
type Kernel struct {
	Name  string
	Entry uintptr
	Frame marks.Frame
}

// A Scenario runs in the child. It prepares kernels, and returns them with a function that calls each at least
// once, on its own goroutine. Every call is stepped through, at up to a millisecond an instruction.
type Scenario func() (kernels []Kernel, run func())

// Check shows that the marks of the scenario's kernels hold at every instruction, and that they would not
// if any one were moved by an instruction.
func Check(t *testing.T, scenario Scenario) {
	t.Helper()
	for _, call := range Record(t, scenario) {
		require.NoError(t, call.Verify(call.Frame))
		for _, moved := range call.MovedMarks() {
			require.Error(t, call.Verify(moved), "%s: the marks %v pass as well as %v", call.Name, moved.Offsets, call.Frame.Offsets)
		}
	}
}

const (
	childVariable = "OPCC_STEPTEST_CHILD"
	childTimeout  = 5 * time.Minute
)

// Record returns the calls that the scenario makes. A test or subtest can use it once: the child runs
// the test up to this point, then the scenario, and exits.
func Record(t *testing.T, scenario Scenario) []Call {
	t.Helper()
	if os.Getenv(childVariable) != "" {
		runChild(t, scenario)
	}
	runtime.LockOSThread() // a tracee obeys one thread
	defer runtime.UnlockOSThread()

	var output strings.Builder
	kernels, calls, err := traceChild(t, &output)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skipf("cannot single-step here: %v", err)
	}
	require.NoError(t, err, "the child printed:\n%s", &output)
	require.NotEmpty(t, kernels, "the scenario has no kernel")
	for _, k := range kernels {
		require.True(t, slices.ContainsFunc(calls, func(c Call) bool { return c.Entry == k.Entry }), "%s was never called", k.Name)
	}
	return calls
}

// announcement is what the child sends to the parent when its kernels are ready.
type announcement struct {
	Thread  int
	Kernels []Kernel
}

func runChild(t *testing.T, scenario Scenario) {
	runtime.LockOSThread()
	kernels, run := scenario()
	const firstExtraFile = 3
	require.NoError(t, json.NewEncoder(os.NewFile(firstExtraFile, "parent")).Encode(announcement{threadID(), kernels}))
	require.NoError(t, awaitTracer())
	run()
	if t.Failed() {
		t.FailNow()
	}
	syscall.Exit(0) // package testing forbids os.Exit(0)
}

func traceChild(t *testing.T, output io.Writer) ([]Kernel, []Call, error) {
	fromChild, toParent, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer fromChild.Close()
	ctx, cancel := context.WithTimeout(t.Context(), childTimeout)
	defer cancel()
	cmd := rerun(ctx, t)
	cmd.Env = append(cmd.Env, childVariable+"=1", "GODEBUG="+os.Getenv("GODEBUG")+",asyncpreemptoff=1")
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = output, output, []*os.File{toParent}

	child, err := start(cmd)
	_ = toParent.Close()
	if err != nil {
		return nil, nil, err
	}
	var ready announcement
	var calls []Call
	if err = json.NewDecoder(fromChild).Decode(&ready); err == nil {
		calls, err = recordCalls(child, ready)
	}
	if err != nil {
		cancel()
	}
	return ready.Kernels, calls, errors.Join(err, child.wait())
}

// rerun returns a command that runs the current test alone, in a new process.
func rerun(ctx context.Context, t *testing.T) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(ctx, self, "-test.run", pattern)
	cmd.Env = os.Environ()
	return cmd
}
