package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/vir"
)

// writeMarks writes the function Marks. Its types have no names, which a plan's functions might clash with.
func (g *generator) writeMarks() error {
	markType := jen.Struct(jen.Id("ID").String(), jen.Id("Offset").Int().Comment("in bytes from the kernel's entry"))
	kernelType := jen.Struct(
		jen.List(jen.Id("Func"), jen.Id("Kernel"), jen.Id("Template"), jen.Id("ISA")).String(),
		jen.Id("Symbol").String().Comment("its name in profiles"),
		jen.Id("FrameSize").Int(),
		jen.Id("Marks").Index().Add(markType),
	)
	f := g.newFile("")
	f.Comment("Marks lists the assembly kernels of every instruction set, each with the six places in its code")
	f.Comment("that describe its stack frame at any instruction.")
	f.Func().Id("Marks").Params().Index().Add(kernelType).BlockFunc(func(body *jen.Group) {
		body.Type().Id("mark").Op("=").Add(markType)
		body.Return(jen.Index().Add(kernelType).ValuesFunc(func(list *jen.Group) {
			for _, k := range g.kernels {
				for _, target := range vir.All {
					if k.native[target] != nil {
						list.Line().Add(k.marksLiteral(target))
					}
				}
			}
			list.Line()
		}))
	})
	return g.add("marks.go", f)
}

func (k *kernel) marksLiteral(target *vir.Target) *jen.Statement {
	frame := k.native[target].Frame
	marks := jen.Index().Id("mark").ValuesFunc(func(list *jen.Group) {
		for _, m := range frame.Marks() {
			list.Line().Values(jen.Lit(m.ID.String()), jen.Lit(m.Offset))
		}
		list.Line()
	})
	return jen.Values(jen.Lit(k.function), jen.Lit(k.Name()), jen.Lit(string(k.Template)), jen.Lit(target.Name),
		jen.Lit(k.version(target)), jen.Lit(frame.Size), marks)
}
