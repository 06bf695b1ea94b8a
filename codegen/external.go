package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// Strings and 4-bit integers have another type inside a function than at its ports. A caller has 4-bit integers two
// to a byte, and a scalar in the lower half of one.

// convertsInWorkspace reports whether some port needs a workspace for its conversion.
func (p *printer) convertsInWorkspace() bool {
	return slices.ContainsFunc(p.Params, func(port host.Port) bool { return port.IsExternal() && port.Matrix }) ||
		slices.ContainsFunc(slices.Concat(p.Params, p.Results), func(port host.Port) bool { return port.External == tensor.String })
}

// convertParams starts the table of strings, and defines the inner variables of the parameters.
func (p *printer) convertParams(body *jen.Group) {
	table := func() *jen.Statement { return jen.Id("w").Dot("Strings") }
	if p.hasWorkspace && len(p.Fused.Dictionary) > 0 {
		p.dictionary = p.g.globals.global(p.Fused.Name, "strings")
		body.Add(table().Dot("Reset").Call(jen.Id(p.dictionary)))
	}
	for _, port := range p.Params {
		if !port.IsExternal() {
			continue
		}
		given, inner := p.read(port.Var), goType(port.Inner.Elem)
		switch {
		case !port.Matrix && port.External == tensor.String:
			p.define(body, port.Inner, table().Dot("Code").Call(given))
		case !port.Matrix:
			p.define(body, port.Inner, rtName("Unpacked").Types(inner).Call(given))
		case port.External == tensor.String:
			p.try(body, port.Inner, source.Pos{}, rtName("Encode").Call(jen.Id("w"), slot(port.Slot), given))
		default:
			p.try(body, port.Inner, source.Pos{}, rtName("Unpack").Types(inner).Call(jen.Id("w"), slot(port.Slot), given, p.product(port.Shape())))
		}
	}
}

// writeDictionary declares the function's strings, if it uses them.
func (p *printer) writeDictionary(f *jen.File) {
	if p.dictionary == "" {
		return
	}
	f.Var().Id(p.dictionary).Op("=").Add(rtName("NewDictionary")).CallFunc(func(list *jen.Group) {
		for _, text := range p.Fused.Dictionary {
			list.Line().Lit(text)
		}
		list.Line()
	}).Line()
}

// convertResults sets the external results that are not open.
func (p *printer) convertResults(body *jen.Group) {
	for _, port := range p.Results {
		switch {
		case !port.IsExternal() || port.IsOpen():
		case port.Matrix:
			call := p.convertInto(port, p.read(port.Var))
			body.If(jen.List(jen.Id("_"), jen.Err()).Op(":=").Add(call), jen.Err().Op("!=").Nil()).Block(p.fail(jen.Err()))
		case port.External == tensor.String:
			p.define(body, port.Var, jen.Id("w").Dot("Strings").Dot("Text").Call(p.read(port.Inner)))
		default:
			p.define(body, port.Var, rtName("Packed").Call(p.read(port.Inner)))
		}
	}
}

// convertInto returns the call that converts an external result into a slice, and gives that slice and an error.
func (p *printer) convertInto(port host.Port, dst jen.Code) *jen.Statement {
	if port.External == tensor.String {
		return rtName("DecodeInto").Call(jen.Id("w"), dst, p.read(port.Inner))
	}
	return rtName("PackInto").Call(dst, p.read(port.Inner))
}
