package codegen

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/backend/asm"
	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
)

// kernel is the first of some equal groups, compiled for every instruction set.
type kernel struct {
	*fused.Group
	function string // in the plan
	symbol   string // of the function that runs the best version
	// native holds the machine code without its listing. Only text is kept of each version, which takes far less memory.
	native          map[*vir.Target]*object.Kernel
	source          map[*vir.Target]string
	plainBlockBytes int
	launched        *host.Launch // one of the launches that call its launcher, if any do
}

// kernelOf returns the kernel of a group, and compiles it unless an equal group came before.
func (g *generator) kernelOf(function string, group *fused.Group) (*kernel, error) {
	if index, isNew := g.shared.Add(group); !isNew {
		return g.kernels[index], nil
	}
	return g.newKernel(function, group)
}

func (g *generator) newKernel(function string, group *fused.Group) (*kernel, error) {
	k := &kernel{
		Group: group, function: function, symbol: g.globals.global(function, kernelName(group)),
		native: map[*vir.Target]*object.Kernel{}, source: map[*vir.Target]string{},
	}
	plain := compiler.Lower(group, vir.Go)
	var text strings.Builder
	if err := portable.Print(k.version(vir.Go), plain, g.lineFile).RenderWithFile(&text, g.kernelsFile); err != nil {
		return nil, group.Pos.Errorf(status.RuntimeError, "%w", err)
	}
	k.source[vir.Go], k.plainBlockBytes = strings.TrimSpace(text.String()), plain.BlockBytes
	for _, a := range architectures {
		for _, v := range a.versionsOf(k) {
			code, err := compiler.Assemble(compiler.Lower(group, v.target), true)
			if err != nil {
				return nil, group.Pos.Errorf(status.RuntimeError, "%w", err)
			}
			k.native[v.target], k.source[v.target] = code, asm.Source(code, k.version(v.target), g.lineFile)
			code.Listing = nil
		}
	}
	g.kernels = append(g.kernels, k)
	return k, nil
}

// kernelName returns "row0" in a plan. In a model the operator and its node follow, in the words that are ASCII.
func kernelName(group *fused.Group) string {
	name := group.Name()
	if node, ok := group.MainPos().Node(); ok {
		text := fmt.Sprintf("%s %.40s %.120s", name, node.Operator, node.Name)
		name = strings.Join(slices.DeleteFunc(words(text), func(word string) bool { return len(word) != utf8.RuneCountInString(word) }), "_")
	}
	return name
}

func (k *kernel) version(target *vir.Target) string { return k.symbol + "_" + target.Name }

// descriptor is the name of the kernel's [rt.Kernel].
func (k *kernel) descriptor() string { return k.symbol + "_kernel" }

func (k *kernel) blockBytes() int {
	bytes := k.plainBlockBytes
	for _, code := range k.native {
		bytes = max(bytes, code.BlockBytes)
	}
	return bytes
}

// direct returns the largest extent for which the kernel can be called with a block on the stack, or -1, and the size
// of that block in words.
func (k *kernel) direct() (limit, words int) {
	const wordBytes, mostPrivateBytes = 8, 512 // clearing more would cost what the runner does
	words = rt.FirstOperand + len(k.Operands)
	used := k.plainBlockBytes
	for _, code := range k.native {
		used = max(used, code.UsedBytes)
	}
	if limit = k.Launch.DirectLimit(); limit < 0 || used > wordBytes*words+mostPrivateBytes || len(k.Launch.Extent) != 1 {
		return -1, words
	}
	return limit, (used + wordBytes - 1) / wordBytes
}

// writeKernels writes the descriptors and the plain Go versions, and the file that picks those where there are no others.
func (g *generator) writeKernels() error {
	f := g.kernelsFile
	for _, k := range g.kernels {
		f.Var().Id(k.descriptor()).Op("=").Add(rtName("Kernel")).Values(jen.Dict{
			jen.Id("Code"):         jen.Id(k.symbol),
			jen.Id("BlockBytes"):   jen.Lit(k.blockBytes()),
			rtName("LaunchConfig"): rtLiteral(reflect.ValueOf(k.Launch)),
		}).Line()
		if k.launched != nil {
			g.writeLauncher(f, k)
		}
	}
	if err := g.add("kernels.go", f); err != nil {
		return err
	}
	file := &g.files[len(g.files)-1]
	for _, k := range g.kernels { // last, since their line directives hold to the end of the file
		file.Data = fmt.Appendf(file.Data, "\n%s\n", k.source[vir.Go])
	}
	var natives []string
	for _, a := range architectures {
		natives = append(natives, string(a.name))
	}
	f = g.newFile(fmt.Sprintf("!(%s) || !gc || purego", strings.Join(natives, " || ")))
	for _, k := range g.kernels {
		f.Add(kernelSignature(k.symbol)).Block(jen.Id(k.version(vir.Go)).Call(jen.Id("block"))).Line()
	}
	return g.add("kernels_other.go", f)
}

func kernelSignature(symbol string) *jen.Statement {
	return jen.Func().Id(symbol).Params(jen.Id("block").Op("*").Uint64())
}

// rtLiteral spells a value of package rt. It uses reflection, so that no field can be left out.
func rtLiteral(v reflect.Value) *jen.Statement {
	t := v.Type()
	switch {
	case t.Kind() == reflect.Struct:
		return rtName(t.Name()).Add(elements(v))
	case t.Kind() != reflect.Slice:
		return jen.Lit(v.Interface())
	case v.IsNil():
		return jen.Nil()
	case t.Name() != "":
		return rtName(t.Name()).Add(elements(v))
	case t.Elem().Kind() == reflect.Int:
		return jen.Index().Int().Add(elements(v))
	}
	return jen.Index().Add(rtName(t.Elem().Name()), elements(v))
}

// elements is a literal without its type. A struct of two fields is short enough to go without their names.
func elements(v reflect.Value) *jen.Statement {
	var items []jen.Code
	switch {
	case v.Kind() == reflect.Slice:
		for _, item := range v.Seq2() {
			items = append(items, scalar.Choose(item.Kind() == reflect.Struct, elements, rtLiteral)(item))
		}
	case v.NumField() == 2:
		items = []jen.Code{rtLiteral(v.Field(0)), rtLiteral(v.Field(1))}
	default:
		fields := jen.Dict{} // which sorts its keys
		for field, value := range v.Fields() {
			if !value.IsZero() {
				fields[jen.Id(field.Name)] = rtLiteral(value)
			}
		}
		items = []jen.Code{fields}
	}
	return jen.Values(items...)
}
