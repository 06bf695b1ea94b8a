package compiler

import (
	"fmt"
	"reflect"

	"github.com/opcc/opcc/compiler/internal/lower"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/marks"
	"github.com/opcc/opcc/status"
)

// Kernel is the machine code of one fused group of operations: a leaf function, as package marks describes it.
type Kernel struct {
	Func     string // the plan's function
	Name     string // within that function, such as "row0"
	Template string // "Cell", "MultiAgg", "Row", "Product" or "Outer"
	ISA      string

	Code []byte
	// Pool holds the constants that the code reads, which must be PoolOffset bytes after its start.
	Pool       []byte
	PoolOffset int
	// Frame has the six marks, and derives the unwind tables from them.
	Frame marks.Frame
}

// Kernels returns the kernels of all functions, in order, for "avx512", "avx2" or "neon". Any host can make them.
// "avx512vnni", "avxvnni" and "neondot" give the same ones, but with a dot product in those that multiply bytes.
// Kernels that are equal, such as those of a function that is called twice, share the memory of their Code and Pool.
func (p *Program) Kernels(isa string) (kernels []Kernel, err error) {
	defer recoverAs(&err)
	target := vir.Named(isa)
	if target == nil || target == vir.Go {
		return nil, status.Errorf(status.InvalidArguments, "the instruction set must be avx512, avx2 or neon, not %q", isa)
	}
	var set KernelSet
	var assembled []*object.Kernel
	for _, f := range p.Funcs {
		for _, g := range f.Fused.Groups {
			index, isNew := set.Add(g)
			if isNew {
				k, err := Assemble(Lower(g, target), false)
				if err != nil {
					return nil, g.Pos.Errorf(status.RuntimeError, "%w", err)
				}
				assembled = append(assembled, k)
			}
			k := assembled[index]
			kernels = append(kernels, Kernel{
				Func: f.Fused.Name, Name: g.Name(), Template: string(g.Template), ISA: k.ISA,
				Code: k.Code, Pool: k.Pool, PoolOffset: k.PoolOffset, Frame: k.Frame,
			})
		}
	}
	return kernels, nil
}

// KernelSet finds the groups that can share a kernel: those with the same loops and launch configuration, from the same
// lines of a plan, or from the same operators of a model. The zero value is empty.
type KernelSet struct {
	indices map[lower.Key]int
	firsts  []*fused.Group
}

// Add returns the number of the group's kernel, counting from 0, and whether the group is the first to have it.
func (s *KernelSet) Add(g *fused.Group) (index int, isNew bool) {
	key := lower.KeyOf(g)
	if index, known := s.indices[key]; known {
		mustVerify("share", func(first *fused.Group) error { return verifySameKernel(first, g) }, s.firsts[index])
		return index, false
	}
	if s.indices == nil {
		s.indices = map[lower.Key]int{}
	}
	s.indices[key], s.firsts = len(s.firsts), append(s.firsts, g)
	return len(s.firsts) - 1, true
}

func verifySameKernel(a, b *fused.Group) error {
	for _, target := range vir.All {
		if (target.Base == nil || a.MultipliesBytes()) && !reflect.DeepEqual(comparableCode(a, target), comparableCode(b, target)) {
			return fmt.Errorf("%s and %s have one key, but differ for %s", a.Name(), b.Name(), target.Name)
		}
	}
	return nil
}

// comparableCode lowers a group, and drops the lines of a model, in which equal kernels may differ.
func comparableCode(g *fused.Group, target *vir.Target) *vir.Kernel {
	k := lower.Group(g, target)
	if g.Pos.InListing() {
		k.Line = 0
		for i := range k.Code {
			k.Code[i].Line = 0
		}
	}
	return k
}

// recoverAs, when deferred, turns a panic into an error.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = status.Errorf(status.RuntimeError, "panic in the compiler: %v", cause)
	}
}
