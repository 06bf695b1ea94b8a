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
	Quotient  // a / b toward zero, of integer scalars; an error if b is 0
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
	Expand    // a, repeated to the result's shape

	// Maths functions: cell-wise work that only kernels do, even on scalars, so that each has one rounding.

	Pow
	Exp
	Expm1
	Log
	Log1p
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

	Sum
	Product
	Least
	Greatest

	MatMul    // the matrix product of a and b
	Transpose // a, transposed
	Reshape   // the cells of a, in the same order and the same memory, under the result's shape

	Check   // fails with InvalidArguments and the message Text unless a holds; the other arguments fill its %v verbs
	Library // calls the routine Text
	Pick    // result Index of a, a node that has several

	numOps
)

// IsCellwise reports whether each cell of the result depends on the matching cells of the arguments alone.
func (op Op) IsCellwise() bool { return op >= Add && op <= Erf }

// IsMaths reports whether op is a maths function.
func (op Op) IsMaths() bool { return op >= Pow && op <= Erf }

// IsAggregate reports whether op joins cells along an axis.
func (op Op) IsAggregate() bool { return op >= Sum && op <= Greatest }
