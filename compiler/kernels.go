package compiler

import (
	"slices"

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
func (p *Program) Kernels(isa string) (kernels []Kernel, err error) {
	defer recoverAs(&err)
	i := slices.IndexFunc(vir.Targets, func(t *vir.Target) bool { return t.Name == isa && t != vir.Go })
	if i < 0 {
		return nil, status.Errorf(status.InvalidArguments, "the instruction set must be avx512, avx2 or neon, not %q", isa)
	}
	for _, f := range p.Funcs {
		for _, g := range f.Fused.Groups {
			k, err := Assemble(Lower(g, vir.Targets[i]), false)
			if err != nil {
				return nil, g.Pos.Errorf(status.RuntimeError, "%w", err)
			}
			kernels = append(kernels, Kernel{
				Func: f.Fused.Name, Name: g.Name(), Template: string(g.Template), ISA: isa,
				Code: k.Code, Pool: k.Pool, PoolOffset: k.PoolOffset, Frame: k.Frame,
			})
		}
	}
	return kernels, nil
}

// recoverAs, when deferred, turns a panic into an error.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = status.Errorf(status.RuntimeError, "panic in the compiler: %v", cause)
	}
}
