package randplan

import (
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
)

// sources returns plans as the generator draws them, without the cost of their results.
func sources(count int, features Features) (plans []string) {
	generator := rapid.Custom(func(t *rapid.T) string { return draw(t, features).Source() })
	for seed := range count {
		plans = append(plans, generator.Example(seed))
	}
	return plans
}

// isCellwise reports whether an opcode takes matrices of one shape, and does nothing but cell-wise work on them.
func isCellwise(o *opcode.Opcode) bool {
	var operands []string
	for _, p := range o.Definition().Params {
		if p.Default == nil {
			operands = append(operands, "X")
		}
	}
	prog, err := compiler.CompileExpr(o.Name+"("+strings.Join(operands, ", ")+")", "X: f64[n, d]", compiler.Options{})
	return err == nil && !slices.ContainsFunc(prog.Graph.Funcs[0].Body.Nodes, func(n *graph.Node) bool {
		return n.Op != graph.Const && !n.Op.IsCellwise()
	})
}

func TestEveryCompiledOpcodeAndPrimitiveIsDrawn(t *testing.T) {
	called, reached := map[*opcode.Opcode]bool{}, map[graph.Op]bool{}
	call := regexp.MustCompile(`([\w.]+)\(| ([-+*/<>=!&|%]+) `)
	withAxis := regexp.MustCompile(`= (\w+)\(.*axis=`)
	for _, src := range slices.Concat(sources(300, Opcodes|Maths|Reorg), sources(200, Layers), sources(150, Sparse|Control|Reorg), sources(120, Tensors)) {
		for _, match := range call.FindAllStringSubmatch(src, -1) {
			if rows := opcode.Lookup(match[1] + match[2]); len(rows) == 1 { // a shared spelling stands for none of its rows
				called[rows[0]] = true
			}
		}
		for _, match := range withAxis.FindAllStringSubmatch(src, -1) {
			called[opcode.Lookup(match[1] + opcode.WithAxis)[0]] = true
		}
		prog, err := compiler.Compile("plan.ir", src, compiler.Options{})
		require.NoError(t, err, src)
		prog.Funcs[0].Fused.Body.Walk(func(n *graph.Node) { reached[n.Op] = true })
	}
	// The built-ins without a spelling are parts of other rows. They and the cell-wise ones show as their primitives.
	builtins := slices.DeleteFunc(opcode.Builtins(), func(o *opcode.Opcode) bool { return len(o.Spellings()) == 0 || isCellwise(o) })
	var missing []string
	for _, o := range append(opcode.All(), builtins...) {
		if o.Support() == opcode.Native && !called[o] {
			missing = append(missing, o.Name)
		}
	}
	for op := range graph.Ops() {
		// Package typetest draws these, and the compiler's tests of convolutions and of quantised products.
		elsewhere := op.Has(graph.OnBits) || op.Has(graph.NHWC) || op == graph.GroupedMatMul || op.IsMatMul() && op != graph.MatMul
		if !reached[op] && op != graph.Library && op != graph.Watch && !elsewhere {
			missing = append(missing, op.String())
		}
	}
	require.Empty(t, missing, "add a template that uses each")
}

// quiet is a test whose failure goes no further.
type quiet struct{ *testing.T }

func (quiet) Errorf(string, ...any) {}
func (quiet) Logf(string, ...any)   {}
func (quiet) Log(...any)            {}
func (quiet) Fail()                 {}
func (quiet) FailNow()              {}

func TestAFailureShrinksToASmallPlan(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.nofailfile", "true"))
	var failures []Case
	rapid.Check(quiet{t}, func(t *rapid.T) {
		c := Generator(Maths|Reorg).Draw(t, "case")
		if len(failures) == 0 && strings.Count(c.Source(), "\n") < 12 {
			return // start from a long plan
		}
		faulty := strings.ReplaceAll(c.Source(), "tanh(", "atan(")
		for i, got := range plantest.Native()[0].Compile(t, faulty).Run(t, plantest.Tensors(c.Args)...) {
			if err := reference.Check(c.Want[i], plantest.Cells(got)); err != nil {
				failures = append(failures, c)
				t.Fatal(err)
			}
		}
	})
	require.NotEmpty(t, failures)
	last := failures[len(failures)-1]
	t.Logf("from\n%sto%#v", failures[0].Source(), last)
	require.LessOrEqual(t, strings.Count(last.Source(), "\n"), 5, "the head, three statements and the brace")
	require.LessOrEqual(t, len(last.Args[0].Cells), 9)
}
