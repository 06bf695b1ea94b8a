package check

import (
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// routine evaluates Routine(OPCODE(operands), results..., effect=FALSE), which calls the opcode's routine.
// The opcode, given those same operands, must make the same call, because [Print] writes the routine as that opcode.
func (c *checker) routine(call *syntax.Call, rest []syntax.Arg) value {
	var args []*graph.Node
	for i, v := range c.operands(c.arguments(call)...) {
		if v.IsCoded() {
			v = c.Scalar(v, c.Subject()+" with a string")
		}
		if v = c.Unbatched(v); i > 0 || !takesAsItIs(call.Name, v) {
			v = c.Unsized(v)
		}
		args = append(args, v.Node)
	}
	var declared []routineResult
	effect := false
	for _, arg := range rest {
		if arg.Name == "effect" {
			effect = c.operand(arg.Value).Node.Value.Bool()
		} else {
			declared = append(declared, c.routineResult(call.Name, arg.Value.(*syntax.Call)))
		}
	}
	if effect && c.inConst {
		c.Fail("a const must be the same each time, so it cannot use %s in this way", c.Subject())
	}
	n := c.b.Library(call.Name, graph.Type{}, effect, args...)
	results := make([]value, len(declared))
	for i, o := range declared {
		results[i] = plainValue(c.extractResult(n, i*graph.ExtractsPerResult, o))
	}
	return oneOrSeveral(results)
}

// takesAsItIs reports whether a routine takes a first operand of a sized type without a conversion.
func takesAsItIs(routine string, v infer.Value) bool {
	switch routine {
	case "WRITE", "WRITE_STACK":
		return !v.Node.Type.IsScalar()
	case "SORT", "TOPK", "ROWTOPK":
		return v.Node.Type.IsSizedInt()
	}
	return false
}

// routineResult describes a result of a routine.
type routineResult struct {
	kind infer.Value // without a node
	elem tensor.Type
	size [2]graph.Size
}

// dataDependent marks a size that the routine computes from the data.
var dataDependent = graph.Size{N: -1}

// routineResult evaluates one of these:
//
//	Like(x)                 a value of the type and the shape of x
//	Result('int')           a scalar of that type, or of 'string'
//	Result(x)               a scalar of the float type of x, or of the common type if x is a list
//	Result(x, rows, cols)   a matrix of that type, or of a sized one that the routine takes; the constant -1 is a size that the routine chooses
func (c *checker) routineResult(routine string, x *syntax.Call) routineResult {
	a := c.operands(c.arguments(x)...)
	for i, v := range a {
		if i > 0 || !takesAsItIs(routine, v) {
			a[i] = c.Unsized(v)
		}
	}
	if x.Name == "Like" {
		c.RequireNumbers(a...)
		return routineResult{a[0].With(nil), a[0].Elem(), [2]graph.Size{a[0].Rows(), a[0].Cols()}}
	}
	o := routineResult{size: [2]graph.Size{graph.One, graph.One}}
	if name, ok := x.Args[0].Value.(*syntax.StringLit); ok {
		o.elem = map[string]tensor.Type{"int": tensor.Int, "string": tensor.String}[name.Value]
		return o
	}
	sizes := a[len(a)-len(x.Args)+1:]
	c.RequireNumbers(a...)
	if a[0].IsSized() {
		o.elem = a[0].Elem()
	} else if o.elem, o.kind = infer.Promote(a[:len(a)-len(sizes)]...); o.elem == tensor.Int {
		o.elem, o.kind.Untyped = tensor.Float64, true
	}
	o.kind.Matrix = len(sizes) > 0
	for axis, size := range sizes {
		o.size[axis] = c.resultSize(size)
	}
	return o
}

func (c *checker) resultSize(v infer.Value) graph.Size {
	if c.RequireNumbers(v); v.IsConst() && v.Node.Value.Float64() == -1 {
		return dataDependent
	}
	return c.Size(v)
}

func (c *checker) extractResult(n *graph.Node, first int, o routineResult) infer.Value {
	for axis, size := range o.size {
		if size == dataDependent {
			o.size[axis] = c.AssumeSize(c.b.Extract(n, first+graph.ExtractRows+axis, graph.Scalar(tensor.Int)))
		}
	}
	return o.kind.With(c.b.Extract(n, first+graph.ExtractValue, graph.Type{Elem: o.elem, Rows: o.size[0], Cols: o.size[1]}))
}
