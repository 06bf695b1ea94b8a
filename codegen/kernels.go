package codegen

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
)

// kernel is a group, compiled for every instruction set.
type kernel struct {
	*fused.Group
	function string // in the plan
	symbol   string // of the function that runs the best version
	plain    *vir.Kernel
	native   map[*vir.Target]*object.Kernel
}

func (g *generator) newKernel(function string, group *fused.Group) (*kernel, error) {
	k := &kernel{
		Group: group, function: function, symbol: g.globals.global(function, group.Name()),
		plain: compiler.Lower(group, vir.Go), native: map[*vir.Target]*object.Kernel{},
	}
	for _, a := range architectures {
		for _, v := range a.versions {
			code, err := compiler.Assemble(compiler.Lower(group, v.target), true)
			if err != nil {
				return nil, group.Pos.Errorf(status.RuntimeError, "%w", err)
			}
			k.native[v.target] = code
		}
	}
	g.kernels = append(g.kernels, k)
	return k, nil
}

func (k *kernel) version(target *vir.Target) string { return k.symbol + "_" + target.Name }

// descriptor is the name of the kernel's [rt.Kernel].
func (k *kernel) descriptor() string { return k.symbol + "_kernel" }

func (k *kernel) blockBytes() int {
	bytes := k.plain.BlockBytes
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
	used := k.plain.BlockBytes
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
	f := g.newFile("")
	for _, k := range g.kernels {
		f.Var().Id(k.descriptor()).Op("=").Add(rtName("Kernel")).Values(jen.Dict{
			jen.Id("Code"):         jen.Id(k.symbol),
			jen.Id("BlockBytes"):   jen.Lit(k.blockBytes()),
			rtName("LaunchConfig"): launchConfigLiteral(&k.Launch),
		}).Line()
	}
	for _, k := range g.kernels { // last, since their line directives hold to the end of the file
		f.Add(portable.Print(k.version(vir.Go), k.plain, g.plan))
	}
	if err := g.add("kernels.go", f); err != nil {
		return err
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

// launchConfigLiteral uses reflection, so that no field can be left out.
func launchConfigLiteral(s *rt.LaunchConfig) *jen.Statement {
	fields := jen.Dict{} // which sorts its keys
	for field, value := range reflect.ValueOf(*s).Fields() {
		if value.IsZero() {
			continue
		}
		switch name := jen.Id(field.Name); v := value.Interface().(type) {
		case rt.Formula:
			fields[name] = formulaLiteral(v)
		case []int:
			fields[name] = jen.Index().Int().ValuesFunc(func(items *jen.Group) {
				for _, item := range v {
					items.Lit(item)
				}
			})
		default:
			fields[name] = jen.Lit(v)
		}
	}
	return rtName("LaunchConfig").Values(fields)
}

func formulaLiteral(formula rt.Formula) *jen.Statement {
	return rtName("Formula").ValuesFunc(func(terms *jen.Group) {
		for _, term := range formula {
			words := jen.Nil()
			if term.Words != nil {
				words = jen.Index().Int().ValuesFunc(func(list *jen.Group) {
					for _, word := range term.Words {
						list.Lit(word)
					}
				})
			}
			terms.Values(jen.Lit(term.Scale), words)
		}
	})
}
