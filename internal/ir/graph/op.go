package graph

import "math"

// Op is a primitive. Every opcode is defined in terms of these, and only these reach the code generators.
// All that a pass needs to know of one is in its row of [primitives]; the order of the constants means nothing.
type Op uint8

// The primitives. In the comments a, b and c are the arguments.
const (
	Invalid Op = iota
	Param      // parameter Index of its block
	Const      // Value

	// Cell-wise work. The arguments have one element type, and each of their sizes is the result's or One.
	// On matrices of floats a truth value is 1 or 0 of that type, and otherwise a Bool. Any value but 0 is true.
	// Arithmetic on Ints saturates, so that a size never wraps.

	Add       // a + b; concatenates strings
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
	Rint      // a rounded to the nearest whole number, with ties to even
	Equal     // a == b
	NotEqual  // a != b
	Less      // a < b
	LessEqual // a <= b
	And       // both are true
	Or        // either is true
	Select    // b where a is true, else c; a is a Bool if the result is a scalar
	Convert   // a, in the result's element type
	Broadcast // a, repeated to the result's shape

	// Cell-wise work on the bits of sized integers. A count is read as unsigned, and may be past the width.

	BitAnd     // a & b
	BitOr      // a | b
	BitXor     // a ^ b
	ShiftLeft  // a << b
	ShiftRight // a >> b, keeping the sign if the type has one

	// Maths functions. Only kernels compute them, even on scalars, so that a function rounds the same way everywhere.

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

	// Reductions of a along Axis.

	ReduceSum
	ReduceProd
	ReduceMin
	ReduceMax

	MatMul    // the matrix product of a and b
	Transpose // a, transposed
	Reshape   // the cells of a, in the same order and the same memory, under the result's shape
	Permute   // a, whose axis Axes[i] becomes axis i
	// View reads the memory of a by an offset b and a stride for each axis, which follow. All count cells, and a stride
	// may be 0. It is what the layout pass makes of permutations, reshapes and slices, and only kernels read it.
	View

	// Products of quantised matrices. The builder's methods of the same names say what they give.

	ByteMatMul
	BlockMatMul

	// Cells that Go code moves. Offsets are integers that count from 0, and lie within the matrix.

	Slice       // whole rows of a, or a part of one, from row b and column c, in the same memory
	UpdateSlice // a, with b in place of the cells from the row and column that follow
	Gather      // the rows of a that the column b lists, counting from 1; an error if one is not there
	RowIndices  // the rows that such a Gather reads, as Ints that count from 0
	Scatter     // zeros, with each row of a added to the one that the column b lists, counting from 1
	Concat      // the cells of each argument in turn
	Iota        // the column 1, 2, and so on

	// Work on whole rows. The builder's methods of the same names say what they give.

	Copy
	SliceCols
	ConcatCols
	Scan
	Conv1D
	Pad
	Crop
	Conv
	ConvPlanes
	Depthwise
	ConvGradInput
	ConvGradFilter
	Pool
	PoolGrad
	GroupedMatMul
	Im2row
	DepthwiseNHWC
	PoolNHWC

	// Work on sparse matrices, whose arguments ValuesArg and the constants after it describe.

	SparseCall     // Go code, the routine Text
	Densify        // the matrix with all its cells
	SparseMask     // the cell of a dense matrix at each stored cell; a row or a column is broadcast
	GatherRows     // the row of a dense matrix at each index; it is how a kernel does a Gather
	SDDMM          // at each stored cell (i, j), the dot product of row i of one dense matrix and row j of another
	SparseReduce   // the Reducer of each row; a sum may take a dense column to weigh the columns by, which is SpMV
	SpMM           // the product with a dense matrix
	TransposedSpMM // the product of the transpose with a dense matrix

	Check   // fails with InvalidArguments and the message Text unless a holds; the other arguments fill its %v verbs
	Library // calls the routine Text
	Extract // result Index of a, a node that has several
	Watch   // a, as a distinct node that differentiation can refer to; none is left in a checked function

	// Control flow. These nodes have no type: each of their results is read by an Extract. A size that differs between
	// branches, or from one iteration to the next, is a result or a carried value of its own, an integer that comes
	// before the matrices that have it. The types of a block's parameters then refer to that parameter, and the
	// types of the Extracts to that Extract. Every other size belongs to an enclosing block.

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

// Combinations of traits that many rows share.
const (
	arithmetic = cellwise | Folds | ClosedOnInts
	floatOnly  = cellwise | Folds | needsFloats
	selection  = cellwise | Folds | Moves
	rounding   = floatOnly | Moves | Rounds | Flat
	comparison = cellwise | Folds | predicate | Flat
	bitwise    = cellwise | Folds | OnBits | Flat
	function   = floatOnly | maths
	reduction  = aggregate | Folds
)

// Exact values of maths functions.
var (
	zeroAtZero = []Point{{0, 0}}
	oneAtZero  = []Point{{0, 1}}
	logarithm  = []Point{{0, math.Inf(-1)}, {1, 0}}
)

// sigmoidSlope is the derivative of the sigmoid at z. It is even, so it is taken at -|z|, where 1 - s does not cancel.
// It uses ifelse rather than abs, whose zero derivative at 0 would make higher derivatives wrong there.
const sigmoidSlope = "s = sigmoid(ifelse(z < 0, z, -z)); slope = s * (1 - s);"

// primitives has a row for each Op.
var primitives = [numOps]Primitive{
	Invalid: {Name: "Invalid"},
	Param:   {Name: "Param"},
	Const:   {Name: "Const"},

	Add:       {Name: "Add", Arity: 2, Traits: arithmetic | commutes, Cost: 1, Opcode: "PLUS", InSize: "+"},
	Sub:       {Name: "Sub", Arity: 2, Traits: arithmetic, Cost: 1, Opcode: "MINUS", InSize: "-"},
	Mul:       {Name: "Mul", Arity: 2, Traits: arithmetic | commutes, Cost: 1, Opcode: "MULT", InSize: "*"},
	Div:       {Name: "Div", Arity: 2, Traits: floatOnly, Cost: 8},
	Quotient:  {Name: "Quotient", Arity: 2, Traits: arithmetic | Flat, Cost: 18, Opcode: "INTDIV", InSize: "%/%"},
	Remainder: {Name: "Remainder", Arity: 2, Traits: arithmetic, Cost: 22, Opcode: "MODULUS", InSize: "%%"},
	Min:       {Name: "Min", Arity: 2, Traits: selection | commutes, Cost: 3, InSize: "min"},
	Max:       {Name: "Max", Arity: 2, Traits: selection | commutes, Cost: 3, InSize: "max"},
	Neg:       {Name: "Neg", Arity: 1, Traits: selection, Cost: 1, Opcode: "NEGATE"},
	Abs:       {Name: "Abs", Arity: 1, Traits: selection | NonNegative, Cost: 1},
	Sqrt:      {Name: "Sqrt", Arity: 1, Traits: floatOnly, Cost: 12, Gradient: "g / (y + y)"},
	Floor:     {Name: "Floor", Arity: 1, Traits: rounding, Cost: 1},
	Ceil:      {Name: "Ceil", Arity: 1, Traits: rounding, Cost: 1},
	Trunc:     {Name: "Trunc", Arity: 1, Traits: rounding, Cost: 1, Builtin: "x: Rounds toward zero."},
	Rint:      {Name: "Rint", Arity: 1, Traits: rounding, Cost: 1, Builtin: "x: Rounds to the nearest whole number, with ties to even."},
	Equal:     {Name: "Equal", Arity: 2, Traits: comparison | commutes, Cost: 2},
	NotEqual:  {Name: "NotEqual", Arity: 2, Traits: comparison | commutes, Cost: 2},
	Less:      {Name: "Less", Arity: 2, Traits: comparison, Cost: 2},
	LessEqual: {Name: "LessEqual", Arity: 2, Traits: comparison, Cost: 2},
	And:       {Name: "And", Arity: 2, Traits: comparison | commutes, Cost: 3},
	Or:        {Name: "Or", Arity: 2, Traits: comparison | commutes, Cost: 3},
	Select:    {Name: "Select", Arity: 3, Traits: selection, Cost: 2, Opcode: "IFELSE"},
	Convert:   {Name: "Convert", Arity: 1, Traits: selection, Cost: 1},
	Broadcast: {Name: "Broadcast", Arity: 1, Traits: selection, Opcode: "EXPAND"},

	BitAnd:     {Name: "BitAnd", Arity: 2, Traits: bitwise | commutes, Cost: 1, Opcode: "BITWAND"},
	BitOr:      {Name: "BitOr", Arity: 2, Traits: bitwise | commutes, Cost: 1, Opcode: "BITWOR"},
	BitXor:     {Name: "BitXor", Arity: 2, Traits: bitwise | commutes, Cost: 1, Opcode: "BITWXOR"},
	ShiftLeft:  {Name: "ShiftLeft", Arity: 2, Traits: bitwise, Cost: 4, Opcode: "BITWSHIFTL"},
	ShiftRight: {Name: "ShiftRight", Arity: 2, Traits: bitwise, Cost: 4, Opcode: "BITWSHIFTR"},

	Pow: {Name: "Pow", Arity: 2, Traits: function, Cost: 70},
	Exp: {Name: "Exp", Arity: 1, Traits: function | VariesByISA | NonNegative, Cost: 16, Exact: oneAtZero, Gradient: "g * y"},
	Expm1: {Name: "Expm1", Arity: 1, Traits: function, Cost: 22, Exact: zeroAtZero, Gradient: "g * exp(x)",
		Builtin: "x: exp(x) - 1, accurate near 0."},
	Log: {Name: "Log", Arity: 1, Traits: function | VariesByISA, Cost: 24, Exact: logarithm, Gradient: "g / x"},
	Log1p: {Name: "Log1p", Arity: 1, Traits: function, Cost: 30, Exact: zeroAtZero, Gradient: "g / (1 + x)",
		Builtin: "x: log(1 + x), accurate near 0."},
	Log2: {Name: "Log2", Arity: 1, Traits: function, Cost: 26, Exact: logarithm, Gradient: "g * (1.4426950408889634 / x)",
		Builtin: "x: The logarithm to the base 2, exact for powers of 2."},
	Log10: {Name: "Log10", Arity: 1, Traits: function, Cost: 27, Exact: logarithm, Gradient: "g * (0.4342944819032518 / x)",
		Builtin: "x: The logarithm to the base 10, exact for powers of 10."},
	Sin:  {Name: "Sin", Arity: 1, Traits: function, Cost: 20, Exact: zeroAtZero, Gradient: "g * cos(x)"},
	Cos:  {Name: "Cos", Arity: 1, Traits: function, Cost: 20, Exact: oneAtZero, Gradient: "-(g * sin(x))"},
	Tan:  {Name: "Tan", Arity: 1, Traits: function, Cost: 32, Exact: zeroAtZero, Gradient: "g * (1 + y * y)"},
	Asin: {Name: "Asin", Arity: 1, Traits: function, Cost: 36, Exact: zeroAtZero, Gradient: "g / sqrt((1 - x) * (1 + x))"},
	Acos: {Name: "Acos", Arity: 1, Traits: function, Cost: 36, Gradient: "-(g / sqrt((1 - x) * (1 + x)))"},
	Atan: {Name: "Atan", Arity: 1, Traits: function, Cost: 32, Exact: zeroAtZero, // x * x may overflow
		Gradient: "far = 1 < abs(x); s = ifelse(far, 1 / x, x)^2; g * (ifelse(far, s, 1) / (1 + s))"},
	Atan2: {Name: "Atan2", Arity: 2, Traits: function, Cost: 40, Builtin: "y, x: The angle of the point (x, y), from -pi to pi."},
	Sinh:  {Name: "Sinh", Arity: 1, Traits: function, Cost: 32, Exact: zeroAtZero, Gradient: "g * cosh(x)"},
	Cosh:  {Name: "Cosh", Arity: 1, Traits: function, Cost: 28, Exact: oneAtZero, Gradient: "g * sinh(x)"},
	Tanh:  {Name: "Tanh", Arity: 1, Traits: function, Cost: 28, Exact: zeroAtZero, Gradient: "z = x + x;" + sigmoidSlope + "g * (4 * slope)"},
	Sigmoid: {Name: "Sigmoid", Arity: 1, Traits: function | NonNegative, Cost: 26, Exact: []Point{{0, 0.5}},
		Gradient: "z = x;" + sigmoidSlope + "g * slope"},
	Erf: {Name: "Erf", Arity: 1, Traits: function, Cost: 30, Exact: zeroAtZero, Gradient: "g * (1.1283791670955126 * exp(-(x * x)))",
		Builtin: "x: The error function."},

	ReduceSum:  {Name: "ReduceSum", Arity: 1, Traits: reduction | ClosedOnInts, Cost: 1, Opcode: "KP"},
	ReduceProd: {Name: "ReduceProd", Arity: 1, Traits: reduction | ClosedOnInts, Cost: 1, Opcode: "M"},
	ReduceMin:  {Name: "ReduceMin", Arity: 1, Traits: reduction | Moves, Cost: 3, Opcode: "MIN"},
	ReduceMax:  {Name: "ReduceMax", Arity: 1, Traits: reduction | Moves, Cost: 4, Opcode: "MAX"},

	MatMul:    {Name: "MatMul", Arity: 2, Traits: matMul | Contraction | ClosedOnInts | Folds, Cost: 1, Opcode: "MMULT"},
	Transpose: {Name: "Transpose", Arity: 1, Traits: Moves | Folds, Cost: 1},
	Reshape:   {Name: "Reshape", Arity: 1, Traits: Moves | Folds},
	Permute:   {Name: "Permute", Arity: 1, Traits: rowwise | Moves | Folds, Cost: 1},
	View:      {Name: "View", Arity: Variadic, Traits: Moves},

	ByteMatMul:  {Name: "ByteMatMul", Arity: Variadic, Traits: matMul | Contraction, Cost: 1},
	BlockMatMul: {Name: "BlockMatMul", Arity: Variadic, Traits: matMul | Contraction, Cost: 1},

	Slice:       {Name: "Slice", Arity: 3, Traits: Moves | OnMatrices, Opcode: "RIGHT_INDEX"},
	UpdateSlice: {Name: "UpdateSlice", Arity: 4, Traits: Moves | OnMatrices, Opcode: "LEFT_INDEX"},
	Gather:      {Name: "Gather", Arity: 2, Traits: Moves | MayFail | OnMatrices},
	RowIndices:  {Name: "RowIndices", Arity: 2, Traits: MayFail | OnMatrices},
	Scatter:     {Name: "Scatter", Arity: 2, Traits: ClosedOnInts | MayFail | OnMatrices},
	Concat:      {Name: "Concat", Arity: Variadic, Traits: Moves | Folds | OnMatrices, Opcode: "RBIND"},
	Iota:        {Name: "Iota", Traits: Folds, Opcode: "COUNT"},

	Copy:           {Name: "Copy", Arity: 1, Traits: rowwise | Moves, Cost: 1},
	SliceCols:      {Name: "SliceCols", Arity: 2, Traits: rowwise | Moves, Cost: 1, Opcode: "RIGHT_INDEX"},
	ConcatCols:     {Name: "ConcatCols", Arity: Variadic, Traits: rowwise | Moves | Folds, Cost: 1, Opcode: "CBIND"},
	Scan:           {Name: "Scan", Arity: Variadic, Traits: rowwise | ClosedOnInts, Cost: 16},
	Conv1D:         {Name: "Conv1D", Arity: 2, Traits: rowwise | Contraction | OnMatrices, Cost: 1},
	Pad:            {Name: "Pad", Arity: Variadic, Traits: rowwise | OnImages, Cost: 1},
	Crop:           {Name: "Crop", Arity: Variadic, Traits: rowwise | OnImages, Cost: 1},
	Conv:           {Name: "Conv", Arity: Variadic, Traits: rowwise | OnImages | Contraction, Cost: 1, Opcode: "CONV2D"},
	ConvPlanes:     {Name: "ConvPlanes", Arity: Variadic, Traits: rowwise | OnImages | Contraction, Cost: 1},
	Depthwise:      {Name: "Depthwise", Arity: Variadic, Traits: rowwise | OnImages, Cost: 9},
	ConvGradInput:  {Name: "ConvGradInput", Arity: Variadic, Traits: rowwise | OnImages | Contraction, Cost: 1, Opcode: "CONV2D_BACKWARD_DATA"},
	ConvGradFilter: {Name: "ConvGradFilter", Arity: Variadic, Traits: rowwise | OnImages | Contraction, Cost: 1, Opcode: "CONV2D_BACKWARD_FILTER"},
	Pool:           {Name: "Pool", Arity: Variadic, Traits: rowwise | OnImages, Cost: 1},
	PoolGrad:       {Name: "PoolGrad", Arity: Variadic, Traits: rowwise | OnImages, Cost: 1},
	GroupedMatMul:  {Name: "GroupedMatMul", Arity: 2, Traits: rowwise | Contraction, Cost: 1},
	Im2row:         {Name: "Im2row", Arity: Variadic, Traits: rowwise | NHWC, Cost: 2},
	DepthwiseNHWC:  {Name: "DepthwiseNHWC", Arity: Variadic, Traits: rowwise | NHWC, Cost: 12},
	PoolNHWC:       {Name: "PoolNHWC", Arity: Variadic, Traits: rowwise | NHWC, Cost: 12},

	SparseCall:     {Name: "SparseCall", Arity: Variadic},
	Densify:        {Name: "Densify", Arity: Variadic, Traits: sparse | OnMatrices, Cost: 1},
	SparseMask:     {Name: "SparseMask", Arity: Variadic, Traits: sparse | OnMatrices, Cost: 1},
	GatherRows:     {Name: "GatherRows", Arity: Variadic, Traits: sparse | OnMatrices, Cost: 1},
	SDDMM:          {Name: "SDDMM", Arity: Variadic, Traits: sparse | OnMatrices, Cost: 1},
	SparseReduce:   {Name: "SparseReduce", Arity: Variadic, Traits: sparse | OnMatrices, Cost: 1},
	SpMM:           {Name: "SpMM", Arity: Variadic, Traits: sparse | OnMatrices, Cost: 1},
	TransposedSpMM: {Name: "TransposedSpMM", Arity: Variadic, Traits: sparse | OnMatrices, Cost: 1},

	Check:   {Name: "Check", Arity: Variadic, Traits: MayFail},
	Library: {Name: "Library", Arity: Variadic, Traits: MayFail},
	Extract: {Name: "Extract", Arity: 1},
	Watch:   {Name: "Watch", Arity: Variadic},

	If:    {Name: "If", Arity: 1, Traits: control},
	While: {Name: "While", Arity: Variadic, Traits: control | loop},
	For:   {Name: "For", Arity: Variadic, Traits: control | loop},
}
