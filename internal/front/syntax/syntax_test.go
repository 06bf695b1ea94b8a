package syntax

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
)

// dump prints a tree compactly, leaving out places and fields that are zero.
func dump(node any) string {
	switch n := node.(type) {
	case *Ident:
		return n.Name
	case *Number:
		if n.IsInt {
			return fmt.Sprint(n.Int)
		}
		return fmt.Sprintf("%gf", n.Value)
	case *Unary:
		return "(" + n.Op.String() + dump(n.X) + ")"
	case *Binary:
		return "(" + dump(n.X) + " " + n.Op.String() + " " + dump(n.Y) + ")"
	}
	var parts []string
	switch v := reflect.Indirect(reflect.ValueOf(node)); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !value.IsZero() && field.Name != "At" && field.Name != "Source" {
				parts = append(parts, field.Name+":"+dump(value.Interface()))
			}
		}
		return v.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(node)
}

func parse(t *testing.T, text string, dialect Dialect) *File {
	t.Helper()
	f, err := Parse("p", text, dialect)
	require.NoError(t, err)
	return f
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"-2^2":                    "(-(2 ^ 2))",
		"2^3^2":                   "(2 ^ (3 ^ 2))",
		"2^-1*3":                  "((2 ^ (-1)) * 3)",
		"-a %*% b":                "((-a) %*% b)",
		"a * b %% c %*% d":        "(a * (b %% (c %*% d)))",
		"a - b - c / d %/% e":     "((a - b) - (c / (d %/% e)))",
		"!a == b && c || d":       "(((!(a == b)) & c) | d)",
		"a\n+ b <= c":             "((a + b) <= c)",
		"1 + 1. + .5 + 1e4 + 2L":  "((((1 + 1f) + 0.5f) + 10000f) + 2)",
		"9007199254740993":        "9007199254740993",
		"9223372036854775808":     "9.223372036854776e+18f",
		"`a b``\\` + _x + `TRUE`": "((a b`\\ + _x) + TRUE)",
		`'a\'\n' + "\\"`:          "(StringLit{Value:a'\n} + StringLit{Value:\\})",
		"is.na(x, k=[1, TRUE])":   "Call{Name:is.na Args:[Arg{Value:x} Arg{Name:k Value:ListLit{Elems:[1 BoolLit{Value:true}]}}]}",
		"X[i+1:n-1,]":             "Index{X:X Rows:Range{From:(i + 1) To:(n - 1)}}",
		"f()[, 2][1]":             "Index{X:Index{X:Call{Name:f} Cols:Range{From:2}} Rows:Range{From:1} Single:true}",
	} {
		x, err := ParseExpr("e", text)
		require.NoError(t, err, text)
		require.Equal(t, want, dump(x), text)
	}
}

func TestStatements(t *testing.T) {
	for text, want := range map[string]string{
		"x <- 1; y += 2;;":                     "[Assign{Target:x Value:1} Assign{Target:y Accumulate:true Value:2}]",
		"x = a +\n b":                          "[Assign{Target:x Value:(a + b)}]",
		"x = (a\n - b)":                        "[Assign{Target:x Value:(a - b)}]",
		"x = y\n[a, b] = f()":                  "[Assign{Target:x Value:y} MultiAssign{Targets:[a b] Call:Call{Name:f}}]",
		"X[1,] = y":                            "[Assign{Target:Index{X:X Rows:Range{From:1}} Value:y}]",
		"if (a) f();\nelse if (b) {} else g()": "[If{Cond:a Then:[CallStmt{Call:Call{Name:f}}] Else:[If{Cond:b Else:[CallStmt{Call:Call{Name:g}}]}]}]",
		"if (a) x = 1; y = 2":                  "[If{Cond:a Then:[Assign{Target:x Value:1}]} Assign{Target:y Value:2}]",
		"while (a)\n{ continue = 1 }":          "[While{Cond:a Body:[Assign{Target:continue Value:1}]}]",
		"for (i in seq(1, n, 2)) {}":           "[For{Var:i From:1 To:n Step:2}]",
		"parfor (i in 1:n+1, check=0) {}":      "[For{Parallel:true Var:i From:1 To:(n + 1) Options:[Arg{Name:check Value:0}]}]",
	} {
		require.Equal(t, want, dump(parse(t, text, Script).Body), text)
		require.Equal(t, want, dump(parse(t, "func f() {"+text+"}", Plan).Funcs[0].Body), text)
	}
}

const samplePlan = `# About the file.

const W = read("w.npy", key="a") # trailing
# Scale scales.
#
#  Indented.
func scale(X: sparse f32[n, d], a: f64 = 1) -> (Y: f32[n * d], I: int[?, 1]) {
  Y = X[1:2, ] * -a^2
}
`

func TestPlan(t *testing.T) {
	f := parse(t, samplePlan, Plan)
	scale := f.Funcs[0]
	require.Equal(t, "W", f.Consts[0].Name)
	require.Equal(t, "Scale scales.\n\n Indented.", scale.Doc)
	require.Equal(t, "[Param{Name:X Type:Type{Kind:1 Elem:f32 Sparse:true Dims:[n d]}} Param{Name:a Type:Type{Elem:f64} Default:1}]", dump(scale.Params))
	require.Equal(t, "[Param{Name:Y Type:Type{Kind:1 Elem:f32 Dims:[(n * d)]}} Param{Name:I Type:Type{Kind:1 Elem:int Dims:[UnknownSize{} 1]}}]", dump(scale.Results))
	require.Equal(t, source.Pos{File: f.Source, Line: 8, Column: 16}, scale.Body[0].(*Assign).Value.Position())
	require.Equal(t, "First.", parse(t, "# First.\nfunc f() {}", Plan).Funcs[0].Doc)
	require.Empty(t, parse(t, "# Apart.\n\nfunc f() {}", Plan).Funcs[0].Doc)

	params, err := ParseParams("p", "X: sparse f32[n, d],\na: f64 = 1")
	require.NoError(t, err)
	require.Equal(t, dump(scale.Params), dump(params))
}

func TestPlanAsEditorsSaveIt(t *testing.T) {
	for _, text := range []string{
		"\ufeff" + samplePlan,
		strings.ReplaceAll(samplePlan, "\n", " \r\n"),
		strings.ReplaceAll(samplePlan, "\n", "\r"),
		strings.ReplaceAll(samplePlan, "  Y", "\tY"),
		strings.ReplaceAll(samplePlan, "trailing", "caf\xe9"),
		strings.TrimSpace(samplePlan),
	} {
		require.Equal(t, dump(parse(t, samplePlan, Plan)), dump(parse(t, text, Plan)))
	}
}

const sampleScript = `setwd("lib")
source("nn/relu.dml") as relu;
f = function(Matrix[Double] X, int k = 2) return (list[unknown] L) {
  L = relu::forward(X)
    - 1
}
n = ifdef($n, $1)
`

func TestScript(t *testing.T) {
	f := parse(t, sampleScript, Script)
	require.Equal(t, "[Import{Path:nn/relu.dml Namespace:relu Dir:lib}]", dump(f.Imports))
	require.Equal(t, "[Func{Name:f Params:[Param{Name:X Type:Type{Kind:1 Elem:f64}} Param{Name:k Type:Type{Elem:int} Default:2}] "+
		"Results:[Param{Name:L Type:Type{Kind:3}}] Body:[Assign{Target:L Value:(Call{Namespace:relu Name:forward Args:[Arg{Value:X}]} - 1)}]}]", dump(f.Funcs))
	require.Equal(t, "[Assign{Target:n Value:Call{Name:ifdef Args:[Arg{Value:ScriptArg{Name:n}} Arg{Value:ScriptArg{Name:1}}]}}]", dump(f.Body))
}

var faultyPlans = map[string]string{
	"x = 1":                           "1:1: expected 'func' or 'const', found 'x'",
	"const a = (1 + 2":                "1:17: expected ')' to close the '(' at 1:11, found the end",
	"const a = f(1 2)":                "1:15: expected ',' or ')', found '2'",
	"const a = 2 ** 3":                "1:14: expected an expression, found '*'; a power is '^'",
	"const a = 7 // 2":                "1:14: expected an expression, found '/'; a comment starts with '#'",
	"const a = (1 and 2)":             "1:14: expected ')' to close the '(' at 1:11, found 'and'; write '&' or '|'",
	"const a = (1 ? 2 : 3)":           "1:14: expected ')' to close the '(' at 1:11, found '?'; to choose, write ifelse",
	"const a = 1 *":                   "1:14: expected an expression",
	"const a = 1:3":                   "seq(a, b) makes a column",
	"const a = f(x<-1)":               "write '< -'",
	"const a = X[:, 1]":               "1:13: expected an expression before ':'",
	"const a = 2x":                    "1:12: expected an operator after the number",
	"const a = 1e":                    "1:13: expected the digits of an exponent",
	"const a = 1e999":                 "1:11: the number is too large",
	"const `é` = 'a":                  "1:13: expected ' to close this string",
	`const a = "C:\data"`:             `1:14: expected one of b t n f r`,
	"const `a = 1":                    "1:7: expected '`'",
	"const `` = 1":                    "1:7: expected a name between",
	"const a.b = 1":                   "1:8: the name 'a.b' cannot hold a dot",
	"const θ = 1":                     "needs backquotes",
	"const a =\u00a01":                "1:10: unexpected character U+00A0",
	"const a = $1":                    "1:11: unexpected character",
	"const a = 'caf\xe9'":             "1:11: the text is not valid UTF-8",
	"\xff\xfec\x00":                   "1:1: the text is UTF-16",
	"/* a":                            "1:1: expected '*/'",
	"func f(x) {}":                    "1:9: expected ':' and a type",
	"func f(x: float) {}":             "1:11: expected a type",
	"func f(x: f32[]) {}":             "1:14: expected from 1 to 8 sizes, found 0",
	"func f(x: sparse f32) {}":        "1:11: expected a matrix of f32 or f64 after 'sparse'",
	"func f() -> f32 {}":              "1:13: expected named results",
	"func f() {\n  x = a\n  - b\n}":   "3:3: expected a statement, found '-'; to continue a line",
	"func f() {\n  x + 1\n}":          "2:3: the expression is not used",
	"func f() { x = 1 y = 2 }":        "1:18: expected an operator, ';' or a new line",
	"func f() { g(x) = 1 }":           "1:12: expected a name, or an indexed name",
	"func f() { [a, b] = 1 }":         "1:21: expected a call",
	"func f() { for (i in x) {} }":    "1:22: expected a range",
	"func f() { return x }":           "1:12: there is no return statement",
	"func f() {\n  x = 1\nfunc g() {": "3:1: expected a statement or '}'",
	"func f() {\n  x = 1\n":           "3:1: expected '}' to close the '{' at 1:10",
}

func TestFaults(t *testing.T) {
	for text, want := range faultyPlans {
		_, err := Parse("p", text, Plan)
		require.ErrorIs(t, err, status.InvalidArguments, text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestLimits(t *testing.T) {
	const million = 1_000_000
	for _, dialect := range []Dialect{Plan, Script} {
		start := map[Dialect]string{Plan: "func f() {", Script: "if (a) {"}[dialect]
		parse(t, start+"x = a"+strings.Repeat(" + a", 10_000)+"}", dialect)
		for _, unit := range []string{"(", "[", "-", "!", "a^", "f(", "a["} {
			_, err := Parse("p", start+"x = "+strings.Repeat(unit, million), dialect)
			require.ErrorContains(t, err, "nested more than", unit)
		}
		for _, unit := range []string{"if (a) ", "while (a) {", "if (a) {} else "} {
			_, err := Parse("p", start+strings.Repeat(unit, 10*MaxNesting), dialect)
			require.ErrorContains(t, err, "nested more than", unit)
		}
	}
	half := strings.Repeat("+a", MaxHeight/2+1)
	for _, text := range []string{"a" + half + half, "f(a" + half + ", 1)" + half, "a" + strings.Repeat("[1]", MaxHeight)} {
		_, err := ParseExpr("e", text)
		require.ErrorContains(t, err, "chains more than")
	}
	_, err := Parse("p", strings.Repeat(" ", MaxSourceBytes+1), Plan)
	require.ErrorContains(t, err, "past the limit of 16 MB")
}

func TestQuoting(t *testing.T) {
	require.Equal(t, "x_1", QuoteName("x_1"))
	for _, s := range []string{"a", "if", "1a", "a.b", "is.na", "`", "a\\\"'\n\tθ"} {
		x, err := ParseExpr("e", QuoteName(s)+"+"+QuoteString(s))
		require.NoError(t, err)
		require.Equal(t, s, x.(*Binary).X.(*Ident).Name)
		require.Equal(t, s, x.(*Binary).Y.(*StringLit).Value)
	}
}
