//go:build amd64 || arm64

package jit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/testenv"
)

// pause is linked after the plugin's Go code, so it runs once the plugin's module is in the runtime's list, and before
// plugin.Open looks for it there.
const pause = `#include <fcntl.h>
#include <unistd.h>
__attribute__((constructor)) static void hold(void) {
	if (close(open("linked", O_WRONLY)) == 0) close(open("compiled", O_RDONLY));
}`

func TestFirstCompileAndPluginOpenInAnyOrder(t *testing.T) {
	prog, _ := compile(t, "axpy")
	if _, err := exec.LookPath("gcc"); err != nil || testenv.Emulated() || prog.Backend().Reason != "" {
		t.Skip("needs gcc, registered machine code, and no emulator")
	}
	dir := t.TempDir()
	host, guest, source := filepath.Join(dir, "host"), filepath.Join(dir, "guest.so"), filepath.Join(dir, "pause.c")
	require.NoError(t, os.WriteFile(source, []byte(pause), 0o666))
	for _, args := range [][]string{
		{"build", "-o", host, "./testdata/plugin/host"},
		{"build", "-o", guest, "-buildmode=plugin", "-ldflags=-extldflags=" + source, "./testdata/plugin/guest"},
	} {
		build := exec.CommandContext(t.Context(), "go", args...)
		build.Env = append(os.Environ(), "CGO_ENABLED=1")
		out, err := build.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	for _, order := range []string{"before", "during", "after"} {
		run := exec.CommandContext(t.Context(), host, order, guest)
		run.Dir = t.TempDir()
		if order == "during" {
			require.NoError(t, syscall.Mkfifo(filepath.Join(run.Dir, "linked"), 0o666))
			require.NoError(t, syscall.Mkfifo(filepath.Join(run.Dir, "compiled"), 0o666))
		}
		out, err := run.CombinedOutput()
		require.NoError(t, err, "%s: %s", order, out)
		require.Equal(t, "[2 3] pricing.cell0\n", string(out), order)
	}
}
