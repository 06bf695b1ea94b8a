//go:build amd64 || arm64

package loader

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/runtime/loader/execmem"
	"github.com/opcc/opcc/internal/testing/steptest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/marks"
)

// needNative skips a test that looks at its process from outside, where that is an emulator's.
func needNative(t *testing.T) {
	own, err := os.Executable()
	require.NoError(t, err)
	task, err := os.Readlink(fmt.Sprintf("/proc/self/task/%d/exe", os.Getpid()))
	require.NoError(t, err)
	if own != task {
		t.Skipf("the test runs under %s", task)
	}
}

// footprint returns the process's mappings, and its resident bytes.
func footprint(t *testing.T) (mappings string, resident int) {
	debug.FreeOSMemory()
	maps, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	var size int
	_, err = fmt.Sscan(string(statm), &size, &resident)
	require.NoError(t, err)
	return string(maps), resident * execmem.PageSize
}

func TestLoadingAndClosingLeavesMemoryAndMappingsFlat(t *testing.T) {
	needNative(t)
	from, rounds := &pool{codeSize: 1 << 20, recordSize: 1 << 20}, 10_000
	if testenv.Long() {
		from, rounds = &shared, 200_000
	}
	churn := func() (mappings, resident int) {
		for i := range rounds {
			p := loadFrom(t, from, sample(fmt.Sprintf("plan.%01000d", i), 1))
			spin(p.Entry(0), 1)
			require.NoError(t, p.Close())
		}
		maps, resident := footprint(t)
		require.NotContains(t, maps, "rwx")
		return strings.Count(maps, "\n"), resident
	}
	mappings, resident := churn()
	laterMappings, laterResident := churn()
	t.Logf("%d more rounds: %d to %d mappings, %d to %d KiB", rounds, mappings, laterMappings, resident>>10, laterResident>>10)
	require.Less(t, laterMappings-mappings, 10)
	require.Less(t, laterResident-resident, 6<<20, "a leak of the names alone would be larger")
}

const roleVariable = "OPCC_LOADER_ROLE"

func TestRefusedMemoryIsUnavailable(t *testing.T) {
	needNative(t)
	if os.Getenv(roleVariable) == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		cmd.Env = append(os.Environ(), roleVariable+"=refused")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		if strings.Contains(string(out), "SKIP") {
			t.Skipf("%s", out)
		}
		return
	}
	// This is systemd's MemoryDenyWriteExecute. It cannot be undone, hence the child.
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skip("PR_SET_MDWE:", err)
	}
	_, err := Load([]object.Symbol{sample("plan.a", 1)}, Options{})
	require.ErrorIs(t, err, ErrUnavailable)
	require.Zero(t, shared.arenas[0].inUse)
}

func TestPerfMapListsTheKernels(t *testing.T) {
	t.Cleanup(func() { require.NoError(t, os.Remove(perfMapPath())) })
	a, b := sample("plan.a", 1), sample("plan.b\n0 1 forged", 1)
	first, second := mustLoad(t, Options{PerfMap: true}, a), mustLoad(t, Options{PerfMap: true}, b)
	got, err := os.ReadFile(perfMapPath())
	require.NoError(t, err)
	want := fmt.Sprintf("%x %x plan.a\n%x %[2]x plan.b_0 1 forged\n", first.Entry(0), len(a.Kernel.Code), second.Entry(0))
	require.True(t, strings.HasSuffix(string(got), want), "%s", got)
}

func TestGDBUnwindsFromEveryInstruction(t *testing.T) {
	if os.Getenv(roleVariable) != "" {
		gone := mustLoad(t, Options{GDB: true}, sample("gone", 1))
		p := mustLoad(t, Options{GDB: true}, sample("plan.a", 1), sample("target", 10))
		require.NoError(t, gone.Close())
		spin(p.Entry(1), 1)
		return
	}
	needNative(t)
	if _, err := exec.LookPath("gdb"); err != nil || !testenv.Long() || host != marks.AMD64 {
		t.Skip("needs gdb, amd64 and OPCC_LONG=1")
	}
	binary := filepath.Join(t.TempDir(), "loader.test") // the running one has no symbols
	out, err := exec.Command("go", "test", "-c", "-o", binary).CombinedOutput()
	require.NoError(t, err, "%s", out)

	const steps = 13
	script := "set breakpoint pending on\nbreak __jit_debug_register_code\nrun\ncontinue\ncontinue\ndelete\nbreak *target\ncontinue\n" +
		strings.Repeat("bt 4\nstepi\n", steps) + "info functions ^gone$\n"
	args := []string{"-nx", "-batch"}
	for line := range strings.Lines(script) {
		args = append(args, "-ex", strings.TrimSpace(line))
	}
	gdb := exec.Command("gdb", append(args, "--args", binary, "-test.run=^"+t.Name()+"$")...)
	gdb.Env = append(os.Environ(), roleVariable+"=debugged", "GODEBUG=asyncpreemptoff=1")
	out, err = gdb.CombinedOutput()
	require.NoError(t, err, "%s", out)
	t.Logf("%s", out)
	backtrace := regexp.MustCompile(`#0 .*target \(\) at plan.ir:1[012]\n#1 .*Entry.Call .*\n#2 .*job.run .*\n#3 .*loader.spin `)
	require.Len(t, backtrace.FindAll(out, -1), steps)
	require.Contains(t, string(out), fmt.Sprintf("plan.ir:%d\n#1", 10+steptest.SampleStoreLine))
	require.NotContains(t, string(out), "gone()")
}
