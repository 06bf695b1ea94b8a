//go:build linux && (amd64 || arm64)

package unwindtest

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/internal/testing/unwindtest/workload"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

var (
	//go:embed testdata/score.ir
	plan string
	//go:embed testdata/main.go
	userMain string
	//go:embed workload/workload.go
	workloadSource string
)

// The lines of the plan.
const (
	cheapLine  = 2
	costlyLine = 3
)

// route is a way to call the plan.
type route struct {
	kernel  string                       // the name of its kernel
	callers string                       // a pattern for the Go frames between the kernel and the workload
	fault   string                       // a pattern for the report of a fault
	run     func(workload string) folder // runs a workload
}

// folder holds what a workload has written.
type folder string

func (f folder) file(name string) string { return filepath.Join(string(f), name) }

func (f folder) profile(t *testing.T) *profile.Profile {
	data, err := os.ReadFile(f.file(workload.ProfileFile))
	require.NoError(t, err)
	p, err := profile.ParseData(data)
	require.NoError(t, err)
	return p
}

func needNative(t *testing.T) (isa string) {
	if len(plantest.Native()) == 1 {
		t.Skip("this process cannot run machine code")
	}
	return plantest.Native()[0].Target.Name
}

func inProcess(t *testing.T, options ...jit.Option) (jit.Backend, func(workload string) folder) {
	needNative(t)
	prog, err := jit.Compile("score.ir", plan, append(options, jit.Threads(2))...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, prog.Close()) })
	f := prog.Funcs()[0]
	frames := sync.Pool{New: func() any { return f.NewFrame() }}
	score := func(x []float32) (float32, error) {
		frame := frames.Get().(*jit.Frame)
		defer frames.Put(frame)
		if err := frame.SetArg(0, tensor.Of(x, len(x), 1)); err != nil {
			return 0, err
		}
		if err := f.Call(context.Background(), frame); err != nil {
			return 0, err
		}
		s, err := frame.Retval(0)
		return float32(s.Float64()), err
	}
	return prog.Backend(), func(name string) folder {
		dir := t.TempDir()
		require.NoError(t, workload.Run(name, score, dir))
		return folder(dir)
	}
}

func TestJIT(t *testing.T) {
	backend, run := inProcess(t)
	if !backend.Registered {
		t.Skip(backend.Reason)
	}
	route{
		kernel: "score.cell0", callers: `loader.Entry.Call .*jit.\(\*Func\).Call `, run: run,
		fault: `^score.ir:2:1: fault in kernel score.cell0: `,
	}.check(t)
}

func TestGeneratedPackage(t *testing.T) {
	kernel := "user/score.score_cell0_" + needNative(t)
	compiled, err := compiler.Compile("score.ir", plan, compiler.Options{})
	require.NoError(t, err)
	m := gentest.New(t)
	m.Generate("score", compiled)
	require.NoError(t, os.Mkdir(filepath.Join(m.Dir, "workload"), 0o777))
	m.WriteFile("workload/workload.go", workloadSource)
	m.WriteFile("main.go", userMain)
	program := m.Build()
	route{
		kernel: kernel, callers: `user/score.Score `,
		fault: `(?s)\n` + kernel + `\(.*\)\n\t\S*score.ir:2 .*\nuser/score.Score\(.*\nuser/workload.fault\(.*\nmain.main\(`,
		run: func(name string) folder {
			dir := t.TempDir()
			m.Run(program, "WORKLOAD="+name, "FOLDER="+dir)
			return folder(dir)
		},
	}.check(t)
	t.Run("DWARF", func(t *testing.T) { checkDWARF(t, program, compiled) })
	t.Run("gdb", func(t *testing.T) { checkBacktrace(t, `user/score.Score`, program) })
	checkPCSP(t, m, compiled)
}

func (r route) check(t *testing.T) {
	steady := r.run("steady")
	t.Run("profile", func(t *testing.T) {
		byLine, total := r.samples(t, steady.profile(t), r.callers+`.*workload.steady .*workload.Run `)
		require.GreaterOrEqual(t, total, int64(10), "samples in the kernel")
		require.Positive(t, byLine[costlyLine], byLine)
		if testenv.Emulated() {
			t.Skip("an emulator takes signals at the start of a block of code alone, so the shares are not true")
		}
		require.Greater(t, byLine[costlyLine], total*2/3, byLine)
		require.Less(t, byLine[cheapLine], total/4, byLine)
	})
	t.Run("trace", func(t *testing.T) {
		goTool := exec.Command("go", "tool", "trace", "-d=parsed", steady.file(workload.TraceFile))
		if goTool.Err != nil {
			t.Skip(goTool.Err)
		}
		events, err := goTool.CombinedOutput()
		require.NoError(t, err, "%.2000s", events)
		frame := `\t.*\n\t\t.*\n`
		require.Regexp(t, fmt.Sprintf(`StackSample .*\nStack=\n\t%s @ .*\n\t\t\S*score.ir:%d\n(%s)+\t\S*workload.steady @`, r.kernel, costlyLine, frame), string(events))
	})
	t.Run("fault", func(t *testing.T) {
		report, err := os.ReadFile(r.run("fault").file(workload.FaultFile))
		require.NoError(t, err)
		require.Regexp(t, r.fault, string(report))
	})
	t.Run("everything at once", func(t *testing.T) {
		_, total := r.samples(t, r.run("stress").profile(t), `workload.(descend|stress) |\.takeChunks `)
		t.Logf("%d samples in the kernel", total)
	})
}

// samples counts the kernel's samples by line, and checks that each has its callers.
func (r route) samples(t *testing.T, p *profile.Profile, callers string) (byLine map[int64]int64, total int64) {
	byLine = map[int64]int64{}
	var external int64
	for _, s := range p.Sample {
		var stack strings.Builder
		for _, location := range s.Location {
			for _, line := range location.Line {
				stack.WriteString(line.Function.Name + " ")
			}
		}
		if strings.Contains(stack.String(), "_ExternalCode") {
			external += s.Value[0]
		}
		if strings.HasPrefix(stack.String(), r.kernel+" ") {
			at := s.Location[0].Line[0]
			require.Equal(t, "score.ir", filepath.Base(at.Function.Filename))
			require.LessOrEqual(t, at.Function.StartLine, at.Line, "pprof would not list the line")
			require.Regexp(t, callers, stack.String())
			byLine[at.Line] += s.Value[0]
			total += s.Value[0]
		}
	}
	// A test binary that links the C library starts its threads there, and a rare sample lands in that.
	require.LessOrEqual(t, external, int64(2), "samples that Go could not name")
	return byLine, total
}

func TestUnregisteredCodeIsKnownByItsLabel(t *testing.T) {
	backend, run := inProcess(t, jit.Unregistered())
	require.False(t, backend.Registered)
	var labelled, total int64
	for _, s := range run("steady").profile(t).Sample {
		if total += s.Value[0]; s.HasLabel("opcc", "score") {
			labelled += s.Value[0]
		}
	}
	require.Greater(t, labelled, total/2)
}
