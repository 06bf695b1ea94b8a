package grad_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

// variable is a parameter that a trial may use. Its cells are all different, and lie between 0.2 and 0.9.
type variable struct {
	name       string
	sizes      string // by name; empty for a scalar
	rows, cols int
}

var variables = []variable{
	{"A", "n, d", 4, 6}, {"B", "n, d", 4, 6}, {"C", "n, d", 4, 6}, {"S", "n, n", 4, 4}, {"U", "n, k", 4, 2}, {"V", "d, k", 6, 2},
	{"u", "n, 1", 4, 1}, {"w", "n, 1", 4, 1}, {"v", "d, 1", 6, 1}, {"r", "1, d", 1, 6}, {"h", "k, 1", 2, 1}, {"a", "", 1, 1},
	{"X", "k, pixels", 2, 40}, {"F", "filters, taps", 3, 12}, {"W", "inputs, gates", 5, 8},
}

// trial is statements that compute Y from some of the variables.
type trial string

func (tr trial) uses() (used []variable) {
	words := regexp.MustCompile(`\w+`).FindAllString(string(tr), -1)
	return slices.DeleteFunc(slices.Clone(variables), func(v variable) bool { return !slices.Contains(words, v.name) })
}

// plan returns a function that gives, for each order of derivative, a loss and its gradient by each variable.
// The first loss weighs every cell of Y differently, and each later one does so with the gradients before it.
func (tr trial) plan(orders int, fixed bool) string {
	var params, results []string
	body, terms := string(tr)+"\n", []string{"score(reshape(Y, [length(Y)]))"}
	for order := range orders {
		body += fmt.Sprintf("loss%d = %s\n", order, strings.Join(terms, " + "))
		results, terms = append(results, fmt.Sprintf("loss%d: f64", order)), nil
		for _, v := range tr.uses() {
			gradient := fmt.Sprintf("by%s%d", v.name, order)
			body += fmt.Sprintf("%s = grad(loss%d, %s)\n", gradient, order, v.name)
			results, terms = append(results, gradient+": "+v.spell(fixed)), append(terms, "score(as.matrix("+gradient+") / 16)")
		}
	}
	for _, v := range tr.uses() {
		params = append(params, v.name+": "+v.spell(fixed))
	}
	return fmt.Sprintf(`func score(Y: f64[p, q]) -> (s: f64) { s = sum(sin(Y + seq(1, p) + 0.3 * t(seq(1, q)))) }
		func f(%s) -> (%s) {
		%s}`, strings.Join(params, ", "), strings.Join(results, ", "), body)
}

func (v variable) spell(fixed bool) string {
	switch {
	case v.sizes == "":
		return "f64"
	case fixed:
		return fmt.Sprintf("f64[%d, %d]", v.rows, v.cols)
	}
	return "f64[" + v.sizes + "]"
}

func arguments(used []variable, cells [][]float64) (args []tensor.Tensor) {
	for i, v := range used {
		if v.sizes == "" {
			args = append(args, tensor.Scalar(cells[i][0]))
		} else {
			args = append(args, tensor.Of(cells[i], v.rows, v.cols))
		}
	}
	return args
}

// engine returns plain Go, which is the quickest to compile for, unless the slow tests are asked for.
func engine() plantest.Engine {
	if testenv.Long() {
		return plantest.Native()[0]
	}
	return plantest.Native()[len(plantest.Native())-1]
}

// check compares the gradients with central differences in a random direction, with named sizes and with constant ones.
func (tr trial) check(t *testing.T, orders int) {
	t.Helper()
	used, random := tr.uses(), rand.New(rand.NewPCG(1, 2))
	cells := make([][]float64, len(used))
	for i, v := range used {
		for range v.rows * v.cols {
			cells[i] = append(cells[i], 0.2+0.7*random.Float64())
		}
	}
	for _, fixed := range []bool{false, true} {
		src := tr.plan(orders, fixed)
		f := engine().Compile(t, src)
		got := f.Run(t, arguments(used, cells)...)
		if !fixed || testenv.Long() {
			requireRoundTrip(t, src, arguments(used, cells), got)
		}
		for i, v := range used {
			direction := make([]float64, len(cells[i]))
			for j := range direction {
				direction[j] = random.NormFloat64()
			}
			moved := func(distance float64) []tensor.Tensor {
				there := slices.Clone(cells)
				there[i] = floats.AddScaledTo(make([]float64, len(direction)), cells[i], distance, direction)
				return f.Run(t, arguments(used, there)...)
			}
			const step = 1e-7
			above, below := moved(step), moved(-step)
			for loss := 0; loss < len(got); loss += len(used) + 1 {
				want := (above[loss].Float64() - below[loss].Float64()) / (2 * step)
				slope := floats.Dot(plantest.Cells(got[loss+1+i]), direction)
				require.InDelta(t, want, slope, 2e-6*(1+math.Abs(want)), "result %d by %s in\n%s", loss, v.name, src)
			}
		}
	}
}

// requireRoundTrip makes sure that the plan of one opcode a line gives the same bits.
func requireRoundTrip(t *testing.T, src string, args, want []tensor.Tensor) {
	t.Helper()
	prog, err := compiler.Compile("test.ir", src, compiler.Options{})
	require.NoError(t, err)
	for i, got := range engine().Compile(t, prog.Ops()).Run(t, args...) {
		require.Equal(t, plantest.Bits(want[i]), plantest.Bits(got), "result %d of\n%s", i, prog.Ops())
	}
}
