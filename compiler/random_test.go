package compiler_test

import (
	"flag"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/randplan"
	"github.com/opcc/opcc/internal/testing/testenv"
)

// TestMain seeds the random plans. -rapid.seed and -rapid.checks ask for others, or more.
func TestMain(m *testing.M) {
	checks := 40
	if testenv.Long() {
		checks = 2000
	} else if testenv.Emulated() {
		checks = 15
	}
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var featureSets = map[string]randplan.Features{
	"basic":     randplan.Basic,
	"special":   randplan.Maths | randplan.Special,
	"pressure":  randplan.Pressure,
	"reorg":     randplan.Reorg | randplan.Control,
	"sparse":    randplan.Sparse | randplan.Maths | randplan.Special,
	"carried":   randplan.Sparse | randplan.Control | randplan.Reorg,
	"opcodes":   randplan.Opcodes,
	"layers":    randplan.Layers | randplan.Reorg,
	"constants": randplan.Constants | randplan.Maths | randplan.Special | randplan.Reorg,
	"tensors":   randplan.Tensors,
	"stacks":    randplan.Tensors | randplan.Control | randplan.Special | randplan.Constants,
	"all":       randplan.All,
}

func TestRandomPlansMatchTheReference(t *testing.T) {
	engines := append(plantest.Engines(), plantest.Engine{Target: vir.AVX2, Interpreted: true, Unfused: true})
	for name, features := range featureSets {
		t.Run(name, func(t *testing.T) {
			if t.Parallel(); features&randplan.Sparse != 0 && strconv.IntSize < 64 {
				t.Skip("the back ends read indices of 8 bytes")
			}
			rapid.Check(t, func(t *rapid.T) {
				c := randplan.Generator(features).Draw(t, "case")
				for _, e := range engines {
					t.Log("on", e)
					e.Compile(t, c.Source()).Check(t, c.Args, c.Want)
				}
			})
		})
	}
}

// requireSameBits checks that each pair of engines agrees on random plans.
func requireSameBits(t *testing.T, features randplan.Features, pairs [][2]plantest.Engine) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c := randplan.Generator(features).Draw(t, "case")
		args := plantest.Tensors(c.Args)
		for _, pair := range pairs {
			plantest.SameBits(t, pair[0].Compile(t, c.Source()).Run(t, args...), pair[1].Compile(t, c.Source()).Run(t, args...), "on "+pair[1].String())
		}
	})
}

// The interpreter defines each instruction set's bits, so this judges the register allocator and the back end.
func TestMachineCodeGivesTheInterpretersBits(t *testing.T) {
	var pairs [][2]plantest.Engine
	for _, e := range machineCode(t) {
		pairs = append(pairs, [2]plantest.Engine{{Target: e.Target, Interpreted: true}, e})
	}
	requireSameBits(t, randplan.Maths|randplan.Special|randplan.Pressure|randplan.Layers|randplan.Sparse|randplan.Tensors, pairs)
}

// machineCode returns the native engines that have a back end, and skips the test if there are none.
func machineCode(t *testing.T) []plantest.Engine {
	native := plantest.Native()
	if len(native) == 1 {
		t.Skip("this machine has no back end")
	}
	return native[:len(native)-1]
}

// Fusion may reorder sums, and round a multiplication with the addition that takes it. It may change nothing else.
func TestFusedGivesTheBitsOfUnfused(t *testing.T) {
	var pairs [][2]plantest.Engine
	for _, e := range plantest.Engines() {
		target := *e.Target
		target.FastFMA = false
		pairs = append(pairs, [2]plantest.Engine{{Target: &target, Interpreted: true, Unfused: true}, {Target: &target, Interpreted: true}})
	}
	const features = randplan.NoSums | randplan.Special | randplan.Control
	t.Run("matrices", func(t *testing.T) { requireSameBits(t, features|randplan.Maths|randplan.Reorg, pairs) })
	t.Run("tensors", func(t *testing.T) { requireSameBits(t, features|randplan.Tensors, pairs) })
}

func TestPrintedOpcodesGiveTheSameResults(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c := randplan.Generator(randplan.Tensors|randplan.Control|randplan.Constants).Draw(t, "case")
		prog, err := compiler.Compile("test.ir", c.Source(), compiler.Options{})
		require.NoError(t, err)
		t.Log(prog.Ops())
		plantest.Native()[0].Compile(t, prog.Ops()).CheckFenced(t, &plantest.Fence{}, c.Args, c.Want)
	})
}
