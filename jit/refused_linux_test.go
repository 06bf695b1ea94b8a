//go:build amd64 || arm64

package jit_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
)

func TestRefusedExecutableMemoryFallsBackToTheInterpreter(t *testing.T) {
	const childVariable = "OPCC_JIT_CHILD"
	prog, _ := compile(t, "axpy")
	native := prog.Backend().ISA
	if native == vir.Go.Name || testenv.Emulated() {
		t.Skip("needs machine code, and no emulator")
	}
	if os.Getenv(childVariable) == "" { // the refusal cannot be undone
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		child.Env = append(os.Environ(), childVariable+"=1")
		out, err := child.CombinedOutput()
		require.NoError(t, err, "%s", out)
		if strings.Contains(string(out), "SKIP") {
			t.Skipf("%s", out)
		}
		return
	}
	// This is systemd's MemoryDenyWriteExecute.
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skip("PR_SET_MDWE:", err)
	}
	prog, f := compile(t, "axpy")
	require.Equal(t, vir.Go.Name, prog.Backend().ISA)
	require.Contains(t, prog.Backend().Reason, "permission denied")
	frame := axpyFrame(t, f)
	require.NoError(t, f.Call(t.Context(), frame))
	require.Equal(t, []float32{12, 24, 36}, retval(t, frame, 0).Float32s())

	_, err := jit.Compile("plan.ir", plan, jit.ISA(native))
	requireFailure(t, err, status.Unimplemented, "permission denied")
}
