// Package plantest runs plans for tests, on every back end that this machine can run or interpret, with guard pages.
package plantest

import (
	"slices"
	"sync"
	"testing"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
)

func init() { compiler.Verify = true }

// NeedSpeed skips a test that would take minutes under an emulator, or in the interpreter.
func NeedSpeed(t *testing.T) {
	if (testenv.Emulated() || len(Native()) == 1) && !testenv.Long() {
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
	return e.Target.Name + scalar.Choose(e.Interpreted, "-interpreted", "") + scalar.Choose(e.Unfused, "-unfused", "")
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
	if testenv.Emulated() {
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

// DotEngines is [Engines] for products of bytes. It has each instruction set both with its dot product and without.
func DotEngines() []Engine {
	engines := Engines()
	for _, target := range vir.All {
		isCovered := func(e Engine) bool {
			return e.Target == target && e.Interpreted || e.Target.OnHost() == target && !e.Interpreted
		}
		if !testenv.Emulated() && !slices.ContainsFunc(engines, isCovered) {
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
