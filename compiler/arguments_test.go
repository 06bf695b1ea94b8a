package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// argumentCases stand in for those of opcodeCases that are no plain calls, or on whose values an option has no bearing.
var argumentCases = map[string]string{
	"RANDOM":   "3, 3, seed=1 | 3, 3, seed=1, pdf='normal' | 3, 3, seed=1, pdf='poisson' | seed=1",
	"SAMPLE":   "9, 9, seed=1 | 9, 9, TRUE",
	"RMEMPTY":  "X * 0",
	"REXPAND":  "g - 0.5, 4, ignore=TRUE",
	"MATRIX":   "X, 4, 4 * n | '1 2 3 4', 2, 2",
	"INVCDF":   "g / 8, 'normal' | g / 8, 'exp' | g / 8, 't', df=2 | g / 8, 'chisq', df=2 | g / 8, 'f', df1=2, df2=2",
	"SORT":     "X",
	"LOWERTRI": "X",
	"UPPERTRI": "X",
}

// notVaried are the opcodes whose results are no numbers. TestPrinting and TestFilesAtTheCall give their options.
var notVaried = strings.Fields("PRINT TOSTRING WRITE ASSERT")

// hints are the arguments that say how to store a result, and rightly change no value.
var hints = []string{"outputEmptyBlocks"}

// callOutcome returns the results of a call as text, or false if it is refused.
func callOutcome(t *testing.T, name, call string) (string, bool) {
	call = strings.ReplaceAll(call, "IMAGES", "input_shape=[n, 1, 4, 4]")
	src := opcodePlan(strings.ReplaceAll(opcodeOperands, "T", "f64"), name, call)
	prog, err := jit.Compile("test.ir", src)
	if err != nil {
		return "", false
	}
	require.NoError(t, prog.Close())
	results, err := plantest.Native()[0].Compile(t, src).Try(plantest.Tensors(opcodeArguments(tensor.Float64, false))...)
	var text strings.Builder
	for _, r := range results {
		fmt.Fprintln(&text, r.Rows(), r.Cols(), plantest.Cells(r))
	}
	return text.String(), err == nil
}

// otherThan returns an argument that differs from a parameter's default.
func otherThan(p *syntax.Param) string {
	if p.Name == "w" || p.Name == "weights" {
		return "(g > 2) * 3" // equal weights would rightly change no median
	}
	switch x := p.Default.(type) {
	case *syntax.BoolLit:
		return strings.ToUpper(fmt.Sprint(!x.Value))
	case *syntax.ListLit:
		return "[2, 2]"
	}
	return "3"
}

func TestNoOptionalArgumentIsIgnored(t *testing.T) {
	cases := map[string]string{}
	for _, table := range []map[string]string{opcodeCases, argumentCases} {
		for names, calls := range table {
			for name := range strings.FieldsSeq(names) {
				cases[name] = calls
			}
		}
	}
	for _, o := range append(opcode.All(), opcode.Builtins()...) {
		d := o.Definition()
		if d == nil || o.IsForScripts() || o.SameAs != "" || o.Mnemonic == "" && len(o.Spellings()) == 0 || slices.Contains(notVaried, o.Name) ||
			!slices.ContainsFunc(d.Params, func(p *syntax.Param) bool { return p.Default != nil }) {
			continue
		}
		t.Run(o.Name, func(t *testing.T) {
			t.Parallel()
			for call := range strings.SplitSeq(cases[o.Name], " | ") {
				base, ok := callOutcome(t, o.Name, call)
				require.True(t, ok, call)
				for _, p := range d.Params {
					if p.Default != nil && !slices.Contains(hints, p.Name) {
						varied := call + ", " + p.Name + "=" + otherThan(p)
						got, ok := callOutcome(t, o.Name, varied)
						assert.False(t, ok && got == base, "%s(%s) ignores its last argument", o.Name, varied)
					}
				}
			}
		})
	}
}

func TestArgumentsWithoutAUseAreRefused(t *testing.T) {
	for statements, message := range map[string]string{
		"R = cdf(1, 't', df=3, mean=2)":                               `mean does not apply to dist="t"`,
		"R = rand(2, 2, min=-1, pdf='normal')":                        `min does not apply to pdf="normal"`,
		"R = rand(2, 2, min=1, max=1, lambda=3)":                      `lambda does not apply to pdf="uniform"`,
		"R = aggregate(v, v * 0 + 1, 'sum', order=2)":                 `order does not apply to fn="sum"`,
		"R = QPICK(QSORT(v), 0.9, 'MEDIAN')":                          `p does not apply to type="MEDIAN"`,
		"R = MMCHAIN(A, B, B, 'XtXv')":                                "takes no argument w",
		"R = WSLOSS(A, B, B, A, 'NONE')":                              "takes no argument W",
		"R = WCEMM(A, B, B, 1, 'BASIC')":                              "takes no argument eps",
		"R = countDistinctApprox(A, type='guess')":                    `no variant "guess"`,
		"print('%s', 1, 2)":                                           "no verb for value 2",
		"print(append('a', 'b', cbind=FALSE))":                        "cbind does not apply",
		"R = avg_pool(B, input_shape=[2, 1, 1, 2], pool_size=[1, 2])": "must start with the number of rows",
	} {
		_, err := runLibrary(t.Context(), statements)
		require.ErrorContains(t, err, message, statements)
		require.ErrorContains(t, err, "test.ir:3:", statements)
	}
}
