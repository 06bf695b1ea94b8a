package jit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/steptest"
	"github.com/opcc/opcc/tensor"
)

// templatePlans holds a function of one kernel for each template, with a place for statements that set Z.
var templatePlans = []struct {
	template fused.Template
	plan     string
	args     [][2]int
}{
	{fused.Cell, "func f(X: f32[n, 1]) -> (Y: f32[n, 1]) { %s; Y = Z * 3 }", [][2]int{{3, 1}}},
	{fused.MultiAgg, "func f(X: f32[n, 1]) -> (a: f32, b: f32) { %s; a = min(Z); b = max(Z) }", [][2]int{{3, 1}}},
	{fused.Row, "func f(X: f32[n, 3]) -> (Y: f32[n, 3]) { %s; Y = Z / rowSums(Z) }", [][2]int{{1, 3}}},
	{fused.Product, "func f(X: f32[n, 4], W: f32[4, 8]) -> (Y: f32[n, 8]) { %s; Y = Z %%*%% W }", [][2]int{{1, 4}, {4, 8}}},
}

// crowding returns statements that keep more values live than any processor has registers.
func crowding() string {
	var statements, terms []string
	for i := range 34 {
		statements = append(statements, fmt.Sprintf("V%d = X + %d", i, i+1))
		terms = append(terms, fmt.Sprint("V", i))
	}
	return fmt.Sprintf("%s; P = %s; Z = P / %s", strings.Join(statements, "; "), strings.Join(terms, " + "), strings.Join(terms, " / "))
}

func TestMarksHoldAtEveryInstructionOfEveryTemplate(t *testing.T) {
	for _, target := range []*vir.Target{vir.AVX512, vir.AVX2, vir.NEON} {
		t.Run(target.Name, func(t *testing.T) {
			if !target.RunsHere() {
				t.Skip("this processor lacks the instructions")
			}
			steptest.Check(t, func() (kernels []steptest.Kernel, run func()) {
				var calls []func()
				for _, c := range templatePlans {
					for _, spills := range []bool{false, true} {
						plan := fmt.Sprintf(c.plan, scalar.Choose(spills, crowding(), "Z = X + 1"))
						k, call := starved(t, target, plan, c.template, spills, c.args)
						kernels, calls = append(kernels, k), append(calls, call)
					}
				}
				return kernels, func() {
					for _, call := range calls {
						call()
					}
				}
			})
		})
	}
}

// starved loads a plan's one kernel, and returns a function that runs it without fuel, so that it yields at each poll.
func starved(t *testing.T, target *vir.Target, plan string, template fused.Template, spills bool, shapes [][2]int) (steptest.Kernel, func()) {
	name := fmt.Sprintf("%s (spills: %t)", template, spills)
	compiled, err := compiler.Compile("plan.ir", plan, compiler.Options{})
	require.NoError(t, err)
	s := compiled.Funcs[0]
	require.Len(t, s.Fused.Groups, 1, name)
	require.Equal(t, template, s.Fused.Groups[0].Template)
	lowered := compiler.Lower(s.Fused.Groups[0], target)

	code, err := compiler.Assemble(lowered, false)
	require.NoError(t, err)
	require.Equal(t, spills, code.UsedBytes-lowered.BlockBytes >= target.VectorBytes, name) // a stray integer does not count

	p := &Program{}
	kernels, err := p.kernels(compiled, target, &config{isa: target.Name})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	native, resumes := kernels[0].Code, 0
	kernels[0].Code = func(block *uint64) {
		words := controlWords(block)
		for words[rt.FuelWord] = 0; ; words[rt.FuelWord], resumes = 0, resumes+1 {
			if native(block); words[rt.ResumeWord] == 0 {
				return
			}
		}
	}
	f, err := execute.New(s, kernels, execute.Options{Threads: 1})
	require.NoError(t, err)
	return steptest.Kernel{Name: name, Entry: uintptr(p.code.Entry(0)), Frame: code.Frame}, func() {
		_, err := f.Run(t.Context(), zeros(shapes)...)
		require.NoError(t, err)
		if template == fused.Row || template == fused.Product { // the others poll only in runs too long to step through
			require.Positive(t, resumes, name)
		}
	}
}

func zeros(shapes [][2]int) (args []tensor.Tensor) {
	for _, s := range shapes {
		args = append(args, tensor.Of(make([]float32, s[0]*s[1]), s[0], s[1]))
	}
	return args
}

func TestEveryInstructionHasALineOfThePlan(t *testing.T) {
	for _, c := range largeCalls {
		// Two lines of comment tell the plan's lines from the line that stands in for an unknown one.
		compiled, err := compiler.Compile("plan.ir", "#\n#\n"+c.plan(), compiler.Options{})
		require.NoError(t, err, c.name)
		for _, g := range compiled.Funcs[0].Fused.Groups {
			for _, target := range []*vir.Target{vir.AVX512, vir.AVX2, vir.NEON} {
				code, err := compiler.Assemble(compiler.Lower(g, target), false)
				require.NoError(t, err)
				lines := make([]int, len(code.Code))
				for offset := range lines {
					lines[offset] = code.LineAt(offset)
				}
				require.Equal(t, []int{4}, slices.Compact(lines), "%s on %s", c.name, target.Name)
			}
		}
	}
}
