package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/source"
)

func overlapError(result, other string) *jen.Statement {
	return rtName("OverlapError").Call(jen.Lit(result), jen.Lit(other))
}

func (p *printer) checkOverlap(body *jen.Group, s *host.CheckOverlap) {
	result, other := p.read(s.Result), p.read(s.Other)
	overlap, differ := rtName("Overlap").Call(result, other), jen.Op("!").Add(rtName("Same")).Call(result, other)
	failure := overlapError(p.nameOf(s.Result), p.nameOf(s.Other))
	switch {
	case !s.MayAlias:
		p.failIf(body, overlap, failure)
	case s.Slot == host.NoSlot:
		p.failIf(body, overlap.Op("&&").Add(differ), failure)
	default:
		body.If(overlap).BlockFunc(func(body *jen.Group) {
			p.failIf(body, differ, failure)
			if !p.hasWorkspace {
				p.acquire(body)
			}
			p.cloneArgument(body, s.Other, s.Slot)
		})
	}
}

func (p *printer) cloneArgument(body *jen.Group, param *host.Var, to host.Slot) {
	body.Var().Err().Error()
	clone := jen.List(p.read(param), jen.Err()).Op("=").Add(rtName("Clone")).Call(jen.Id("w"), slot(to), p.read(param))
	body.If(clone, jen.Err().Op("!=").Nil()).Block(p.fail(jen.Err()))
}

func (p *printer) checkAllOverlaps(body *jen.Group, s *host.CheckAllOverlaps) {
	var list []jen.Code
	add := func(vars []*host.Var, access string) {
		for _, v := range vars {
			list = append(list, span(p.nameOf(v), access, p.read(v)))
		}
	}
	add(s.Params, "MayAlias")
	add(s.Patterns, "NoAlias")
	add(s.Results, "Written")
	spans := p.checkSpans(body, list)
	for i, param := range s.Params {
		body.If(jen.Id(spans).Index(jen.Lit(i)).Dot("Aliased")).BlockFunc(func(body *jen.Group) { p.cloneArgument(body, param, s.Slots[i]) })
	}
}

func span(name, access string, cells jen.Code) jen.Code {
	return jen.Line().Add(rtName("SpanOf")).Call(jen.Lit(name), rtName(access), cells)
}

// checkSpans prints an array of spans and their test, and returns the array's name.
func (p *printer) checkSpans(body *jen.Group, list []jen.Code) string {
	spans := p.locals.local("spans")
	body.Id(spans).Op(":=").Index(jen.Op("...")).Add(rtName("Span")).Values(append(list, jen.Line())...)
	body.Add(p.checked(rtName("CheckOverlaps").Call(jen.Id(spans).Index(jen.Op(":"))), source.Pos{}))
	return spans
}

// deliver copies the open results to the caller's slices, which it returns, and tests those against the other results.
func (p *printer) deliver(body *jen.Group, buffers []buffer) (open []string) {
	var list []jen.Code
	copyErr := p.locals.local("shortage")
	for i, b := range buffers {
		if !b.port.IsOpen() {
			list = append(list, span(b.name, "NoAlias", jen.Id(b.name)))
			continue
		}
		dst := jen.Id(b.name)
		if open == nil {
			body.Var().Id(copyErr).Error()
		}
		copyInto := jen.List(dst, jen.Id(copyErr)).Op("=")
		if b.port.IsExternal() {
			copyInto.Add(p.convertInto(b.port, dst))
		} else {
			copyInto.Add(rtName("CopyInto")).Call(dst, p.read(b.of))
		}
		body.If(copyInto, jen.Id(copyErr).Op("!=").Nil()).Block(p.fail(jen.Id(copyErr)))
		open, list = append(open, b.name), append(list, span(b.name, "Written", dst))
		if p.ManyPorts {
			continue
		}
		for j, other := range buffers {
			if other.of.Elem == b.of.Elem && (!other.port.IsOpen() || j < i) {
				p.failIf(body, rtName("Overlap").Call(dst, jen.Id(other.name)), overlapError(b.name, other.name))
			}
		}
	}
	if p.ManyPorts && open != nil {
		p.checkSpans(body, list)
	}
	return open
}
