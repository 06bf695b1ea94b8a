package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/tensor"
)

var (
	operators = map[graph.Op]string{
		graph.Add: "+", graph.Sub: "-", graph.Mul: "*", graph.Div: "/",
		graph.Equal: "==", graph.NotEqual: "!=", graph.Less: "<", graph.LessEqual: "<=", graph.And: "&&", graph.Or: "||",
		graph.BitAnd: "&", graph.BitOr: "|", graph.BitXor: "^",
	}
	intFuncs = map[graph.Op]string{
		graph.Add: "AddInts", graph.Sub: "SubInts", graph.Mul: "MulInts", graph.Quotient: "DivInts",
		graph.Remainder: "ModInts", graph.Abs: "AbsInt",
	}
	sizedFuncs = map[graph.Op]string{
		graph.Quotient: "DivSized", graph.Remainder: "ModSized", graph.Abs: "AbsSized",
		graph.ShiftLeft: "ShiftLeft", graph.ShiftRight: "ShiftRight",
	}
	mathFuncs = map[graph.Op]string{
		graph.Abs: "Abs", graph.Sqrt: "Sqrt", graph.Floor: "Floor", graph.Ceil: "Ceil", graph.Trunc: "Trunc", graph.Rint: "RoundToEven",
	}
)

func (p *printer) assign(body *jen.Group, s *host.Assign) {
	if y := s.Args[len(s.Args)-1]; s.Node.Op == graph.Quotient && y.Elem.IsInteger() && !isPositive(y) {
		p.failIf(body, p.read(y).Op("==").Lit(0), withPosition(s.Node.Pos, rtName("Invalid").Call(jen.Lit(host.DivisionByZero))))
	}
	if p.isInline(s) {
		p.vars[s.Dst.ID].inline = s
		return
	}
	p.define(body, s.Dst, p.expression(s))
}

func (p *printer) expression(s *host.Assign) *jen.Statement {
	if s.Node.Op == graph.And || s.Node.Op == graph.Or {
		return p.logic(s)
	}
	if s.Node.Op.IsPredicate() && s.Args[0].Elem != tensor.Bool {
		return p.comparison(s, operators[s.Node.Op])
	}
	op, args, from, to := s.Node.Op, p.readAll(s.Args), s.Args[0].Elem, s.Dst.Elem
	x, y := args[0], args[len(args)-1]
	switch {
	case op == graph.Select:
		return scalarName("Choose").Call(args...)
	case op == graph.Convert:
		return convert(x, from, to)
	case op == graph.Add && to == tensor.String:
		return p.join(x, y)
	case op == graph.Min:
		return jen.Min(x, y)
	case op == graph.Max:
		return jen.Max(x, y)
	case to == tensor.Int && op == graph.Neg:
		return scalarName("SubInts").Call(jen.Lit(0), x)
	case to == tensor.Int:
		return scalarName(intFuncs[op]).Call(args...)
	case to.IsInteger() && sizedFuncs[op] != "":
		return scalarName(sizedFuncs[op]).Call(args...)
	case op == graph.Neg:
		return jen.Op("-").Add(x)
	case op == graph.Quotient:
		return scalarName("DivFloats").Types(goType(to)).Call(x, y)
	case op == graph.Remainder:
		return convert(jen.Qual("math", "Mod").Call(convert(x, from, tensor.Float64), convert(y, from, tensor.Float64)), tensor.Float64, to)
	case mathFuncs[op] != "":
		return convert(jen.Qual("math", mathFuncs[op]).Call(convert(x, from, tensor.Float64)), tensor.Float64, to)
	case op == graph.Mul || op == graph.Div: // the conversion keeps Go from fusing a product into a later sum
		return goType(to).Call(jen.Add(x).Op(operators[op]).Add(y))
	case from == tensor.Bool && (op == graph.Less || op == graph.LessEqual):
		x, y = convert(x, from, tensor.Int), convert(y, from, tensor.Int)
	}
	return jen.Add(x).Op(operators[op]).Add(y)
}

// convert follows [tensor.Tensor.Convert].
func convert(x jen.Code, from, to tensor.Type) *jen.Statement {
	switch {
	case from == to:
		return jen.Add(x)
	case to == tensor.String:
		return scalarName("Text").Call(x)
	case from == tensor.Bool:
		return scalarName("Choose").Types(goType(to)).Call(x, jen.Lit(1), jen.Lit(0))
	case from.IsInteger() && to == tensor.Int:
		return scalarName("SizedToInt").Call(x)
	case from.IsInteger() && (from != tensor.Int || to.IsInteger()):
		return goType(to).Call(x)
	case to.IsInteger() && to != tensor.Int:
		return scalarName("Saturate").Types(goType(to)).Call(convert(x, from, tensor.Float64))
	case to == tensor.Int:
		return scalarName("Truncate").Call(convert(x, from, tensor.Float64))
	case to == tensor.Float32:
		return jen.Float32().Call(convert(x, from, tensor.Float64))
	}
	return jen.Float64().Call(x)
}
