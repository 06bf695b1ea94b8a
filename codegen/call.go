package codegen

import (
	"path"
	"reflect"
	"runtime"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/runtime/library"
	"github.com/opcc/opcc/tensor"
)

func (p *printer) call(body *jen.Group, s *host.Call) {
	routine := path.Ext(runtime.FuncForPC(reflect.ValueOf(library.Routines[s.Node.Text]).Pointer()).Name())[1:]
	args := []jen.Code{jen.Id("w"), p.g.libraryName("Process").Call(), p.g.libraryName(routine)}
	for _, a := range s.Args {
		if t := a.Var.Elem; a.Var.Matrix {
			args = append(args, p.typed(t, p.g.libraryName("Matrix").Call(p.read(a.Var), p.read(a.Rows), p.read(a.Cols))))
		} else {
			args = append(args, p.typed(t, p.g.libraryName("Scalar").Types(goType(t)).Call(p.read(a.Var))))
		}
	}
	for i := range s.NumOutputs() {
		args = append(args, p.request(s.Output(i)))
	}
	run, failure := p.g.libraryName("Run").Call(args...), withPosition(s.Node.Pos, jen.Err())
	if s.NumOutputs() == 0 {
		body.If(jen.List(jen.Id("_"), jen.Err()).Op(":=").Add(run), jen.Err().Op("!=").Nil()).Block(p.fail(failure))
		return
	}
	results := p.locals.local("results")
	body.List(jen.Id(results), jen.Err()).Op(":=").Add(run)
	p.failIf(body, jen.Err().Op("!=").Nil(), failure)
	for i := range s.NumOutputs() {
		p.receive(body, s.Output(i), jen.Id(results).Index(jen.Lit(i)))
	}
}

func (p *printer) request(o host.Output) jen.Code {
	size := func(declared, chosen *host.Var) jen.Code {
		if chosen != nil {
			return jen.Lit(-1)
		}
		return p.read(declared)
	}
	switch {
	case o.Var == nil:
		return p.g.libraryName("WantSizes").Call()
	case o.Var.Matrix:
		want := p.g.libraryName("WantMatrix").Types(goType(o.Var.Elem))
		return p.typed(o.Var.Elem, want.Call(slot(o.Slot), size(o.Rows, o.NewRows), size(o.Cols, o.NewCols)))
	}
	return p.typed(o.Var.Elem, p.g.libraryName("WantScalar").Types(goType(o.Var.Elem)).Call())
}

// typed marks an operand of 16-bit floats as such, since its Go type is uint16.
func (p *printer) typed(t tensor.Type, operand jen.Code) jen.Code {
	if !elem.IsHalf(t) {
		return operand
	}
	return p.g.libraryName("As").Call(jen.Lit(int(t)), operand)
}

func (p *printer) receive(body *jen.Group, o host.Output, result jen.Code) {
	if o.NewRows != nil {
		p.define(body, o.NewRows, jen.Add(result).Dot("Rows"))
	}
	if o.NewCols != nil {
		p.define(body, o.NewCols, jen.Add(result).Dot("Cols"))
	}
	switch {
	case o.Var == nil:
	case o.Var.Matrix:
		p.define(body, o.Var, p.g.libraryName("CellsOf").Types(goType(o.Var.Elem)).Call(result))
	default:
		p.define(body, o.Var, p.g.libraryName("ValueOf").Types(goType(o.Var.Elem)).Call(result))
	}
}
