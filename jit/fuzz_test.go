package jit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// anyParams has a parameter of each kind, for formulas and statements to use.
const anyParams = "X: f32[n, d], Y: f64[n, n], v: f64[n], K: f64[4, 4], I: int[n], S: sparse f64[n, n], a: f32, k: int, b: bool, s: string"

// FuzzSourceToRun takes a text as a plan, as a formula and as the body of a function. The seed picks the arguments.
func FuzzSourceToRun(f *testing.F) {
	for i, text := range slices.Concat(plansOfTests(f), statementSeeds) {
		f.Add(text, uint8(i))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i, o := range implementedOpcodes() {
		f.Add(randomCall(random, o, 0), uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint8) { tryText(t, text, seed) })
}

// Changed bytes seldom make a call that parses, so this test makes the calls itself.
func TestOpcodesTakeAnyOperands(t *testing.T) {
	random, ran := rand.New(rand.NewPCG(2, 2)), 0
	for round := range scalar.Choose(testenv.Long(), 100, 2) {
		for _, o := range implementedOpcodes() {
			call := randomCall(random, o, round%3)
			for _, form := range []string{"%s", "[p, q] = %s; r = sum(p) + sum(q)", "r = sum(grad(sum(%s), Y))"} {
				ran += tryText(t, fmt.Sprintf(form, call), uint8(random.Uint()))
			}
		}
	}
	t.Logf("%d calls succeeded", ran)
	require.Greater(t, ran, 100)
}

var statementSeeds = []string{
	"r = 0; for (i in 1:n) { if (v[i, 1] > a) r += v[i, 1] else r = r * 2 }",
	"Z = X; while (nrow(Z) < 9 & k > 0) { Z = rbind(Z, Z * a); k = k - 1 }; r = sum(Z)",
	"Y[1:k, 2] = v[1:k, ]; r = max(Y[I, ] %*% S)",
	"l = list(p=X, q=a); l = append(l, K); r = sum(as.matrix(l['p'])) + length(l)",
	"L = sum(sigmoid(Y %*% v) ^ 2); r = sum(grad(L, Y))",
	"Z = matrix(1, 1, 1); while (sum(Z) < 9) Z = rbind(Z, Z); r = sum(Z)",
	"stop('early'); r = sum(matrix(K[1:0, ], 1, 1)) + sum(bias_add(1, matrix(1, 2, 1)))",
	"cumsum(matrix(1, 1e18, 0))",
	"r = 1; while (b) { s = s + s + r; print(s) }",
	"[V, J] = topk(v, k); [Q, R] = qr(K); r = sum(V * J) + sum(Q %*% R)",
	"r = sum(max_pool(conv2d(K, K[1, ], input_shape=[4, 1, 2, 2], filter_shape=[1, 1, 2, 2], padding=[1, 1]), input_shape=[4, 1, 3, 3], pool_size=[2, 2]))",
	"const C = g(3)\nfunc g(k: int) -> (Z: f64[?, 2]) { Z = matrix('1 2', 1, 2); for (i in 1:k) Z = rbind(Z, Z) }\nfunc f(x: f64[n, 2]) -> (y: f64[n, 8]) { y = x %*% t(C) }",
}

// plansOfTests returns the functions of the plans that other tests use, which blank lines divide.
func plansOfTests(t testing.TB) (plans []string) {
	for _, pattern := range []string{"../internal/front/check/testdata/plans/*.ir", "../examples/*/*.ir"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			plans = append(plans, strings.Split(string(text), "\n\n")...)
		}
	}
	return plans
}

func implementedOpcodes() []*opcode.Opcode {
	return slices.DeleteFunc(append(opcode.All(), opcode.Builtins()...), func(o *opcode.Opcode) bool {
		return o.Definition() == nil || o.Support() == opcode.Alias
	})
}

var (
	plainOperands = strings.Fields("Y Y Y v v K K X S I a k k n 1 2")
	oddOperands   = strings.Fields(`b s d 0 -1 0.5 NaN Inf 1e6 1e18 9223372036854775807 TRUE FALSE '' 'rows' 'sum' '%d' t(v) K[1,] K[1,1]
		K[2:1,] matrix(0,0,0) matrix(1,2,2) matrix(1,1e6,1e6) matrix(1,1e18,0) seq(1,4) [1,1] [4,1,2,2] list() list(Y,a)`)
)

// randomCall returns a call of an opcode with operands of any kind, and with calls among them down to a depth.
func randomCall(random *rand.Rand, o *opcode.Opcode, depth int) string {
	var args []string
	for _, p := range o.Definition().Params {
		from := scalar.Choose(random.IntN(3) == 0, oddOperands, plainOperands)
		arg := from[random.IntN(len(from))]
		if all := implementedOpcodes(); depth > 0 && random.IntN(3) == 0 {
			arg = randomCall(random, all[random.IntN(len(all))], depth-1)
		}
		if p.Default == nil {
			args = append(args, arg)
		} else if random.IntN(3) == 0 {
			args = append(args, p.Name+"="+arg)
		}
	}
	return o.Name + "(" + strings.Join(args, ", ") + ")"
}

// patience is how long a compile or a call may take before it is cancelled, as a text may hold an endless loop.
const patience = 100 * time.Millisecond

// tryText compiles a text in each way and calls what comes of it. It returns how many calls succeeded.
func tryText(t *testing.T, text string, seed uint8) (ran int) {
	defer time.AfterFunc(time.Minute, func() { panic("cancelling does not stop " + text) }).Stop()
	for _, compile := range []func(...jit.Option) (*jit.Program, error){
		func(o ...jit.Option) (*jit.Program, error) { return jit.Compile("plan.ir", text, o...) },
		func(o ...jit.Option) (*jit.Program, error) { return jit.CompileExpr(text, anyParams, o...) },
		func(o ...jit.Option) (*jit.Program, error) {
			return jit.Compile("plan.ir", "func f("+anyParams+") -> (r: f64) {\n"+text+"\n}", o...)
		},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*patience)
		prog, err := compile(jit.MemoryLimit(4<<20), jit.MaxOps(5000), jit.CompileContext(ctx), jit.Output(io.Discard))
		cancel()
		if requireClean(t, text, err); err != nil {
			continue
		}
		for _, f := range prog.Funcs() {
			ran += tryCall(t, text, f, seed)
		}
		require.NoError(t, prog.Close())
	}
	return ran
}

func tryCall(t *testing.T, text string, f *jit.Func, seed uint8) (ran int) {
	frame, random := f.NewFrame(), rand.New(rand.NewPCG(uint64(seed), 0))
	for i, p := range f.Params() {
		rows, cols := scalar.Choose(p.Rows < 0, int(seed%6), p.Rows), scalar.Choose(p.Cols < 0, int(seed%6), p.Cols)
		if float64(rows+1)*float64(cols+1) > 1<<16 || min(rows, cols) < -1 {
			return 0
		}
		require.NoError(t, frame.SetArg(i, randomArgument(random, p, rows, cols)), text)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	err := f.Call(ctx, frame)
	if requireClean(t, text, err); err != nil {
		return 0
	}
	for i, want := range f.Results() {
		got := retval(t, frame, i)
		require.NoError(t, got.Validate(), text)
		require.Equal(t, want.Type, got.Type(), text)
		require.Contains(t, []int{-1, got.Rows()}, want.Rows, text)
		require.Contains(t, []int{-1, got.Cols()}, want.Cols, text)
	}
	return 1
}

func randomArgument(random *rand.Rand, p jit.Param, rows, cols int) tensor.Tensor {
	numbers := []float64{1, 2, 3, 0, 0.5, -1, 1e9, math.Inf(1), math.NaN()}
	numbers = numbers[:1+random.IntN(len(numbers))]
	cells := make([]float64, rows*cols)
	for i := range cells {
		cells[i] = numbers[random.IntN(len(numbers))]
	}
	switch {
	case !p.Matrix:
		return tensor.Scalar(cells[0]).Convert(p.Type)
	case p.Sparse:
		return tensor.Of(cells, rows, cols).Convert(p.Type).Sparse()
	}
	return tensor.Of(cells, rows, cols).Convert(p.Type)
}

// requireClean accepts the errors that blame the text or its arguments. A panic, or a fault in a kernel, is a RuntimeError.
func requireClean(t *testing.T, text string, err error) {
	if err == nil {
		return
	}
	require.IsType(t, &status.Error{}, err, text)
	if errors.Is(err, status.RuntimeError) && !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("%s\n%v", text, err)
	}
}
