package codegen

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/source"
)

const modelDoc = `//
// [Run] computes the model's [Outputs] from its [Inputs].`

const runDoc = `// Run computes the outputs from the inputs, which it never changes. It is safe for concurrent use with different outputs.
//
// It reuses the capacity of out's slices. A slice that is too small, or that shares memory with an input or another output,
// is replaced with a new one. So an output may be assigned to an input of the next call. To spare that new slice, swap them:
//
//	in.State, out.State = out.State, in.State
//
// Once ctx is done, Run soon returns its error. Any other error has the method Status() string, which gives
// "InvalidArguments" or "OutOfMemory". After an error, out has its old slices, whose cells may have changed.`

// writeModelTypes writes Tensor, Inputs and Outputs.
func writeModelTypes(f *jen.File, s *host.Func) {
	f.Comment("Tensor holds cells in row-major order. A scalar has one cell and an empty Shape.")
	f.Type().Id("Tensor").Types(jen.Id("T").Any()).Struct(jen.Id("Data").Index().Id("T"), jen.Id("Shape").Index().Int()).Line()
	write := func(name, doc string, ports []host.Port) {
		f.Comment(doc)
		f.Type().Id(name).StructFunc(func(fields *jen.Group) {
			for i, field := range fieldNames(ports) {
				port := ports[i]
				fields.Id(field).Id("Tensor").Types(goType(port.Var.Elem)).Comment(comment(fmt.Sprintf("%q: %s", port.Name, port.Text)))
			}
		}).Line()
	}
	write("Inputs", "Inputs has a field for each input of the model.", s.Params)
	write("Outputs", "Outputs has a field for each output of the model.", s.Results)
}

// field is a port of a model, as a field of in or out.
type field struct {
	host.Port
	of, name string
}

func fieldsOf(of string, ports []host.Port) (fields []field) {
	for i, name := range fieldNames(ports) {
		fields = append(fields, field{ports[i], of, name})
	}
	return fields
}

func (f field) tensor() *jen.Statement { return jen.Id(f.of).Dot(f.name) }
func (f field) data() *jen.Statement   { return f.tensor().Dot("Data") }
func (f field) shape() *jen.Statement  { return f.tensor().Dot("Shape") }

// label names the port in errors.
func (f field) label() *jen.Statement { return jen.Lit(fmt.Sprintf("%sput %q", f.of, f.Name)) }

func (f field) isPacked() *jen.Statement { return jen.Lit(elem.IsPacked(f.External)) }

// axes returns the port's sizes, at its declared rank.
func (f field) axes() []*host.Var { return f.Shape()[:f.Rank()] }

// writeRun prints a model's one function.
func (p *printer) writeRun(f *jen.File) {
	ctx, in, out := p.locals.param("ctx"), p.locals.param("in"), p.locals.param("out")
	inputs, outputs := fieldsOf(in, p.Params), fieldsOf(out, p.Results)
	f.Comment(runDoc)
	f.Func().Id(p.name).Params(
		jen.Id(ctx).Qual("context", "Context"), jen.Id(in).Op("*").Id("Inputs"), jen.Id(out).Op("*").Id("Outputs"),
	).Error().BlockFunc(func(body *jen.Group) {
		p.begin(body)
		p.failIf(body, jen.Id(in).Op("==").Nil().Op("||").Id(out).Op("==").Nil(), rtName("Invalid").Call(jen.Lit("in and out must not be nil")))
		body.Add(p.checked(jen.Id(ctx).Dot("Err").Call(), source.Pos{}))
		p.acquire(body)
		p.hasWorkspace = true
		body.Id("w").Dot("Context").Op("=").Id(ctx)
		p.bindInputs(body, inputs)
		checks, rest := p.SizeChecks()
		if p.split != nil && checks != nil {
			p.parts(body, checks)
		} else {
			p.sequence(body, checks)
		}
		for _, o := range outputs {
			if o.IsBuffer() {
				p.try(body, o.Var, source.Pos{}, p.output(o))
			}
		}
		p.convertParams(body)
		p.stmts(body, rest)
		p.convertResults(body)
		p.deliverOutputs(body, outputs)
		for _, i := range inputs {
			body.Add(rtName("KeepAlive")).Call(i.data())
		}
		body.Return(jen.Nil())
	}).Line()
}

// withoutOverlapChecks drops the tests that Run has no need of, since it gives each output memory of its own.
func withoutOverlapChecks(s host.Func) *host.Func {
	s.Body = slices.DeleteFunc(slices.Clone(s.Body), func(s host.Stmt) bool {
		switch s.(type) {
		case *host.CheckOverlap, *host.CheckAllOverlaps:
			return true
		}
		return false
	})
	return &s
}

// bindInputs takes each size name from the first axis that has it, and checks all the shapes.
func (p *printer) bindInputs(body *jen.Group, inputs []field) {
	unbound := map[*host.Var]bool{}
	for _, size := range p.Sizes {
		unbound[size] = true
	}
	for _, in := range inputs {
		body.Add(p.checked(rtName("Input").Call(jen.Id("w"), in.label(), jen.Lit(in.Text), in.data(), in.shape(), jen.Lit(in.Rank()), in.isPacked()), source.Pos{}))
		for axis, size := range in.axes() {
			if unbound[size] {
				delete(unbound, size)
				p.define(body, size, in.shape().Index(jen.Lit(axis)))
			}
		}
	}
	for _, s := range p.Shapes {
		p.assign(body, s)
	}
	for _, in := range inputs {
		if !in.Matrix {
			p.define(body, in.Var, in.data().Index(jen.Lit(0)))
			continue
		}
		args := append([]jen.Code{in.label(), jen.Lit(in.Text), in.shape()}, p.readAll(in.axes())...)
		body.Add(p.checked(rtName("CheckShape").Call(args...), source.Pos{}))
		p.define(body, in.Var, in.data())
	}
}

// output returns the call that finds memory for an output.
func (p *printer) output(o field) *jen.Statement {
	return rtName("Output").Call(append([]jen.Code{jen.Id("w"), o.label(), o.data(), o.isPacked()}, p.readAll(o.axes())...)...)
}

// deliverOutputs copies the outputs that were not computed in place, and once nothing can fail, sets the fields.
func (p *printer) deliverOutputs(body *jen.Group, outputs []field) {
	cells := make([]jen.Code, len(outputs))
	for i, o := range outputs {
		if o.IsBuffer() {
			cells[i] = p.read(o.Var)
			continue
		}
		data := p.locals.local("data")
		body.List(jen.Id(data), jen.Err()).Op(":=").Add(p.output(o))
		p.failIf(body, jen.Err().Op("!=").Nil(), jen.Err())
		switch cells[i] = jen.Id(data); {
		case o.Matrix && o.IsExternal():
			body.If(jen.List(jen.Id("_"), jen.Err()).Op(":=").Add(p.convertInto(o.Port, cells[i])), jen.Err().Op("!=").Nil()).Block(p.fail(jen.Err()))
		case o.Matrix:
			body.Add(rtName("Copy")).Call(cells[i], p.read(o.Var))
		default:
			body.Id(data).Index(jen.Lit(0)).Op("=").Add(p.read(o.Var))
		}
	}
	for i, o := range outputs {
		shape := rtName("OutputShape").Call(append([]jen.Code{jen.Id("w"), o.shape()}, p.readAll(o.axes())...)...)
		body.List(o.data(), o.shape()).Op("=").List(cells[i], shape)
	}
}

// writeNodes lists the nodes of a model. The header shares the first line, so that the numbers stay the model's.
func (g *generator) writeNodes() error {
	if g.nodes == nil {
		return nil
	}
	text := bytes.NewBufferString(header + " ")
	for _, node := range g.nodes {
		text.WriteString(oneLine(node.String()) + "\n")
	}
	g.files = append(g.files, File{Name: source.NodesFile, Data: text.Bytes()})
	return nil
}
