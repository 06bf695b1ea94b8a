package check

import (
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// routineForm is how a printed plan calls a routine in a way that no opcode does, as ONNX's operators do:
//
//	[a, b] = ROUTINE("UniqueRows", [X, TRUE], ["f32", -1, 3], ["i64", n, 1], effect=TRUE)
//
// The arguments are passed as they are. Then come the type and the sizes of each result; the routine chooses a size of -1.
// The library checks at run time that the routine gives just that, so kernels can trust it.
const routineForm = "ROUTINE"

func (c *checker) callRoutine(x *syntax.Call) value {
	var lists [][]infer.Value
	routine, effect, wellFormed := "", false, true
	for i, arg := range x.Args {
		_, inBrackets := arg.Value.(*syntax.ListLit)
		v := c.expr(arg.Value)
		c.at(x)
		switch c.b.Opcode, c.Spelling = routineForm, routineForm; {
		case arg.Name == "effect" && v.Node != nil && v.IsConst() && v.Elem() == tensor.Bool:
			effect = v.Node.Value.Bool()
		case i == 0 && v.Node != nil:
			routine = c.text(v.Value)
		case inBrackets && arg.Name == "" && (i == 1 || len(v.items) == 3):
			lists = append(lists, c.operands(v.items...))
		default:
			wellFormed = false
		}
	}
	if !wellFormed || len(lists) < 2 {
		c.Fail(`%s takes a name, a list of arguments, and a list such as ["f32", rows, cols] for each result`, routineForm)
	}
	if c.CheckRoutine == nil {
		c.Fail("%s is turned off here", routineForm)
	}
	args := mapped(lists[0], func(v infer.Value) *graph.Node { return c.Unbatched(v).Node })
	if err := c.CheckRoutine(routine, args, len(lists)-1); err != nil {
		c.failFrom(err)
	}
	n := c.b.Library(routine, graph.Type{}, effect, args...)
	var results []value
	for i, declared := range lists[1:] {
		results = append(results, plainValue(c.extractResult(n, i*graph.ExtractsPerResult, c.declaredResult(declared))))
	}
	return oneOrSeveral(results)
}

func (c *checker) declaredResult(list []infer.Value) routineResult {
	r := routineResult{elem: syntax.ElemType(c.text(list[0])), size: [2]graph.Size{c.resultSize(list[1]), c.resultSize(list[2])}}
	r.kind = infer.Value{Matrix: r.size != [2]graph.Size{graph.One, graph.One}, Float: r.elem.IsFloat()}
	if t := r.elem; t == tensor.Invalid || elem.IsPacked(t) || r.kind.Matrix && !graph.Scalar(t).FitsKernels() {
		c.Fail("a routine cannot give %q here", c.text(list[0]))
	}
	return r
}
