package compiler_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/check"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/randplan"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/internal/testing/typetest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

func judgeExactly(t *testing.T, e plantest.Engine, c typetest.Case) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Log(c.Source)
		}
	}()
	f := e.Compile(t, c.Source)
	for _, side := range guard.Sides {
		results, err := f((&plantest.Fence{Side: side}).Context(), c.Args, nil)
		require.NoError(t, err, e)
		c.Require(t, results)
	}
}

func TestEveryConversion(t *testing.T) {
	plantest.Each(t, func(t *testing.T, e plantest.Engine) {
		for _, c := range typetest.Conversions() {
			judgeExactly(t, e, c)
		}
	})
}

func TestRandomPlansOfMixedTypes(t *testing.T) {
	for seed := range scalar.Choose(testenv.Long(), 5000, scalar.Choose[uint64](testenv.Emulated(), 25, 120)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			for _, e := range plantest.Engines() {
				judgeExactly(t, e, typetest.Random(seed))
				judgeExactly(t, e, typetest.Stacked(seed))
			}
		})
	}
}

func TestWhereTypesMeet(t *testing.T) {
	for i, c := range typetest.Rules() {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			for _, e := range plantest.Engines() {
				judgeExactly(t, e, c)
			}
		})
	}
}

func TestWhatSizedTypesRefuse(t *testing.T) {
	_, err := compiler.Compile("test.ir", "func f(a: u64[n], b: i8[n]) -> (y: u64[n]) { y = a + b }", compiler.Options{})
	require.ErrorContains(t, err, "no type holds both u64 and i8")

	x := tensor.Of([]uint64{0, 1 << 60}, 2, 1)
	for body, message := range map[string]string{
		"y = 7 %% x":               "divided by 0",
		"y = x %/% x[1, 1]":        "divided by 0",
		"y = x > -n":               "a negative int meets a u64",
		"y = unique(x)":            "exact only up to 2^53",
		"y = x[x + 1, ]":           "is outside",
		"y = roll(x > 0, u64(-n))": "no u64 from 2^63 on",
	} {
		_, err := plantest.Native()[0].Compile(t, "func f(x: u64[n]) -> (y: u64[n]) { "+body+" }").Try(x)
		require.ErrorContains(t, err, message, body)
	}
}

// A narrow right side is converted as it is packed, so the product has the bits of one on a converted copy.
func TestProductsWithANarrowRightSide(t *testing.T) {
	for _, elem := range []tensor.Type{tensor.Float16, tensor.BFloat16, tensor.Int8, tensor.Bool} {
		for _, side := range []string{"[k, m]) -> (C: f32[n, m]) { C = A %*% B }", "[m, k]) -> (C: f32[n, m]) { C = A %*% t(B) }"} {
			src := "func f(A: f32[n, k], B: " + elem.String() + side
			require.Len(t, groupsOf(t, src), 1)
			for _, e := range plantest.Native()[:1] {
				f, wide := e.Compile(t, src), e.Compile(t, "func f(A: f32[n, k], B: f32"+side)
				for _, size := range [][3]int{{7, 37, 21}, {13, 300, 270}, {6, 0, 3}} {
					a := plantest.Tensor(plantest.Random(1, tensor.Float32, size[0], size[1]))
					b := plantest.Tensor(plantest.Random(2, tensor.Float32, size[1], size[2])).Convert(elem)
					if side[1] == 'm' {
						b = b.Reshape(size[2], size[1])
					}
					got, err := f((&plantest.Fence{}).Context(), []tensor.Tensor{a, b}, nil)
					require.NoError(t, err)
					plantest.SameBits(t, wide.Run(t, a, b.Convert(tensor.Float32)), got, src)
				}
			}
		}
	}
}

func groupsOf(t *testing.T, src string) []*fused.Group {
	prog, err := compiler.Compile("test.ir", src, compiler.Options{})
	require.NoError(t, err)
	return prog.Funcs[0].Fused.Groups
}

func TestChangesOfTypeFuse(t *testing.T) {
	for src, lanes := range map[string]vir.Elem{
		"func f(A: i8[n, 384], q: i8[384], s: f32[n]) -> (y: f16[n]) { y = (A %*% q) * s }":      vir.F32,
		"func f(A: i8[n, 64], B: u8[64, m], s: f32) -> (Y: bf16[n, m]) { Y = (A %*% B) * s }":    vir.F32,
		"func f(A: i8[n, d], B: i8[d, m]) -> (Y: i32[n, m]) { Y = A %*% B }":                     vir.F32,
		"func f(A: u8[n, d], m: f32[1, d]) -> (Y: f32[n, d]) { Y = A / 255 - m }":                vir.F32,
		"func f(X: f16[n, d]) -> (P: f16[n, d]) { E = exp(X - rowMaxs(X)); P = E / rowSums(E) }": vir.F32,
		"func f(X: f32[n, d], M: bool[n, d]) -> (Y: f32[n, d]) { Y = X + ifelse(M, 0, -Inf) }":   vir.F32,
		"func f(A: u8[n, d], B: u8[n, d]) -> (s: i64) { s = sum(A * B) + sum(A > B) }":           vir.F64,
	} {
		groups := slices.DeleteFunc(groupsOf(t, src), func(g *fused.Group) bool { return g.Rows.Known() }) // q is widened first
		require.Len(t, groups, 1, src)
		require.Equal(t, lanes, groups[0].Elem, src)
	}
}

func TestLongIntegerSumsAreExactOnAnyThreads(t *testing.T) {
	plantest.NeedSpeed(t)
	const rows, cols = 90_001, 100
	x := tensor.Of(slices.Repeat([]uint8{255}, rows*cols), rows, cols)
	c := typetest.Case{
		Source: "func f(X: u8[n, d]) -> (s: i64, c: i64[1, d], m: u8[1, d], G: i64[d, d]) { s = sum(X); c = colSums(X); m = colMaxs(X); G = t(X) %*% X }",
		Args:   []tensor.Tensor{x},
		Want: []tensor.Tensor{
			tensor.Scalar[int64](255 * rows * cols), tensor.Of(slices.Repeat([]int64{255 * rows}, cols), 1, cols),
			tensor.Of(slices.Repeat([]uint8{255}, cols), 1, cols), tensor.Of(slices.Repeat([]int64{255 * 255 * rows}, cols*cols), cols, cols),
		},
	}
	e := plantest.Native()[0]
	for _, e.Threads = range []int{1, 3} {
		c.Require(t, e.Compile(t, c.Source).Run(t, x))
	}
}

func TestALargeConstantKeepsItsWidth(t *testing.T) {
	prog, err := compiler.Compile("test.ir", `const W = f16(rand(rows=100, cols=100, seed=1))
		func f(X: f32[n, 100]) -> (Y: f32[n, 100], Z: f32[n, 100]) { Y = X %*% W; Z = X %*% t(W) }`, compiler.Options{})
	require.NoError(t, err)
	var constants []tensor.Type
	for _, v := range prog.Funcs[0].Vars {
		if v.Const != nil && v.Matrix {
			constants = append(constants, v.Elem)
		}
	}
	require.Equal(t, []tensor.Type{tensor.Float16, tensor.Float16}, constants, "in panels for each product")
}

func TestPlansOfMixedTypesPrintAsPlans(t *testing.T) {
	cases := typetest.Rules()
	for seed := range uint64(100) {
		cases = append(cases, typetest.Random(seed), typetest.Stacked(seed))
	}
	for i, c := range cases {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			prog, err := compiler.Compile("test.ir", c.Source, compiler.Options{})
			require.NoError(t, err)
			c.Source = check.Print(prog.Graph)
			judgeExactly(t, plantest.Native()[0], c)
		})
	}
}

// runOnSizedTypes checks that a case of an opcode gives, for small whole numbers of sized types, what it does for floats.
func runOnSizedTypes(t *testing.T, name, call string) {
	if strings.Contains(call, " => ") {
		return
	}
	run := func(elem, cells tensor.Type) ([]tensor.Tensor, error) {
		var args []tensor.Tensor
		for _, arg := range opcodeArguments(tensor.Float64, false) {
			for i, x := range arg.Cells {
				arg.Cells[i] = math.Floor(math.Abs(x)) + 1
			}
			args = append(args, plantest.Tensor(arg).Convert(cells).Convert(elem))
		}
		src := opcodePlan(strings.ReplaceAll(opcodeOperands, "T", elem.String()), name, call)
		return plantest.Native()[0].Compile(t, src).Try(args...)
	}
	for elem, float := range map[tensor.Type]tensor.Type{tensor.Float16: tensor.Float32, tensor.Int32: tensor.Float64, tensor.Bool: tensor.Float64} {
		want, err := run(float, elem)
		got, failure := run(elem, elem)
		require.Equal(t, err == nil, failure == nil, "%v in %s: %v, %v", elem, call, err, failure)
		for i := range want {
			for j, cell := range plantest.Cells(want[i]) {
				if math.Abs(cell) < 1<<31 { // it has not wrapped, and is not NaN
					require.InDelta(t, cell, plantest.Cells(got[i])[j], 1e-5*math.Abs(cell), "%v in %s", elem, call)
				}
			}
		}
	}
}

func TestAttentionStoresNoWidenedValues(t *testing.T) {
	src := strings.Replace(attend, "V: f32", "V: f16", 1)
	require.Len(t, groupsOf(t, src), 1)
	random := func(seed int) tensor.Tensor {
		return plantest.Tensor(plantest.Random(seed, tensor.Float32, 2, 6, 48))
	}
	q, k, v := random(1), random(2), random(3).Convert(tensor.Float16)
	plantest.Each(t, func(t *testing.T, e plantest.Engine) {
		want := e.Compile(t, attend).Run(t, q, k, v.Convert(tensor.Float32))
		plantest.SameBits(t, want, e.Compile(t, src).Run(t, q, k, v), "V in f16")
	})
}

func TestFilesKeepSizedTypesInAPlan(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	for _, x := range []tensor.Tensor{
		tensor.Shaped([]uint64{math.MaxUint64, 1, 2, 3}, 2, 1, 2),
		tensor.Of([]float32{0.1, 1e30}, 1, 2).Convert(tensor.BFloat16),
		tensor.Of([]bool{true, false}, 2, 1),
	} {
		require.NoError(t, tensor.WriteFile(dir+"/in.safetensors", x, tensor.Key("x")))
		src := fmt.Sprintf(`const X = read("in.safetensors", exact=TRUE)
			func f() { write(X, "%s/out.safetensors", key="x") }`, dir)
		prog, err := jit.Compile(filepath.Join(dir, "copy.ir"), src, jit.HostFiles())
		require.NoError(t, err)
		_, err = prog.Funcs()[0].Run(t.Context())
		require.NoError(t, errors.Join(err, prog.Close()))
		y, err := tensor.ReadFile(dir+"/out.safetensors", tensor.Exact())
		require.NoError(t, err)
		typetest.Case{Want: []tensor.Tensor{x}}.Require(t, []tensor.Tensor{y})
	}
}

func TestRandomPlansOnNarrowArguments(t *testing.T) {
	for name, features := range map[string]randplan.Features{"matrices": randplan.All &^ randplan.Sparse, "tensors": randplan.Tensors | randplan.Reorg} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) {
				c := randplan.Narrow(t, randplan.Generator(features).Draw(t, "case"))
				for _, e := range opcodeEngines() {
					t.Log("on", e, c.Source)
					f := e.Compile(t, c.Source)
					plantest.Func(func(ctx context.Context, wide, buffers []tensor.Tensor) ([]tensor.Tensor, error) {
						args := make([]tensor.Tensor, len(wide))
						for i, arg := range wide {
							args[i] = arg.Convert(c.Types[i])
						}
						return f(ctx, args, buffers)
					}).Check(t, c.Args, c.Want)
				}
			})
		})
	}
}
