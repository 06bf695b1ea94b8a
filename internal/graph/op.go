package graph

// Op is a primitive. Every opcode is defined in terms of these, and only these reach the code generators.
type Op uint8

// The primitives. In the comments a, b and c are the arguments.
const (
	Invalid Op = iota
	Param      // parameter Index of its block
	Const      // Value

	// Cell-wise work. The arguments have one element type, and each of their sizes is the result's or One.
	// On matrices a truth value is 1 or 0 of that type, and any value but 0 is true. On scalars it is a Bool.
	// Integer arithmetic saturates, so that a size never wraps.

	Add       // a + b; joins strings
	Sub       // a - b
	Mul       // a * b
	Div       // a / b, of floats
	Quotient  // a / b toward zero, exactly; for integers, an error if b is 0
	Remainder // what Quotient leaves over, exactly, with the sign of a
	Min       // as Go's min
	Max       // as Go's max
	Neg       // -a
	Abs       // the magnitude of a
	Sqrt      // the square root of a
	Floor     // a rounded down
	Ceil      // a rounded up
	Trunc     // a rounded toward zero
	Equal     // a == b
	NotEqual  // a != b
	Less      // a < b
	LessEqual // a <= b
	And       // both are true
	Or        // either is true
	Select    // b where a is true, else c; a is a Bool if the result is a scalar
	Convert   // a, in the result's element type
	Broadcast // a, repeated to the result's shape

	// Maths functions: cell-wise work that only kernels do, even on scalars, so that each has one rounding.

	Pow
	Exp
	Expm1
	Log
	Log1p
	Log2
	Log10
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Atan2
	Sinh
	Cosh
	Tanh
	Sigmoid
	Erf

	// Aggregates of a along Axis.

	ReduceSum
	ReduceProd
	ReduceMin
	ReduceMax

	MatMul    // the matrix product of a and b
	Transpose // a, transposed
	Reshape   // the cells of a, in the same order and the same memory, under the result's shape

	// Cells that Go code moves. Places are integers that count from 0, and lie within the matrix.

	Slice       // whole rows of a, or a part of one, from row b and column c, in the same memory
	UpdateSlice // a, with b in place of the cells from the row and column that follow
	Gather      // the rows of a that the column b lists, counting from 1; an error if one is not there
	Scatter     // zeros, with each row of a added to the one that the column b lists, counting from 1
	Concat      // the cells of each argument in turn
	Iota        // the column 1, 2, and so on

	// Work on whole rows. The builder's methods of the same names say what they give.

	SliceCols
	ConcatCols
	Scan
	Conv1D
	Pad
	Crop
	Conv
	ConvGradInput
	ConvGradFilter
	Pool
	PoolGrad

	// Work on sparse matrices, whose arguments SourceArg and the constants after it describe.

	SparseCall     // Go code, the routine Text
	Densify        // the matrix with all its cells
	SparseMask     // the cell of a dense matrix at each stored cell; a row or a column is broadcast
	SDDMM          // at each stored cell (i, j), the dot product of row i of one dense matrix and row j of another
	SparseReduce   // the aggregate With of each row; a Sum may take a dense column to weigh the columns by
	SpMM           // the product with a dense matrix
	TransposedSpMM // the product of the transpose with a dense matrix

	Check   // fails with InvalidArguments and the message Text unless a holds; the other arguments fill its %v verbs
	Library // calls the routine Text
	Extract // result Index of a, a node that has several
	Watch   // a, as a node of its own for a gradient to tell apart; none is left in a checked function

	// Control flow. These nodes have no type: each of their results is read by a Pick. A size that differs between
	// branches, or from one iteration to the next, is a result or a carried value of its own, an integer that comes
	// before the matrices that have it. The types of a block's parameters then refer to that parameter, and the
	// types of the Picks to that Pick. Every other size belongs to an enclosing block.

	// If runs Blocks[0] if the Bool a is true, else Blocks[1], and gives that block's results. They take no parameters.
	If
	// While has the arguments (go, carried...), and Blocks[0] maps (carried...) to (go, carried...).
	// It runs the block for as long as the Bool go is true, and gives the last carried values.
	While
	// For has the arguments (count, carried...), and Blocks[0] maps (i, carried...) to (carried...).
	// It runs the block for each i from 0 up to count-1, never if count < 1, and gives the last carried values.
	For

	numOps
)

var opNames = [numOps]string{
	"Invalid", "Param", "Const",
	"Add", "Sub", "Mul", "Div", "Quotient", "Remainder", "Min", "Max", "Neg", "Abs", "Sqrt", "Floor", "Ceil", "Trunc",
	"Equal", "NotEqual", "Less", "LessEqual", "And", "Or", "Select", "Convert", "Expand",
	"Pow", "Exp", "Expm1", "Log", "Log1p", "Log2", "Log10", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Atan2",
	"Sinh", "Cosh", "Tanh", "Sigmoid", "Erf",
	"Sum", "Product", "Least", "Greatest",
	"MatMul", "Transpose", "Reshape", "Slice", "Patch", "Gather", "Scatter", "Concat", "Count",
	"Columns", "Join", "Scan", "Slide", "Pad", "Crop", "Conv", "ConvData", "ConvFilter", "Pool", "Spread",
	"Arrange", "Densify", "Sample", "Dots", "Reduce", "Combine", "Disperse",
	"Check", "Library", "Pick", "Watch", "If", "While", "For",
}

// String returns the name of the constant.
func (op Op) String() string { return opNames[op] }

// Arity returns the number of arguments, or -1 if it varies.
func (op Op) Arity() int {
	switch op {
	case Invalid, Param, Const, Iota:
		return 0
	case Add, Sub, Mul, Div, Quotient, Remainder, Min, Max, Equal, NotEqual, Less, LessEqual, And, Or, Pow, Atan2, MatMul, Gather, Scatter:
		return 2
	case Select, Slice:
		return 3
	case UpdateSlice:
		return 4
	case Concat, Check, Library, Watch, While, For:
		return -1
	}
	if op.IsRowwise() || op.IsSparse() || op == SparseCall {
		return -1
	}
	return 1
}

// IsRowwise reports whether op works on whole rows.
func (op Op) IsRowwise() bool { return op >= SliceCols && op <= PoolGrad }

// isCommutative reports whether the two arguments, if they are numbers, may change places.
func (op Op) isCommutative() bool {
	switch op {
	case Add, Mul, Min, Max, Equal, NotEqual, And, Or:
		return true
	}
	return false
}

// IsPredicate reports whether op gives truth values.
func (op Op) IsPredicate() bool { return op >= Equal && op <= Or }

// IsControl reports whether op has blocks.
func (op Op) IsControl() bool { return op >= If && op <= For }

// IsLoop reports whether op repeats a block.
func (op Op) IsLoop() bool { return op == While || op == For }

// NeedsFloats reports whether op is cell-wise work that is not defined on integers.
func (op Op) NeedsFloats() bool { return op == Div || op >= Sqrt && op <= Trunc || op.IsMaths() }

// IsCellwise reports whether each cell of the result depends on the matching cells of the arguments alone.
func (op Op) IsCellwise() bool { return op >= Add && op <= Erf }

// IsMaths reports whether op is a maths function.
func (op Op) IsMaths() bool { return op >= Pow && op <= Erf }

// IsAggregate reports whether op joins cells along an axis.
func (op Op) IsAggregate() bool { return op >= ReduceSum && op <= ReduceMax }
