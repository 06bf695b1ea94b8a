package jit_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
)

const million = 1_000_000

var repeat = strings.Repeat

// tower returns functions that each call the one before twice.
func tower(base string) string {
	return "func f0(x: f64) -> (y: f64) { " + base + " }\n" + lines(60, "func f$i(x: f64) -> (y: f64) { y = f$h(f$h(x)) }\n")
}

// excesses are plans past a default limit, with words of the refusal. Those that compile are refused at the call.
var excesses = []struct {
	name, refusal string
	plan          func() string
}{
	{"source", "limit of 16 MB", func() string { return repeat(" ", syntax.MaxSourceBytes+1) }},
	{"brackets", "nested more than", func() string { return function("Y = " + repeat("(", million) + "X" + repeat(")", million)) }},
	{"calls", "nested more than", func() string { return function("Y = " + repeat("abs(", million)) }},
	{"signs", "nested more than", func() string { return function("Y = " + repeat("-", million) + "X") }},
	{"powers", "nested more than", func() string { return function("Y = X" + repeat("^X", million)) }},
	{"else", "nested more than", func() string { return function(repeat("if (a) Y=X else ", million/2) + "Y = X") }},
	{"sum", "chains more than", func() string { return function("Y = X" + repeat("+X", million)) }},
	{"indices", "chains more than", func() string { return function("Y = X" + repeat("[,]", million)) }},
	{"name", "name is longer", func() string { return tower(repeat("v", million) + " = x; y = x") }},
	{"tokens", "names, numbers and symbols", func() string { return function(repeat("Y=Y+X\n", million)) }},
	{"statements", "operations", func() string { return function(repeat("Y=Y+X\n", million/6)) }},
	{"arguments", "operations", func() string { return function("Y = max(" + repeat("X,", million/3) + ")") }},
	{"tower", "operations", func() string { return tower("y = x * x") }},
	{"idle tower", "operations", func() string { return tower("y = x") }},
	{"tower of text", "operations", func() string { return tower("s = '" + repeat("s", million) + "'; y = x") }},
	{"nested loops", "operations", func() string {
		return function(lines(100, "v$i = X; while (a) { v$i = rbind(v$i, X)\n") + repeat("}", 100))
	}},
	{"busy branches", "operations", func() string {
		return function(repeat("if (a) {", 400) + repeat("print()\n", million/5) + repeat("}", 400))
	}},
	{"recursion", "calls nest", func() string { return function("Y = f(X, W, a)") }},
	{"chain of calls", "nest more than", func() string {
		return lines(20, "func f$h(x: f64) -> (y: f64) { y = f$i(x)"+repeat("+1", 20_000)+" }\n")
	}},
	{"chain of constants", "nest more than", func() string { return lines(million/10, "const c$h = c$i\n") }},
	{"doubling text", "operations", func() string { return "const s0 = 'ab'\n" + lines(60, "const s$i = s$h + s$h\n") }},
	{"growing list", "operations", func() string { return function("l = list(X)\n" + repeat("l = append(l, X)\n", 10_000)) }},
	{"doubling matrix", "memory limit", func() string {
		return function("C = matrix('1 2', 1, 2)\n" + repeat("C = cbind(C, C)\n", 40) + "Y = X * sum(C)")
	}},
	{"huge const", "1000000 x 1000000", func() string { return "const C = matrix(1, 1e6, 1e6)" }},
	{"huge draw in a const", "1000000 x 1000000", func() string { return "const c = sum(rand(rows=1e6, cols=1e6, seed=1))" }},
	{"huge result", "1000000 x 1000000", func() string { return "func f() -> (Y: f32[?, ?]) { Y = matrix(1, 1e6, 1e6) }" }},
	{"huge intermediate", "1000000 x 1000000", func() string { return "func f() -> (y: f64) { x = seq(1, 1e6); y = det(x * t(x)) }" }},
}

// compileAndCall calls the last function of a plan, which has no parameters if it compiles.
func compileAndCall(ctx context.Context, plan string, options ...jit.Option) error {
	prog, err := jit.Compile("plan.ir", plan, append(options, jit.CompileContext(ctx))...)
	if err != nil {
		return err
	}
	defer prog.Close()
	f := prog.Funcs()[len(prog.Funcs())-1]
	return f.Call(ctx, f.NewFrame())
}

func allocatedBytes() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestExcessIsRefusedWithLittleWork(t *testing.T) {
	if testenv.Emulated() {
		t.Skip("the limits are the same on any host, and slow to reach on this one")
	}
	for _, e := range excesses {
		t.Run(e.name, func(t *testing.T) {
			plan, before := e.plan(), allocatedBytes()
			if len(plan) > million/2 && e.refusal == "operations" && !testenv.Long() {
				t.Skip("needs OPCC_LONG=1")
			}
			err := compileAndCall(t.Context(), plan)
			require.Less(t, allocatedBytes()-before, uint64(1<<30))
			require.ErrorContains(t, err, e.refusal)
			require.NotErrorIs(t, err, status.RuntimeError)
			require.Less(t, len(err.Error()), 1000)
		})
	}
}

func BenchmarkRefusal(b *testing.B) {
	unverified(b)
	for _, e := range excesses {
		b.Run(e.name, func(b *testing.B) {
			b.ReportAllocs()
			for plan := e.plan(); b.Loop(); {
				require.Error(b, compileAndCall(b.Context(), plan))
			}
		})
	}
}

// atBothTimes returns a plan that runs statements at the call, and one that runs them in a const.
func atBothTimes(body string) []string {
	plan := "func f() -> (y: f64) {\n" + body + "\n}\n"
	return []string{plan, plan + "const c = f()"}
}

func TestPlanStaysWithinItsMemory(t *testing.T) {
	const limit = 1 << 20
	plans := []string{
		lines(40, "const C$i = matrix($i, 100, 100)\n"),
		"const C = matrix(1, 100, 100)\n" + lines(40, "func f$i(x: f64) -> (Y: f64[100, 100]) { Y = x * (C + $i) }\n"),
		"const C = matrix(1, 100, 100)\n" + lines(40, "func f$i(X: f64[n, 100]) -> (Y: f64[n, 100]) { Y = X %*% (C + $i) }\n"),
	}
	for _, body := range []string{
		"s = 'ab'; while (s != '') s = s + s; y = s == 'a'",
		"s0 = 'ab'; for (i in 1:16) s0 = s0 + s0\n" + lines(200, "s$i = s$h + $i\n") + "y = s200 == s0",
		"X = matrix(1, 1, 1); while (sum(X) > 0) X = rbind(X, X); y = sum(X)",
		"y = sum(table(seq(1, 2) * 1e5, seq(1, 2) * 1e5))",
		"y = sum(diag(seq(1, 1e4)))",
		"y = sum(sample(1e9, 1e8, FALSE, 1))",
		"[U, S, V] = svd(rand(rows=300, cols=300, seed=1)); y = sum(S)",
		"y = toString(matrix(1, 100, 100), sep='" + repeat(" ", 10_000) + "') == ''",
	} {
		plans = append(plans, atBothTimes(body)...)
	}
	for _, plan := range plans {
		before := allocatedBytes()
		require.ErrorIs(t, compileAndCall(t.Context(), plan, jit.MemoryLimit(limit)), status.OutOfMemory, "%.200s", plan)
		require.Less(t, allocatedBytes()-before, uint64(16*limit), "%.200s", plan)
	}
}

func TestFunctionsShareAConstantsMemory(t *testing.T) {
	plan := "const C = matrix(1, 300, 300)\n" + lines(10, "func f$i(x: f64) -> (y: f64) { y = sum(x * C) }\n")
	prog, err := jit.Compile("plan.ir", plan, jit.MemoryLimit(1<<20))
	require.NoError(t, err)
	require.NoError(t, prog.Close())
}

// Each of these would take hours, so a failure shows as the test's timeout.
func TestEndlessWorkStopsWithItsContext(t *testing.T) {
	for _, body := range []string{
		"y = 1; while (y > 0) y = y + 1",
		"y = 0; for (i in 1:1e18) y = y + sum(seq(1, 5) * i)",
		"x = seq(1, 1e6); y = 0; for (i in 1:1e6) y = y + sum(exp(x * i))",
		"X = rand(rows=2000, cols=2000, seed=1); for (i in 1:1e6) X = X %*% X; y = sum(X)",
		"y = 0; for (i in 1:1e9) y = y + median(i * rand(rows=1e6, cols=1, seed=1))",
	} {
		for _, plan := range atBothTimes(body) {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			require.ErrorIs(t, compileAndCall(ctx, plan), context.DeadlineExceeded, plan)
			cancel()
		}
	}
}

// countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCompilingStopsWithItsContext(t *testing.T) {
	for name, plan := range map[string]string{"checker": tower("y = x"), "kernels": function(lines(100, "Y = Y / sum(Y)\n"))} {
		for _, isa := range []string{"", "go"} {
			_, err := jit.Compile("plan.ir", plan, jit.ISA(isa), jit.CompileContext(&countdown{t.Context(), 50}))
			require.ErrorIs(t, err, context.Canceled, name)
		}
	}
}

func TestFormulaTouchesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.csv")
	require.NoError(t, os.WriteFile(path, []byte("1\n"), 0o644))
	for _, formula := range []string{"read(%q)", "eval('read', %q)", "length(evalList('write', 2, %q))"} {
		prog, err := jit.CompileExpr(fmt.Sprintf(formula, path), "", jit.HostFiles())
		require.NoError(t, err)
		f := prog.Funcs()[0]
		require.ErrorContains(t, f.Call(t.Context(), f.NewFrame()), ": this plan ", formula)
		require.NoError(t, prog.Close())
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "1\n", string(text))
}
