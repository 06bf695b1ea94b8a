//go:build linux && (amd64 || arm64)

package unwindtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/testenv"
)

func needGDB(t *testing.T) {
	if _, err := exec.LookPath("gdb"); err != nil || !testenv.Long() || testenv.Emulated() {
		t.Skip("needs gdb, OPCC_LONG=1 and no emulator")
	}
}

// checkBacktrace stops a command at the plan's costly line, and looks for the caller there.
func checkBacktrace(t *testing.T, caller string, command ...string) {
	needGDB(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	args := []string{"-nx", "-batch", "-ex", "set breakpoint pending on", "-ex", fmt.Sprint("break score.ir:", costlyLine), "-ex", "run", "-ex", "bt"}
	gdb := exec.CommandContext(ctx, "gdb", append(append(args, "--args"), command...)...)
	gdb.Env = append(os.Environ(), "WORKLOAD=steady", "FOLDER="+t.TempDir())
	out, err := gdb.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Regexp(t, fmt.Sprintf(`(?s)\n#0 [^\n]*cell0[^\n]*score.ir:%d\n.* %s .* main.main `, costlyLine, caller), string(out))
}

func TestGDBStopsAtALineInTheJIT(t *testing.T) {
	needGDB(t)
	needNative(t)
	opcc, data := filepath.Join(t.TempDir(), "opcc"), filepath.Join(t.TempDir(), "x.csv")
	out, err := exec.Command("go", "build", "-o", opcc, "github.com/opcc/opcc/cmd/opcc").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NoError(t, os.WriteFile(data, []byte(strings.Repeat("1\n", 1000)), 0o600))
	checkBacktrace(t, `\S*jit.\(\*Func\).Call`, opcc, "run", "testdata/score.ir", "--in", "X="+data, "--gdb")
}
