package measure

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// The defaults for sizes and scalars that are not given.
const (
	defaultSide  = 1000      // of a matrix with two named sizes
	defaultCells = 1_000_000 // of a matrix with one
	defaultInt   = 10
	defaultFloat = 0.5
)

// SizeNames returns the names that the shapes of a function's arguments can depend on.
func SizeNames(f *graph.Func) []string {
	names := slices.Clone(f.Sizes)
	for _, p := range f.Params {
		if !p.Matrix && p.Type.Elem == tensor.Int {
			names = append(names, p.Name)
		}
	}
	return names
}

// Complete generates the arguments that are the zero Tensor, the same each time. A size comes from an argument that
// has it, else from sizes, else it gives about a million cells. Floats lie between 0 and 1, and indices are 1.
func Complete(f *graph.Func, args []tensor.Tensor, sizes map[string]int) error {
	known, err := bindSizes(f, args, sizes)
	if err != nil {
		return err
	}
	for i, p := range f.Params {
		if !p.Matrix {
			if args[i].Type() == tensor.Invalid {
				args[i] = scalarArgument(p, sizes)
			}
			known[f.Body.Params[len(f.Sizes)+i]] = args[i].Int()
		}
	}
	random, memory, bytes := rand.New(rand.NewPCG(1, 2)), rt.NewWorkspace(), 0.0
	for i, p := range f.Params {
		if args[i].Type() != tensor.Invalid {
			continue
		}
		var shape []int
		rows := 1
		for _, size := range p.Type.Sizes() {
			shape = append(shape, known.of(size))
		}
		for _, size := range shape[:len(shape)-1] {
			rows = scalar.MulInts(rows, size)
		}
		cols, text := shape[len(shape)-1], strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", " x ")
		if slices.Min(shape) < 0 {
			return p.Pos.Errorf(status.InvalidArguments, "with these sizes %s would be %s", p.Name, text)
		}
		const cellBytes = 8
		sparse := p.Layout == graph.Sparse
		if bytes += cellBytes * float64(rows) * float64(scalar.Choose(sparse, 2*storedPerRow+1, cols)); memory.CheckLimit(bytes) != nil {
			return p.Pos.Errorf(status.OutOfMemory, "with these sizes %s would be %s, which is past the memory", p.Name, text)
		}
		if args[i] = scalar.Choose(sparse, sparseMatrix, matrix)(p.Elem(), rows, cols, random); p.Type.IsBatched() || f.IsModel {
			args[i] = args[i].Reshape(shape[:p.Rank()]...)
		}
	}
	return nil
}

// intValues holds the values of integer nodes.
type intValues map[*graph.Node]int

func (known intValues) of(s graph.Size) int {
	if s.Known() {
		return s.N
	}
	n := s.Node
	if _, ok := known[n]; !ok && len(n.Args) > 0 {
		x, y := known.of(graph.SizeOf(n.Args[0])), known.of(graph.SizeOf(n.Args[len(n.Args)-1]))
		known[n], _ = graph.EvalInts(n.Op, x, y) // the call reports a division by zero
	}
	return known[n]
}

// bindSizes finds the value of each size name.
func bindSizes(f *graph.Func, args []tensor.Tensor, sizes map[string]int) (intValues, error) {
	known := intValues{}
	for i, name := range f.Sizes {
		size := graph.Size{Node: f.Body.Params[i]}
		value, fixed := sizes[name]
		if !fixed {
			value = defaultSize(f, size)
		}
		for j, p := range f.Params {
			axis := slices.Index(p.Type.Shape(), size)
			if args[j].Type() == tensor.Invalid || axis < 0 {
				continue
			}
			actual := graph.TypeOf(args[j]).Aligned(p.Type.Rank())[axis].N
			if fixed && actual != value {
				return nil, p.Pos.Errorf(status.InvalidArguments, "the size %s is set to %d, but is %d in the argument %s", name, value, actual, p.Name)
			}
			value = actual
			break
		}
		known[size.Node] = value
	}
	return known, nil
}

// defaultSize keeps each matrix to about a million cells. Where there are several sizes, the body may pair any two.
func defaultSize(f *graph.Func, size graph.Size) int {
	value := scalar.Choose(len(f.Sizes) > 1, defaultSide, defaultCells)
	for _, p := range slices.Concat(f.Params, f.Results) {
		if !slices.Contains(p.Type.Shape(), size) {
			continue
		}
		room, unknown := float64(defaultCells), 0.0
		for _, s := range p.Type.Sizes() {
			if s.Known() {
				room /= float64(max(s.N, 1))
			} else {
				unknown++
			}
		}
		value = min(value, max(int(math.Pow(room, 1/unknown)+1e-6), 1))
	}
	return value
}

func scalarArgument(p graph.Decl, sizes map[string]int) tensor.Tensor {
	switch n, sized := sizes[p.Name]; {
	case sized:
		return tensor.Scalar(n)
	case p.Elem().IsInteger():
		return tensor.Scalar(defaultInt).Convert(p.Elem())
	case p.Elem() == tensor.String:
		return tensor.Scalar("")
	}
	return tensor.Scalar(defaultFloat).Convert(p.Type.Elem)
}

func matrix(elem tensor.Type, rows, cols int, random *rand.Rand) tensor.Tensor {
	switch elem {
	case tensor.Float32:
		return filled(rows, cols, func() float32 { return 1 - random.Float32() }) // never 0, so that log and / stay finite
	case tensor.Float64:
		return filled(rows, cols, func() float64 { return 1 - random.Float64() })
	}
	if elem.IsFloat() {
		return matrix(tensor.Float32, rows, cols, random).Convert(elem)
	}
	return filled(rows, cols, func() int8 { return 1 }).Convert(elem)
}

// storedPerRow is how many cells each row of a sparse matrix gets, if it has as many columns.
const storedPerRow = 8

// sparseMatrix stores a cell in each of some equal ranges of the columns.
func sparseMatrix(elem tensor.Type, rows, cols int, random *rand.Rand) tensor.Tensor {
	perRow := min(storedPerRow, cols)
	offsets, indices := make([]int, rows+1), make([]int, 0, rows*perRow)
	for i := range rows {
		for j := range perRow {
			indices = append(indices, j*(cols/perRow)+random.IntN(cols/perRow))
		}
		offsets[i+1] = len(indices)
	}
	return tensor.CSR(offsets, indices, matrix(tensor.Float64, rows, perRow, random).Float64s(), rows, cols).Convert(elem)
}

func filled[T tensor.Cell](rows, cols int, next func() T) tensor.Tensor {
	cells := make([]T, rows*cols)
	for i := range cells {
		cells[i] = next()
	}
	return tensor.Of(cells, rows, cols)
}
