package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

func (p *printer) sequence(body *jen.Group, list []host.Stmt) {
	for _, s := range list {
		switch s := s.(type) {
		case *host.Assign:
			p.assign(body, s)
		case *host.Move:
			p.move(body, s)
		case *host.Load:
			p.define(body, s.Dst, p.cell(s.Matrix, s.At))
		case *host.Store:
			body.Add(p.cell(s.Matrix, s.At)).Op("=").Add(p.read(s.Src))
		case *host.View:
			p.view(body, s)
		case *host.UpdateSlice:
			p.updateSlice(body, s)
		case *host.Fill:
			p.fill(body, s)
		case *host.Alloc:
			p.alloc(body, s)
		case *host.Extend:
			p.try(body, s.Dst.Var, s.Node.Pos, rtName("Grow").Call(jen.Id("w"), slot(s.Slot), p.read(s.Head), p.read(s.Dst.Rows), p.read(s.Dst.Cols)))
		case *host.Clone:
			p.try(body, s.Dst, s.Node.Pos, rtName("Clone").Call(jen.Id("w"), slot(s.Slot), p.read(s.Src)))
		case *host.Copy:
			body.Add(rtName("Copy")).Call(p.read(s.Dst), p.read(s.Src))
		case *host.SparseCall:
			p.sparseCall(body, s)
		case *host.Swap:
			body.Id("w").Dot("Swap").Call(slot(s.A), slot(s.B))
		case *host.CheckOverlap:
			p.checkOverlap(body, s)
		case *host.CheckAllOverlaps:
			p.checkAllOverlaps(body, s)
		case *host.Check:
			args := append([]jen.Code{jen.Lit(s.Node.Text)}, p.readAll(s.Values)...)
			p.failIf(body, p.negation(s.Holds), withPosition(s.Node.Pos, rtName("Invalid").Call(args...)))
		case *host.Launch:
			p.launch(body, s)
		case *host.Call:
			p.call(body, s)
		case *host.If:
			p.branch(body, s)
		case *host.While:
			body.For(p.read(s.Cond)).BlockFunc(p.iteration(s.Body))
		case *host.For:
			i := jen.Id(p.nameOf(s.Index))
			body.For(jen.Add(i).Op(":=").Lit(0), jen.Add(i).Op("<").Add(p.read(s.Count)), jen.Add(i).Op("++")).BlockFunc(func(body *jen.Group) {
				p.saveInFrame(body, s.Index)
				p.iteration(s.Body)(body)
			})
		}
	}
}

func (p *printer) nameOf(v *host.Var) string {
	known := &p.vars[v.ID]
	if known.name != "" {
		return known.name
	}
	if hint := fmt.Sprintf("%.*s", maxHint, v.Name); v.Const != nil {
		known.name = p.g.constant(v, hint)
	} else {
		known.name = p.locals.local(hint)
	}
	return known.name
}

func (p *printer) read(v *host.Var) *jen.Statement {
	if v.Const != nil && !v.Matrix {
		return literal(v.Const)
	}
	if p.vars[v.ID].inline != nil {
		return jen.Parens(p.condition(v))
	}
	p.vars[v.ID].read = true
	return p.place(v)
}

func (p *printer) readAll(vars []*host.Var) (list []jen.Code) {
	for _, v := range vars {
		list = append(list, p.read(v))
	}
	return list
}

// declared leaves a placeholder after the declaration of variables, since Go rejects those that are never read.
func (p *printer) declared(body *jen.Group, vars ...*host.Var) {
	for _, v := range vars {
		if !p.saveInFrame(body, v) {
			p.vars[v.ID].after = body.Null()
		}
	}
}

func (p *printer) define(body *jen.Group, v *host.Var, value jen.Code) {
	body.Id(p.nameOf(v)).Op(":=").Add(value)
	p.declared(body, v)
}

// try defines a variable by a call that may fail.
func (p *printer) try(body *jen.Group, v *host.Var, pos source.Pos, call jen.Code) {
	p.tryAll(body, []*host.Var{v}, pos, call)
}

func (p *printer) tryAll(body *jen.Group, vars []*host.Var, pos source.Pos, call jen.Code) {
	var names []jen.Code
	for _, v := range vars {
		names = append(names, jen.Id(p.nameOf(v)))
	}
	body.List(append(names, jen.Err())...).Op(":=").Add(call)
	p.failIf(body, jen.Err().Op("!=").Nil(), withPosition(pos, jen.Err()))
	p.declared(body, vars...)
}

func (p *printer) fail(err jen.Code) *jen.Statement {
	if p.failure != "" {
		p.jumps = true
		return jen.Id(p.failure).Op("=").Add(err).Line().Goto().Id(failLabel)
	}
	return jen.Return(append(slices.Clone(p.zeros), err)...)
}

func (p *printer) failIf(body *jen.Group, condition, err jen.Code) {
	body.If(condition).Block(p.fail(err))
}

// checked makes a call that returns only an error, and fails with it, adding its position in the plan if it has one.
func (p *printer) checked(call jen.Code, pos source.Pos) *jen.Statement {
	return jen.If(jen.Err().Op(":=").Add(call), jen.Err().Op("!=").Nil()).Block(p.fail(withPosition(pos, jen.Err())))
}

func zeroOf(v *host.Var) *jen.Statement {
	switch {
	case v.Matrix:
		return jen.Nil()
	case v.Elem == tensor.Bool:
		return jen.False()
	case v.Elem == tensor.String:
		return jen.Lit("")
	}
	return jen.Lit(0)
}

func positionText(pos source.Pos) string { return pos.Within(source.BaseName(pos.File.Name)) }

func withPosition(pos source.Pos, err *jen.Statement) *jen.Statement {
	if pos.File == nil {
		return err
	}
	return rtName("WithPosition").Call(jen.Lit(positionText(pos)), err)
}

func slot(s host.Slot) *jen.Statement { return jen.Lit(int(s)) }

func (p *printer) move(body *jen.Group, s *host.Move) {
	var dsts, srcs []jen.Code
	for i, v := range s.Dsts {
		dst := jen.Id(p.nameOf(v))
		if !s.First {
			dst = p.place(v)
		}
		dsts, srcs = append(dsts, dst), append(srcs, p.condition(s.Srcs[i]))
	}
	if !s.First {
		body.List(dsts...).Op("=").List(srcs...)
		return
	}
	body.List(dsts...).Op(":=").List(srcs...)
	p.declared(body, s.Dsts...)
}

func (p *printer) alloc(body *jen.Group, s *host.Alloc) {
	take, args := rtName("Take").Types(goType(s.Dst.Var.Elem)), []jen.Code(nil)
	if s.Prefer != nil {
		take, args = rtName("TakeUnless"), []jen.Code{p.read(s.Prefer)}
	}
	p.try(body, s.Dst.Var, s.Node.Pos, take.Call(append(args, jen.Id("w"), slot(s.Slot), p.product(append(slices.Clone(s.Dst.Batch), s.Dst.Rows)), p.read(s.Dst.Cols))...))
}

func (p *printer) branch(body *jen.Group, s *host.If) {
	for _, v := range s.Results {
		body.Var().Id(p.nameOf(v)).Add(typeOf(v))
	}
	p.declared(body, s.Results...)
	statement := body.If(p.condition(s.Cond)).BlockFunc(func(body *jen.Group) { p.stmts(body, s.Then) })
	if s.Else != nil {
		statement.Else().BlockFunc(func(body *jen.Group) { p.stmts(body, s.Else) })
	}
}

func (p *printer) iteration(list []host.Stmt) func(*jen.Group) {
	return func(body *jen.Group) {
		launches := false
		host.Walk(list, func(s host.Stmt) {
			_, isLaunch := s.(*host.Launch)
			launches = launches || isLaunch
		})
		if launches {
			body.Add(rtName("Poll")).Call()
		}
		if p.Fused.IsModel {
			body.Add(p.checked(jen.Id("w").Dot("Context").Dot("Err").Call(), source.Pos{}))
		}
		p.stmts(body, list)
	}
}
