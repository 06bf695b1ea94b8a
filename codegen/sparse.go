package codegen

import (
	"iter"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/source"
)

// parts yields the variables of a port, with the names that they are passed under.
func parts(port host.Port) iter.Seq2[string, *host.Var] {
	return func(yield func(string, *host.Var) bool) {
		if !port.IsSparse() {
			yield(port.Name, port.Var)
		} else if name := private(camelCase(port.Name)); yield(name+"Offsets", port.Offsets) && yield(name+"Indices", port.Indices) {
			yield(name+"Values", port.Var)
		}
	}
}

// keepSparse keeps the slices of the sparse parameters alive.
func (p *printer) keepSparse(body *jen.Group) {
	for _, param := range p.Params {
		for _, v := range parts(param) {
			if param.IsSparse() {
				body.Add(rtName("KeepAlive")).Call(p.read(v))
			}
		}
	}
}

func (p *printer) checkSparse(body *jen.Group) {
	for _, param := range p.Params {
		if param.IsSparse() {
			check := rtName("CheckSparse").Call(jen.Lit(p.name), jen.Lit(param.Name),
				p.read(param.Offsets), p.read(param.Indices), jen.Len(p.read(param.Var)), p.read(param.Rows), p.read(param.Cols))
			body.Add(p.checked(check, source.Pos{}))
		}
	}
}

func (p *printer) sparseCall(body *jen.Group, s *host.SparseCall) {
	if routine := csrName(s.Node.Text); s.Dst.Matrix {
		body.Add(routine).Call(append([]jen.Code{p.read(s.Dst)}, p.readAll(s.Args)...)...)
	} else {
		p.define(body, s.Dst, routine.Call(p.readAll(s.Args)...))
	}
}
