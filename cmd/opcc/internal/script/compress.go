package script

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/compress"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/vir"
)

// The items of a compressed matrix are ordinary matrices, which may be pending: so cell-wise work on them is recorded, and fuses.
const (
	dictionaryItem = iota
	plainItem
)

// coded is what the values that have been computed from one compressed matrix share.
type coded struct {
	*compress.Codes
	users int
}

// newCompressed takes the two items.
func (in *interpreter) newCompressed(c *coded, transposed bool, dictionary, plain value) value {
	if c.users++; c.users == 1 {
		in.heap.liveBytes += c.Bytes()
	}
	o := &object{refCount: 1, codes: c, transposed: transposed, items: []value{dictionary, plain}}
	o.rows, o.cols = scalar.Choose(transposed, c.Cols, c.Rows), scalar.Choose(transposed, c.Rows, c.Cols)
	return value{kind: compressed, object: o}
}

func (in *interpreter) oneMatrix(x *expr, args []value) *value {
	if len(args) == 1 && args[0].kind == pending {
		in.force(&args[0])
	}
	if len(args) != 1 || args[0].kind != matrix && args[0].kind != compressed && args[0].kind != dataFrame {
		in.fail("%s takes one matrix or frame", x.call().Name)
	}
	return &args[0]
}

// applyCompress leaves a sparse matrix as it is, and a frame, whose strings are in dictionaries already.
func applyCompress(in *interpreter, x *expr, args []value) value {
	v := in.oneMatrix(x, args)
	if v.kind != matrix || v.sparse != nil {
		return take(v)
	}
	in.reserve(len(v.cells)*2, "a compressed matrix")
	m, shrinks := compress.Compress(v.cells, v.rows, v.cols)
	if !shrinks {
		return take(v)
	}
	return in.newCompressed(&coded{Codes: m.Codes}, false, in.copyOf(m.Dictionary, len(m.Dictionary)/m.Cols, m.Cols), in.adoptCells(m.Cells, m.Rows, len(m.Plain)))
}

func applyDecompress(in *interpreter, x *expr, args []value) value {
	in.force(in.oneMatrix(x, args))
	return take(&args[0])
}

func (in *interpreter) compressedMatrix(v value) compress.Matrix {
	in.forceAll(v.items)
	return compress.Matrix{Codes: v.codes.Codes, Dictionary: v.items[dictionaryItem].cells, Cells: v.items[plainItem].cells}
}

// decode returns a rectangle of a compressed matrix.
func (in *interpreter) decode(v value, rows, cols span) value {
	m := in.compressedMatrix(v)
	if !v.transposed {
		out := in.newMatrix(rows.size(), cols.size())
		m.Decode(out.cells, rows.from, rows.to, cols.from, cols.to)
		return out
	}
	out, line := in.newMatrix(rows.size(), cols.size()), make([]float64, compressBlock*rows.size())
	for from := cols.from; from < cols.to; from += compressBlock {
		to := min(from+compressBlock, cols.to)
		m.Decode(line, from, to, rows.from, rows.to)
		for k, x := range line[:(to-from)*rows.size()] {
			out.cells[k%rows.size()*out.cols+from-cols.from+k/rows.size()] = x
		}
	}
	return out
}

const compressBlock = 64 // rows that are decoded at a time, to be transposed

// applyToCompressed runs an operation on the codes. It returns an unset value if it cannot, and the operands are then decompressed.
func (in *interpreter) applyToCompressed(x *expr, args []value) value {
	switch site := x.Expr.(type) {
	case *syntax.Binary:
		if site.Op == syntax.MatMul {
			return in.compressedProduct(args)
		}
	case *syntax.Call:
		row := opcode.Lookup(site.Name)[0]
		aggregate := in.embedded(compressedName, compressedText).funcs["compressed_"+site.Name]
		switch name := cmp.Or(row.SameAs, row.Name); {
		case x.site.Results != 1 || slices.Contains(site.Labels(), "axis"):
			return value{}
		case name == "TRANSPOSE" && len(args) == 1:
			v := args[0]
			return in.newCompressed(v.codes, !v.transposed, retain(v.items[dictionaryItem]), retain(v.items[plainItem]))
		case len(args) == 1 && aggregate != nil:
			return in.compressedAggregate(aggregate, site.Name, args[0])
		case !slices.Contains(cellwiseCalls, site.Name):
			return value{}
		}
	case *syntax.Unary:
	default:
		return value{}
	}
	return in.compressedCellwise(x, args)
}

var cellwiseCalls = []string{
	"abs", "sign", "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "round", "rint", "floor", "ceil", "ceiling", "trunc", "sigmoid",
	"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "erf", "is.na", "is.nan", "is.infinite", "isNaN",
	"replace", "ifelse", "xor", "min", "max",
}

// compressedCellwise does cell-wise work on the dictionary. The other operands must be the same in every row.
func (in *interpreter) compressedCellwise(x *expr, args []value) value {
	first := args[slices.IndexFunc(args, func(v value) bool { return v.kind == compressed })]
	for i := range args {
		if args[i].kind == pending {
			in.force(&args[i])
		}
		v := args[i]
		isAlike := v.kind == compressed && v.codes == first.codes && v.transposed == first.transposed
		isRow := v.kind == matrix && v.sparse == nil && (len(v.cells) == 1 || !first.transposed && v.rows == 1 && v.cols == first.cols)
		if !isAlike && !isRow && !v.isNumber() {
			return value{}
		}
	}
	results := []value{dictionaryItem: {}, plainItem: retain(first.items[plainItem])}
	for item := range scalar.Choose(first.codes.Plain == nil, 1, 2) {
		operands := make([]value, len(args))
		for i, v := range args {
			switch {
			case v.kind == compressed:
				operands[i] = retain(v.items[item])
			case v.kind == matrix && v.cols > 1 && item == plainItem:
				operands[i] = in.newMatrix(1, len(first.codes.Plain))
				for k, j := range first.codes.Plain {
					operands[i].cells[k] = v.cells[j]
				}
			default:
				operands[i] = retain(v)
			}
		}
		in.heap.set(&results[item], in.recordOp(x, operands))
		in.heap.releaseAll(operands)
	}
	return in.newCompressed(first.codes, first.transposed, results[dictionaryItem], results[plainItem])
}

// compressedAggregate calls a function of compressed.dml. Those of rows and of columns exchange in a transpose,
// which is rare enough to be decompressed.
func (in *interpreter) compressedAggregate(f *function, name string, v value) value {
	m := in.compressedMatrix(v)
	if v.transposed || !m.IsFinite() {
		return value{}
	}
	places := in.newMatrix(1, m.Cols) // of each column among the plain ones, from 1
	clear(places.cells)
	for k, j := range m.Plain {
		places.cells[j] = float64(k + 1)
	}
	dictionary := v.items[dictionaryItem]
	parts := in.newList(nil)
	for _, part := range []value{retain(dictionary), in.copyOf(m.Counts(len(m.Dictionary)), dictionary.rows, m.Cols), retain(v.items[plainItem]), places} {
		in.add(parts, part)
	}
	results := in.invoke(f, name, []string{"", ""}, []value{retain(v), parts}, 1)
	defer in.heap.release(results)
	return retain(results.items[0])
}

// compressedProduct multiplies by one column or row of the other side at a time. With many, dense tiles are faster.
func (in *interpreter) compressedProduct(args []value) value {
	const mostVectors = 8
	onLeft := args[0].kind == compressed
	v, other := args[scalar.Choose(onLeft, 0, 1)], &args[scalar.Choose(onLeft, 1, 0)]
	if other.kind == pending {
		in.force(other)
	}
	if other.kind != matrix || args[0].cols != args[1].rows || scalar.Choose(onLeft, other.cols, other.rows) > mostVectors {
		return value{}
	}
	m := in.compressedMatrix(v)
	multiply := scalar.Choose(onLeft == v.transposed, m.TransposeTimes, m.Times)
	if !m.IsFinite() {
		return value{}
	}
	in.makeDense(other)
	out := in.newMatrix(args[0].rows, args[1].cols)
	on := compress.Machine{Target: cmp.Or(in.Target, vir.Host()), Threads: cmp.Or(in.Threads, runtime.GOMAXPROCS(0))}
	if depth := args[0].cols; !onLeft || out.cols == 1 { // then the vectors lie one after another
		length := scalar.Choose(onLeft, out.rows, out.cols)
		for k := range len(out.cells) / length {
			multiply(out.cells[k*length:][:length], other.cells[k*depth:][:depth], on)
		}
		return out
	}
	vector, result := make([]float64, other.rows), make([]float64, out.rows)
	for k := range out.cols {
		for i := range vector {
			vector[i] = other.cells[i*other.cols+k]
		}
		multiply(result, vector, on)
		for i, x := range result {
			out.cells[i*out.cols+k] = x
		}
	}
	return out
}
