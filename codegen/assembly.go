package codegen

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/marks"
)

// architecture says how a generated package picks among the versions of a kernel.
type architecture struct {
	name     marks.Arch
	features string    // the variable of x/sys/cpu
	versions []version // the best first
	// skipUnless is a format for the instructions that go to a label, the second operand, unless a variable is true.
	skipUnless string
}

type version struct {
	target *vir.Target
	needs  []string
}

var architectures = []architecture{
	{marks.AMD64, "X86", []version{
		{vir.AVX512VNNI, []string{"AVX2", "FMA", "AVX512F", "AVX512DQ", "AVX512BW", "AVX512VL", "AVX512VNNI"}},
		{vir.AVX512, []string{"AVX2", "FMA", "AVX512F", "AVX512DQ", "AVX512BW", "AVX512VL"}},
		{vir.AVXVNNI, []string{"AVX2", "FMA", "AVXVNNI"}},
		{vir.AVX2, []string{"AVX2", "FMA"}},
	}, "\tCMPB ·%s(SB), $0\n\tJEQ %s\n"},
	{marks.ARM64, "ARM64", []version{
		{vir.NEONDot, []string{"ASIMD", "ASIMDDP"}},
		{vir.NEON, []string{"ASIMD"}},
	}, "\tMOVBU ·%s(SB), R0\n\tCBZ R0, %s\n"},
}

const assemblyConstraint = "gc && !purego"

// flag is the variable that says whether the processor runs the version.
func (v version) flag() string { return "has_" + v.target.Name }

// versionsOf returns the versions that some kernels have. Only a product of bytes has those for a dot product.
func (a architecture) versionsOf(kernels ...*kernel) []version {
	if slices.ContainsFunc(kernels, func(k *kernel) bool { return k.MultipliesBytes() }) {
		return a.versions
	}
	return slices.DeleteFunc(slices.Clone(a.versions), func(v version) bool { return v.target.Base != nil })
}

func (g *generator) writeAssembly() error {
	for _, a := range architectures {
		name := "kernels_" + string(a.name)
		if err := g.add(name+".go", g.declarations(a)); err != nil {
			return err
		}
		var text bytes.Buffer
		text.WriteString(preamble(assemblyConstraint) + "\n\n#include \"textflag.h\"\n")
		for _, k := range g.kernels {
			a.writeDispatch(&text, k)
		}
		for _, k := range g.kernels {
			for _, v := range a.versionsOf(k) {
				text.WriteString("\n" + k.source[v.target])
			}
		}
		g.files = append(g.files, File{Name: name + ".s", Data: text.Bytes()})
	}
	return nil
}

func (g *generator) declarations(a architecture) *jen.File {
	const cpu = "golang.org/x/sys/cpu"
	f := g.newFile(assemblyConstraint)
	f.ImportName(cpu, "cpu")
	for _, v := range a.versionsOf(g.kernels...) {
		has := f.Var().Id(v.flag()).Op("=")
		for i, feature := range v.needs {
			if i > 0 {
				has.Op("&&")
			}
			has.Qual(cpu, a.features).Dot("Has" + feature)
		}
	}
	for _, k := range g.kernels {
		f.Line().Comment("//go:noescape").Line().Add(kernelSignature(k.symbol))
		for _, v := range a.versionsOf(k) {
			f.Add(kernelSignature(k.version(v.target)))
		}
	}
	return f
}

// writeDispatch writes the function that jumps to the best version. In assembly that costs no second call.
func (a architecture) writeDispatch(text *bytes.Buffer, k *kernel) {
	fmt.Fprintf(text, "\n// func %s(block *uint64)\nTEXT ·%[1]s(SB), NOSPLIT|NOFRAME, $0-8\n", k.symbol)
	for _, v := range a.versionsOf(k) {
		next := "no_" + v.target.Name
		fmt.Fprintf(text, a.skipUnless, v.flag(), next)
		fmt.Fprintf(text, "\tJMP ·%s(SB)\n\n%s:\n", k.version(v.target), next)
	}
	fmt.Fprintf(text, "\tJMP ·%s(SB)\n", k.version(vir.Go))
}
