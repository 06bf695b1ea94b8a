package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/tensor"
)

func isZero(v *host.Var) bool { return v.Const != nil && v.Const.Int() == 0 }

// folded returns the result of arithmetic on constants. It is computed here because Go rejects a constant expression
// that overflows, even in unreachable code.
func folded(n int) *jen.Statement {
	value := tensor.Scalar(n)
	return literal(&value)
}

// times returns the product of two integers that is known to be in range.
func (p *printer) times(x, y *host.Var) *jen.Statement {
	switch {
	case isOne(x):
		return p.read(y)
	case isOne(y):
		return p.read(x)
	case x.Const != nil && y.Const != nil:
		return folded(scalar.MulInts(x.Const.Int(), y.Const.Int()))
	}
	return p.read(x).Op("*").Add(p.read(y))
}

// offset returns the row-major index of a cell.
func (p *printer) offset(at host.CellIndex) *jen.Statement {
	switch {
	case at.Row == nil:
		return jen.Lit(0)
	case isZero(at.Row):
		return p.read(at.Col)
	case at.Row.Const != nil && at.Stride.Const != nil && at.Col.Const != nil:
		return folded(scalar.AddInts(scalar.MulInts(at.Row.Const.Int(), at.Stride.Const.Int()), at.Col.Const.Int()))
	case isZero(at.Col):
		return p.times(at.Row, at.Stride)
	}
	return p.times(at.Row, at.Stride).Op("+").Add(p.read(at.Col))
}

func (p *printer) cell(matrix *host.Var, at host.CellIndex) *jen.Statement {
	return p.read(matrix).Index(p.offset(at))
}

func (p *printer) view(body *jen.Group, s *host.View) {
	p.define(body, s.Dst.Var, rtName("View").Call(p.read(s.Src), p.offset(s.At), p.times(s.Dst.Rows, s.Dst.Cols)))
}

func (p *printer) updateSlice(body *jen.Group, s *host.UpdateSlice) {
	body.Add(rtName("UpdateSlice")).Call(p.read(s.Dst), p.offset(s.At), p.read(s.At.Stride), p.read(s.Src.Var), p.read(s.Src.Cols))
}

func (p *printer) fill(body *jen.Group, s *host.Fill) {
	args := []jen.Code{p.read(s.Dst)}
	if s.Kept != nil {
		args[0] = p.read(s.Dst).Index(jen.Len(p.read(s.Kept)).Op(":"))
	}
	for _, arg := range s.Args {
		args = append(args, p.read(arg.Var))
	}
	try := func(name string, args ...jen.Code) {
		body.Add(p.checked(rtName(name).Call(args...), s.Node.Pos))
	}
	switch {
	case s.Node.Op == graph.Gather:
		try("Gather", args[0], args[1], p.read(s.Args[0].Rows), p.read(s.Args[0].Cols), args[2])
	case s.Node.Op == graph.RowIndices:
		try("RowIndices", args[0], p.read(s.Args[0].Rows), p.read(s.Args[0].Cols), args[2])
	case s.Node.Op == graph.Scatter:
		try("Scatter", args[0], args[1], p.read(s.Rows), p.read(s.Args[0].Cols), args[2])
	case s.Node.Op == graph.Iota:
		body.Add(rtName("Iota")).Call(args...)
	case s.Node.Op == graph.Concat:
		body.Add(rtName("Concat")).Call(args...)
	case s.Dst.Elem == tensor.Int64:
		body.Add(rtName("WidenInts")).Call(args...)
	case s.Args[0].Var.Elem == tensor.Int64:
		body.Add(rtName("ClampInts")).Call(args...)
	case s.Dst.Elem == tensor.Int:
		body.Add(rtName("ToInts")).Call(args...)
	default:
		try("FromInts", args...)
	}
}
