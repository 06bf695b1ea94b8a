//go:build (linux || darwin || windows) && (amd64 || arm64)

package loader

import (
	"fmt"
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/runtime/loader/execmem"
	"github.com/opcc/opcc/internal/runtime/loader/symtab"
	"github.com/opcc/opcc/internal/testing/steptest"
	"github.com/opcc/opcc/marks"
	"github.com/opcc/opcc/status"
)

const host = marks.Arch(runtime.GOARCH)

func sample(name string, line int) object.Symbol {
	return object.Symbol{Name: name, File: "plan.ir", Kernel: steptest.Sample(host, 32, line)}
}

func mustLoad(t testing.TB, options Options, symbols ...object.Symbol) *Program {
	t.Helper()
	p, err := Load(symbols, options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

func needRegistration(t testing.TB) {
	if err := symtab.Check(); err != nil {
		t.Skip(err)
	}
}

// job is the block of a sample kernel.
type job struct {
	rounds uint64
	target *uint64
}

func (j job) run(e Entry) { e.Call((*uint64)(unsafe.Pointer(&j))) }

// spin runs a sample kernel and returns what it stored.
//
//go:noinline
func spin(e Entry, rounds uint64) (result uint64) {
	job{rounds, &result}.run(e)
	return result
}

// place returns what the runtime says of pc.
func place(pc uintptr) string {
	frame, _ := runtime.CallersFrames([]uintptr{pc + 1}).Next()
	return fmt.Sprintf("%s %s:%d", frame.Function, frame.File, frame.Line)
}

func TestKernelsRunAndReachTheirPools(t *testing.T) {
	for _, options := range []Options{{}, {Unregistered: true}, {GDB: true}} {
		p := mustLoad(t, options, sample("plan.a", 1), sample("plan.b", 5))
		for i := range 2 {
			require.Zero(t, p.Entry(i)%object.Align)
			require.EqualValues(t, uint64(steptest.SampleConstant), spin(p.Entry(i), 3))
		}
	}
}

func TestCallsAllocateNothing(t *testing.T) {
	e := mustLoad(t, Options{}, sample("plan.a", 1)).Entry(0)
	var err error
	require.Zero(t, testing.AllocsPerRun(100, func() { err = Guard(func() { spin(e, 1) }) }))
	require.NoError(t, err)
}

func TestRuntimeKnowsEveryInstruction(t *testing.T) {
	needRegistration(t)
	long := sample("plan.long", 1) // spans pages, goes up and down, repeats lines and starts its table late
	long.Kernel = &object.Kernel{Frame: long.Kernel.Frame, Code: make([]byte, 3*execmem.PageSize)}
	long.Kernel.Frame.Offsets[marks.EpilogueEnd] = len(long.Kernel.Code)
	for i := 1; i < 16; i++ {
		long.Kernel.Lines = append(long.Kernel.Lines, object.Line{Offset: i * 700, Line: i / 2 * 7919 % 1000})
	}
	other := sample("other.c", 300)
	other.File = "dir/other.ir"
	symbols := []object.Symbol{sample("plan.a", 1), long, other, sample("plan.d", 9)}
	p := mustLoad(t, Options{}, symbols...)
	require.NoError(t, p.Unregistered())
	for i, s := range symbols {
		for offset := range s.Kernel.Code {
			pc := uintptr(p.Entry(i)) + uintptr(offset)
			require.Equal(t, fmt.Sprintf("%s %s:%d", s.Name, s.File, s.Kernel.LineAt(offset)), place(pc))
			require.EqualValues(t, p.Entry(i), runtime.FuncForPC(pc).Entry())
		}
	}
}

func TestOptingOutHidesTheCodeAndSaysWhy(t *testing.T) {
	p := mustLoad(t, Options{Unregistered: true}, sample("plan.a", 1))
	require.ErrorContains(t, p.Unregistered(), "turned off")
	require.Nil(t, runtime.FuncForPC(uintptr(p.Entry(0))))
}

func TestNamesStayText(t *testing.T) {
	needRegistration(t)
	s := sample("plan.a[\n\x00é", 1)
	s.File = "a[1]\x00.ir"
	require.Equal(t, "plan.a___é a[1]_.ir:1", place(uintptr(mustLoad(t, Options{}, s).Entry(0))))
}

func TestProgramMayBeEmptyAndClosedTwice(t *testing.T) {
	require.NoError(t, mustLoad(t, Options{GDB: true}).Close())
	require.NoError(t, mustLoad(t, Options{GDB: true}, sample("plan.a", 1)).Close())
}

func TestForeignCodeIsUnavailable(t *testing.T) {
	foreign := map[marks.Arch]marks.Arch{marks.AMD64: marks.ARM64, marks.ARM64: marks.AMD64}[host]
	_, err := Load([]object.Symbol{{Name: "plan.a", Kernel: steptest.Sample(foreign, 16, 1)}}, Options{})
	require.ErrorIs(t, err, ErrUnavailable)
	require.ErrorIs(t, err, status.Unimplemented)
}

func TestMalformedKernelsAreRefused(t *testing.T) {
	for want, damage := range map[string]func(*object.Kernel){
		"EPILOGUE_END is at": func(k *object.Kernel) { k.Code = k.Code[4:] },
		"the pool is at":     func(k *object.Kernel) { k.PoolOffset = 0 },
		"out of order":       func(k *object.Kernel) { k.Lines[1].Offset = 0 },
		"a multiple of":      func(k *object.Kernel) { k.Frame.Size = 3 },
	} {
		s := sample("plan.a", 1)
		damage(s.Kernel)
		_, err := Load([]object.Symbol{s}, Options{})
		require.ErrorIs(t, err, status.InvalidArguments)
		require.ErrorContains(t, err, want)
	}
}

func BenchmarkCall(b *testing.B) {
	e := mustLoad(b, Options{}, sample("plan.a", 1)).Entry(0)
	j := job{1, new(uint64)}
	for b.Loop() {
		j.run(e)
	}
}

func BenchmarkLoadAndClose(b *testing.B) {
	symbols := []object.Symbol{sample("plan.a", 1), sample("plan.b", 5)}
	for b.Loop() {
		p, err := Load(symbols, Options{})
		require.NoError(b, err)
		require.NoError(b, p.Close())
	}
}

func BenchmarkLookUpAmong10000Programs(b *testing.B) {
	oldest := uintptr(mustLoad(b, Options{}, sample("plan.a", 1)).Entry(0))
	for range 10_000 {
		mustLoad(b, Options{}, sample("plan.b", 1))
	}
	for b.Loop() {
		runtime.FuncForPC(oldest)
	}
}
