package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

func (p *printer) usesLaunchers() bool { return len(p.kernels) > p.g.maxInlineLaunches }

func (p *printer) launch(body *jen.Group, s *host.Launch) {
	k, pos := p.kernels[s.Group.Index], s.Group.Pos // a shared kernel has another group's position
	if _, inModel := s.Group.MainPos().Node(); inModel {
		pos = s.Group.MainPos()
	}
	body.Line()
	if pos.File != nil {
		body.Comment(comment(positionText(pos) + ": " + string(k.Template) + " kernel"))
	}
	if p.usesLaunchers() {
		p.callLauncher(body, k, s, pos)
	} else {
		p.launchInline(body, k, s, pos)
	}
}

func (k *kernel) launcher() string { return k.symbol + "_launch" }

// scalarResults divides a launch's operands into those that the kernel sets and the others.
func scalarResults(s *host.Launch) (results, others []*host.Var) {
	for i, v := range s.Operands {
		if s.Group.Operands[i].Role == fused.ScalarOut {
			results = append(results, v)
		} else {
			others = append(others, v)
		}
	}
	return results, others
}

func (p *printer) callLauncher(body *jen.Group, k *kernel, s *host.Launch, pos source.Pos) {
	k.launched = s
	results, args := scalarResults(s)
	call := jen.Id(k.launcher()).Call(append([]jen.Code{jen.Id("w")}, p.readAll(args)...)...)
	if results == nil {
		body.Add(p.checked(call, pos))
	} else {
		p.tryAll(body, results, pos, call)
	}
}

// writeLauncher writes the function that launches a kernel on its operands, and returns its scalar results.
func (g *generator) writeLauncher(f *jen.File, k *kernel) {
	p := &printer{g: g, locals: scope{}, vars: make([]variable, len(k.Operands)), hasWorkspace: true}
	s := &host.Launch{Group: k.Group}
	for i, v := range k.launched.Operands {
		s.Operands = append(s.Operands, &host.Var{ID: i, Elem: v.Elem, Matrix: v.Matrix})
	}
	results, args := scalarResults(s)
	params, types := []jen.Code{workspaceParam()}, []jen.Code(nil)
	for _, v := range args {
		params = append(params, jen.Id(p.nameOf(v)).Add(typeOf(v)))
	}
	for _, v := range results {
		types, p.zeros = append(types, typeOf(v)), append(p.zeros, zeroOf(v))
	}
	f.Comment("//go:noinline")
	f.Func().Id(k.launcher()).Params(params...).Params(append(types, jen.Error())...).BlockFunc(func(body *jen.Group) {
		p.launchInline(body, k, s, source.Pos{})
		body.Return(append(p.readAll(results), jen.Nil())...)
	}).Line()
}

// launchInline prints a kernel's block, on the stack, and its run. Small work is one direct call.
func (p *printer) launchInline(body *jen.Group, k *kernel, s *host.Launch, pos source.Pos) {
	block := p.locals.local("block")
	limit, words := k.direct()
	body.Id(block).Op(":=").Index(jen.Lit(words)).Uint64().ValuesFunc(func(words *jen.Group) {
		for i, o := range k.Operands {
			if word := p.operand(o.Role, s.Operands[i]); i == 0 {
				words.Add(rtName("FirstOperand")).Op(":").Add(word)
			} else {
				words.Add(word)
			}
		}
	})
	switch {
	case limit < 0:
		body.Add(p.run(k, block, pos))
	case k.Launch.Extent[0].Words != nil:
		extent := p.locals.local("extent")
		body.If(jen.Id(extent).Op(":=").Add(p.extent(s)), jen.Id(extent).Op("<=").Add(intLiteral(limit))).
			BlockFunc(func(body *jen.Group) { callDirectly(body, k, block, jen.Id(extent)) }).
			Else().Add(p.run(k, block, pos))
	case k.Launch.Extent[0].Scale <= float64(limit):
		callDirectly(body, k, block, p.extent(s))
	default:
		body.Add(p.run(k, block, pos))
	}
	for i, o := range k.Operands {
		if v := s.Operands[i]; o.Role == fused.ScalarOut {
			p.define(body, v, fromWord(v.Elem, jen.Id(block).Index(rtName("FirstOperand").Op("+").Lit(i))))
		}
	}
}

// fromWord returns the scalar that a kernel has left in a word.
func fromWord(t tensor.Type, word *jen.Statement) *jen.Statement {
	switch t {
	case tensor.Float32, tensor.Float64:
		return rtName("Scalar").Types(goType(t)).Call(jen.Op("&").Add(word))
	case tensor.Bool:
		return word.Op("!=").Lit(0)
	}
	return goType(t).Call(word)
}

func toWord(t tensor.Type, x *jen.Statement) *jen.Statement {
	switch t {
	case tensor.Float32, tensor.Float64:
		return rtName("Word").Call(x)
	case tensor.Bool:
		return convert(x, t, tensor.Uint64)
	}
	return jen.Uint64().Call(x)
}

func (p *printer) operand(role fused.Role, v *host.Var) *jen.Statement {
	switch {
	case role == fused.ScalarOut:
		return jen.Lit(0)
	case role == fused.ScalarIn:
		return toWord(v.Elem, p.read(v))
	case role != fused.IntIn:
		return rtName("Address").Call(p.read(v))
	case v.Const != nil && v.Const.Int() < 0: // Go refuses to convert a negative constant
		return jen.Lit(uint64(v.Const.Int()))
	}
	return jen.Uint64().Call(p.read(v))
}

// extent returns the value of the kernel's extent, which is one term.
func (p *printer) extent(s *host.Launch) (product *jen.Statement) {
	term := s.Group.Launch.Extent[0]
	if term.Scale != 1 || term.Words == nil {
		product = intLiteral(scalar.Truncate(term.Scale))
	}
	for _, word := range term.Words {
		if size := p.read(s.Operands[word-rt.FirstOperand]); product == nil {
			product = size
		} else {
			product = scalarName("MulInts").Call(product, size)
		}
	}
	return product
}

func callDirectly(body *jen.Group, k *kernel, block string, extent jen.Code) {
	body.List(jen.Id(block).Index(rtName("FuelWord")), jen.Id(block).Index(rtName("ToWord"))).Op("=").
		List(rtName("UnlimitedFuel"), jen.Uint64().Call(extent))
	body.Id(k.symbol).Call(jen.Op("&").Id(block).Index(jen.Lit(0)))
}

func (p *printer) run(k *kernel, block string, pos source.Pos) *jen.Statement {
	run := rtName("Launch")
	if p.hasWorkspace {
		run = jen.Id("w").Dot("Run")
	}
	run.Call(jen.Op("&").Id(k.descriptor()), jen.Id(block).Index(jen.Op(":").Add(rtName("FirstOperand")).Op("+").Lit(len(k.Operands))))
	return p.checked(run, pos)
}
