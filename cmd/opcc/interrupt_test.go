//go:build linux || darwin

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestInterruptKeepsEarlierOutput(t *testing.T) {
	const endless = `func spin(x: f64) -> (y: f64) {
  y = x
  while (y > 0) { y = sqrt(y) }
}`
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("spin.ir", 0o666))
	require.NoError(t, os.WriteFile("y.csv", []byte("earlier"), 0o666))
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "opcc", "run", "spin.ir", "--in", "x=2", "--out", "y=y.csv")
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	// Writing to the pipe waits until opcc reads it, by when it catches interrupts.
	require.NoError(t, os.WriteFile("spin.ir", []byte(endless), 0o666))
	time.Sleep(100 * time.Millisecond)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())

	require.Equal(t, "opcc: interrupted\n", stderr.String())
	require.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode())
	kept, err := os.ReadFile("y.csv")
	require.NoError(t, err)
	require.Equal(t, "earlier", string(kept))
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Len(t, left, 2)
}

// A read from a pipe looks at no context, so it stands for any stage that does not.
func TestFirstInterruptStopsEveryCommand(t *testing.T) {
	for _, args := range [][]string{
		{"compile", "p.ir", "-o", "a/b"}, {"check", "p.ir"}, {"explain", "p.ir", "--html", "p.html"}, {"marks", "p.ir"},
		{"run", "p.ir", "--cpuprofile", "cpu.pprof"}, {"bench", "p.ir"}, {"fmt", "-w", "w.csv"}, {"inspect", "w.csv"},
	} {
		t.Run(args[0], func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "opcc", args...)
			cmd.Dir = t.TempDir()
			plan := "const W = read('w.csv')\nfunc f() -> (s: f64) { s = sum(W) }"
			require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "p.ir"), []byte(plan), 0o666))
			require.NoError(t, syscall.Mkfifo(filepath.Join(cmd.Dir, "w.csv"), 0o666))
			require.NoError(t, cmd.Start())
			pipe, err := os.OpenFile(filepath.Join(cmd.Dir, "w.csv"), os.O_WRONLY, 0)
			require.NoError(t, err)
			defer pipe.Close()
			require.NoError(t, cmd.Process.Signal(os.Interrupt))
			require.Error(t, cmd.Wait())
			require.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode())
			left, err := os.ReadDir(cmd.Dir)
			require.NoError(t, err)
			require.Len(t, left, 2)
		})
	}
}
