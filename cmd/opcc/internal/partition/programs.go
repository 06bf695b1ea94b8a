package partition

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/jit"
)

// maxPrograms is how many compiled functions are kept before all are dropped.
const maxPrograms = 256

// programs holds compiled functions by their text, since each turn of a loop builds the same ones anew.
type programs map[string]program

type program struct {
	*jit.Program
	checked *graph.Func // keeps the constants alive, whose addresses are in the key
}

func (p *programs) clear() {
	for _, code := range *p {
		_ = code.Close() // at worst, the pages stay mapped
	}
	*p = programs{}
}

// load compiles a function, or finds it in the cache. The limit on the memory of its calls is set when it is compiled.
func (e *Engine) load(f *graph.Func, threads, memory int) *jit.Func {
	key := keyOf(f, threads)
	if _, ok := e.programs[key]; !ok {
		if len(e.programs)%maxPrograms == 0 {
			e.programs.clear()
		}
		if f.Pos.File == nil { // it only passes its arguments on
			f.Pos = source.Pos{File: &source.File{Name: stepFile}, Line: 1, Column: 1}
		}
		options := e.Compiler
		options.Context, options.MemoryLimit = e.ctx, e.Memory
		compiled, err := compiler.CompileFunc(f, options)
		must(err)
		code, err := jit.Load(compiled, slices.Concat(e.JIT, []jit.Option{jit.Threads(threads), jit.MemoryLimit(max(memory, 1))})...)
		must(err)
		e.programs[key] = program{code, f}
	}
	return e.programs[key].Funcs()[0]
}

// keyOf returns a function's key in the cache: its listing, and what else affects its code or its error messages.
func keyOf(f *graph.Func, threads int) string {
	var key strings.Builder
	fmt.Fprintf(&key, "%v %d %v %q", f, threads, f.Recomputed, f.Dictionary)
	for _, d := range slices.Concat(f.Params, f.Results) {
		fmt.Fprint(&key, d.Matrix, d.Layout, d.External)
	}
	for _, n := range f.Body.Nodes {
		fmt.Fprintf(&key, "%p %d %d %s %v;", n.Pos.File, n.Pos.Line, n.Pos.Column, n.Opcode, n.Reducer)
		if n.Op == graph.Const && !n.Type.IsScalar() {
			fmt.Fprintf(&key, "%p", unsafe.SliceData(n.Value.Bytes()))
		}
	}
	return key.String()
}
