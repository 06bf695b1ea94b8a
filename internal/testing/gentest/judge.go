package gentest

import (
	_ "embed"
	"encoding/gob"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

//go:embed testdata/caller.go
var caller string

// Case is a plan of one function named f, whose results are dense numbers, with arguments for it.
type Case struct {
	Source string
	Args   []reference.Value
}

// cpuOff holds what GODEBUG must turn off for a generated package to pick an instruction set.
var cpuOff = map[*vir.Target]string{vir.AVX2: "cpu.avx512f=off", vir.Go: "cpu.all=off"}

// Judge generates one package from the cases. On each of the native engines, and with several counts of threads and
// alignments, each function must give the bits that the JIT does.
func (m *Module) Judge(engines []plantest.Engine, cases []Case) {
	m.t.Helper()
	funcs, signatures := m.generateCases(cases)
	program := m.Build()
	for _, e := range engines {
		want, calls := make([][]tensor.Tensor, len(cases)), make([][][]float64, len(cases))
		for i, c := range cases {
			want[i] = e.Compile(m.t, c.Source).Run(m.t, plantest.Tensors(c.Args)...)
			calls[i] = c.arguments(funcs[i], signatures[i], want[i])
		}
		var encoded strings.Builder
		require.NoError(m.t, gob.NewEncoder(&encoded).Encode(calls))
		m.WriteFile("calls.gob", encoded.String())
		var outcomes [][][]float64
		require.NoError(m.t, gob.NewDecoder(strings.NewReader(m.Run(program, "GODEBUG="+cpuOff[e.Target]))).Decode(&outcomes))
		for i, c := range cases {
			for j, cells := range expected(funcs[i], calls[i], want[i]) {
				exact := reference.Matrix(len(cells), 1, cells)
				require.NoError(m.t, reference.Check(exact, outcomes[i][j]), "value %d on %v of\n%s", j, e, c.Source)
			}
		}
	}
}

// generateCases writes the package and the program that calls it.
func (m *Module) generateCases(cases []Case) (funcs []*host.Func, signatures []*ast.FuncType) {
	var src, names strings.Builder
	for i, c := range cases {
		fmt.Fprintln(&src, strings.Replace(c.Source, "func f(", fmt.Sprintf("func case%d(", i), 1))
		fmt.Fprintf(&names, "cases.Case%d, ", i)
	}
	prog, err := compiler.Compile("cases.ir", src.String(), compiler.Options{})
	require.NoError(m.t, err)
	m.Generate("cases", prog)
	m.WriteFile("main.go", caller)
	m.WriteFile("funcs.go", "package main\n\nimport \"user/cases\"\n\nvar funcs = []any{"+names.String()+"}\n")
	m.Vet()
	generated, err := parser.ParseFile(token.NewFileSet(), filepath.Join(m.Dir, "cases", "plan.go"), nil, parser.SkipObjectResolution)
	require.NoError(m.t, err)
	for _, decl := range generated.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Name.Name == fmt.Sprint("Case", len(signatures)) {
			signatures = append(signatures, f.Type)
		}
	}
	return prog.Funcs, signatures
}

// arguments returns the cells of each parameter of the Go function: dirty buffers, the plan's parameters, and sizes.
func (c Case) arguments(f *host.Func, signature *ast.FuncType, results []tensor.Tensor) (args [][]float64) {
	for i, r := range f.Results {
		if r.Matrix {
			args = append(args, slices.Repeat([]float64{math.Pi}, results[i].Rows()*results[i].Cols()))
		}
	}
	sizes := map[string]int{}
	for i, p := range f.Params {
		arg := c.Args[i]
		if p.Matrix {
			for axis, size := range p.Shape() {
				sizes[size.Name] = arg.Shape()[axis]
			}
		}
		if p.IsSparse() {
			csr := tensor.Of(arg.Cells, arg.Rows, arg.Cols).Sparse()
			args = append(args, floats(csr.Offsets()...), floats(csr.Indices()...), csr.Float64s())
		} else {
			args = append(args, arg.Cells)
		}
	}
	var names []*ast.Ident
	for _, field := range signature.Params.List {
		names = append(names, field.Names...)
	}
	for _, name := range names[len(args):] {
		args = append(args, floats(sizes[strings.TrimRight(name.Name, "_")]))
	}
	return args
}

// expected returns what the arguments must hold after the call, followed by what it must return.
func expected(f *host.Func, args [][]float64, results []tensor.Tensor) [][]float64 {
	var buffers, open, scalars [][]float64
	for i, r := range f.Results {
		cells := plantest.Cells(results[i])
		if !r.Matrix {
			scalars = append(scalars, cells)
			continue
		}
		buffers = append(buffers, cells) // that of an open result is large enough, so it is used
		if r.IsOpen() {
			open = append(open, cells)
		}
		for axis, size := range results[i].Shape() {
			if r.Open[axis] {
				open = append(open, floats(size))
			}
		}
	}
	return slices.Concat(buffers, args[len(buffers):], open, scalars)
}

func floats(ints ...int) []float64 { return reference.Matrix(len(ints), 1, ints).Cells }
