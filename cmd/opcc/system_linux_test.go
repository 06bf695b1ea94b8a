//go:build (amd64 || arm64) && !race

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/testenv"
)

func TestRefusedExecutableMemoryIsReportedOnce(t *testing.T) {
	const childVariable = "OPCC_CLI_CHILD"
	if vir.Host() == vir.Go || testenv.Emulated() {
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
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("p.ir", []byte("func f(x: f64[n]) -> (s: f64) { s = sum(x * x) }"), 0o666))
	require.NoError(t, os.WriteFile("s.dml", []byte("X = rand(rows=3, cols=3); print(sum(X * X)); print(max(X + 1))"), 0o666))
	warnings := func(args ...string) int {
		out, err := exec.CommandContext(t.Context(), "opcc", args...).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return strings.Count(string(out), "opcc: warning: executable memory is unavailable")
	}
	require.Zero(t, warnings("run", "p.ir", "--in", "x=2"))
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skip("PR_SET_MDWE:", err)
	}
	require.Equal(t, 1, warnings("run", "p.ir", "--in", "x=2"))
	require.Equal(t, 1, warnings("bench", "p.ir", "--size", "n=4", "--time", "1ms"))
	require.Equal(t, 1, warnings("run", "s.dml"))
	require.Zero(t, warnings("run", "s.dml", "--isa", "go"))
}

func TestWhatUlimitForbidsIsAnError(t *testing.T) {
	if testenv.Emulated() {
		t.Skip("an emulator ignores these limits")
	}
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"p.ir":  "func f(n: int) -> (Y: f64[n, n]) { Y = matrix(1, n, n) }",
		"q.ir":  "func f(X: f64[n, d]) -> (s: f64) { s = sum(X) }",
		"s.dml": "L = list(); for (i in 1:1000) L = append(L, matrix(i, 1000, 1000)); print(length(L))",
		"x.mtx": "%%MatrixMarket matrix coordinate real general\n10000 10000 1\n1 1 1\n",
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
	for _, args := range []string{"p.ir --in n=10000", "q.ir --in X=x.mtx", "s.dml"} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -d 400000; GOMAXPROCS=2 exec opcc run "+args)
		out, _ := cmd.CombinedOutput()
		require.Equal(t, exitError, cmd.ProcessState.ExitCode(), "%s: %s", args, out)
		require.Contains(t, string(out), "memory limit", args)
	}
}
