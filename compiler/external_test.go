package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/typetest"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

func TestStringsAndFourBitIntegers(t *testing.T) {
	for i, c := range slices.Concat(typetest.Strings(), typetest.FourBits(), typetest.FourBitConversions()) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			for _, e := range plantest.Engines() {
				judgeExactly(t, e, c)
			}
			prog, err := compiler.Compile("test.ir", c.Source, compiler.Options{})
			require.NoError(t, err)
			c.Source = prog.Ops()
			judgeExactly(t, plantest.Native()[0], c)
		})
	}
}

func TestALargeFourBitConstantStaysPacked(t *testing.T) {
	prog, err := compiler.Compile("test.ir", `const W = i4(matrix(seq(1, 65536), 256, 256))
		func product(x: f32[256]) -> (y: f32[256]) { y = f32(W) %*% x }
		func rows(I: int[n]) -> (Y: f32[n, 256]) { Y = (W * f32(seq(1, 256)))[I, ] }`, compiler.Options{})
	require.NoError(t, err)
	sizes := map[*byte]int{}
	for _, f := range prog.Funcs {
		for _, v := range f.Vars {
			if v.Matrix && v.Const != nil && v.Elem != tensor.Float32 {
				sizes[&v.Const.Bytes()[0]] = len(v.Const.Bytes())
			}
		}
		host.Walk(f.Body, func(s host.Stmt) {
			if alloc, ok := s.(*host.Alloc); ok && alloc.Dst.Rows.Const != nil && alloc.Dst.Cols.Const != nil {
				require.LessOrEqual(t, alloc.Dst.Rows.Const.Int()*alloc.Dst.Cols.Const.Int(), 256, "%s unpacks all of it into memory", f.Fused.Name)
			}
		})
	}
	require.Len(t, sizes, 1)
	for _, bytes := range sizes {
		require.Equal(t, 256*256/2, bytes)
	}
}

func TestMistakesWithStrings(t *testing.T) {
	for body, message := range map[string]string{
		"Y = S + 'a'":                     "+ with a string needs a scalar, not string[n, 2]",
		"Y = S < S":                       "< with a string needs a scalar, not string[n, 2]",
		"Y = S == 1":                      "== cannot mix a string with int",
		"Y = X == 'a'":                    "== cannot mix a string with f32[n, 2]",
		"Y = ifelse(S, 1, 0)":             "ifelse needs a number, not a string",
		"Y = ifelse(X, S, X)":             "ifelse cannot mix a string with f32[n, 2]",
		"Y = cbind(S, X)":                 "cbind cannot mix a string with f32[n, 2]",
		"Y = i32(S)":                      "cannot convert string[n, 2] to i32",
		"Y = X[S[, 1], ]":                 "indexing needs a number, not a string",
		"Y = X; Y[, 1] = S[, 1]":          "indexing needs a number, not a string",
		"S[, 1] = 1":                      "indexing cannot mix a string with int",
		"Y = S[, 3]":                      "column 3 is outside string[n, 2]",
		"Y = S":                           "result Y is f32, but is given string[n, 2]",
		"print(S)":                        "print with a string needs a scalar, not string[n, 2]",
		"Y = S; while (n > 1) Y = i32(X)": "Y must keep one type through a loop or a branch, but is string[n, 2] and then i32[n, 2]",
	} {
		_, err := compiler.Compile("test.ir", "func f(S: string[n, 2], X: f32[n, 2]) -> (Y: f32[n, 2]) { "+body+" }", compiler.Options{})
		require.ErrorIs(t, err, status.InvalidArguments, body)
		require.ErrorContains(t, err, message, body)
	}
}

// No opcode may take the codes of strings for numbers.
func TestOnlyOpcodesThatMoveOrCompareTakeStrings(t *testing.T) {
	var accepted []string
	for _, o := range append(opcode.All(), opcode.Builtins()...) {
		if o.Definition() == nil || o.SameAs != "" || o.Support() == opcode.NoOp {
			continue
		}
		required := 0
		for _, p := range o.Definition().Params {
			if p.Default == nil {
				required++
			}
		}
		for at := range required {
			for _, other := range []string{"X", "S", "2"} {
				args := slices.Repeat([]string{other}, required)
				args[at] = "S"
				_, err := compiler.CompileExpr(o.Name+"("+strings.Join(args, ", ")+")", "S: string[2, 2], X: f32[2, 2]", compiler.Options{})
				if require.NotErrorIs(t, err, status.RuntimeError); err == nil {
					accepted = append(accepted, o.Name)
				}
			}
		}
	}
	require.ElementsMatch(t, strings.Fields(`NROW NCOL LENGTH DIM CONTAINS EQUAL NOTEQUAL ISNAN ISNA REPLACE RIGHT_INDEX GATHER TRANSPOSE RESHAPE
		REV CBIND RBIND APPEND EXPAND MATRIX ASSIGNVAR CPVAR MVVAR CAST_AS_MATRIX EXISTS STRING CODES`), slices.Compact(accepted))
}
