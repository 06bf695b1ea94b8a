// Package plantest runs plans for tests, by every way that this machine can, on guarded memory.
package plantest

import (
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/jit"
)

func init() { compiler.Verify = true }

// Long reports whether the slow tests are asked for.
func Long() bool { return os.Getenv("OPCC_LONG") != "" }

// Emulated reports whether the test runs under the emulator that OPCC_EXEC names, where it should do less.
func Emulated() bool { return os.Getenv("OPCC_EXEC") != "" }

// NeedSpeed skips a test that would take minutes under an emulator, or in the interpreter.
func NeedSpeed(t *testing.T) {
	if (Emulated() || len(Native()) == 1) && !Long() {
		t.Skip("too slow without machine code on a real processor: set OPCC_LONG=1")
	}
}

// Engine is one way to run a plan.
type Engine struct {
	Target *vir.Target
	// Interpreted says that the kernels are lowered for the target, but run by the interpreter. That tests the loops
	// of an instruction set that this machine lacks.
	Interpreted bool
	Unfused     bool // needs Interpreted
	Threads     int  // 1 if 0
}

func (e Engine) String() string {
	return e.Target.Name + rt.Choose(e.Interpreted, "-interpreted", "") + rt.Choose(e.Unfused, "-unfused", "")
}

// Native returns an engine for each instruction set that this machine runs, the best first. The last is plain Go.
var Native = sync.OnceValue(func() (engines []Engine) {
	for _, target := range vir.Targets {
		if prog, err := jit.Compile("probe.ir", "", jit.ISA(target.Name)); err == nil && prog.Close() == nil {
			engines = append(engines, Engine{Target: target})
		}
	}
	return engines
})

// Engines returns an engine for every instruction set. Under an emulator, it returns the best native one alone.
func Engines() []Engine {
	if Emulated() {
		return Native()[:1]
	}
	engines := slices.Clone(Native())
	for _, target := range vir.Targets {
		if !slices.Contains(engines, Engine{Target: target}) {
			engines = append(engines, Engine{Target: target, Interpreted: true})
		}
	}
	return engines
}

// Each runs a subtest for each engine.
func Each(t *testing.T, test func(*testing.T, Engine)) {
	for _, e := range Engines() {
		t.Run(e.String(), func(t *testing.T) { test(t, e) })
	}
}
