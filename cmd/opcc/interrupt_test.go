//go:build linux || darwin

package main

import (
	"os"
	"os/exec"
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
