package graph

import "iter"

// Primitive is a row of the table of primitives.
type Primitive struct {
	Name   string
	Arity  int // the number of arguments, or Variadic
	Traits Trait
	Cost   int // the work of a kernel on one vector, in additions

	// Opcode spells it in a plan, if its name in capitals does not. A reduction's follows UA and the axis.
	Opcode string
	// InSize is its operator or function in a declared size, if it may stand there.
	InSize string
	// Builtin, for one that SystemDS has no opcode for, makes it a function of the plan language under its name in
	// small letters. It has the parameters, a colon, and the documentation.
	Builtin string
	// Gradient is the derivative of a unary cell-wise op, in the plan language: the gradient of the argument x, given
	// the gradient g of the result y. It uses y only where that causes no cancellation: 1 - y^2 would be 0 long before
	// the slope of tanh is. The other derivatives are in package grad.
	Gradient string
	// Exact lists values of a maths function that need no rounding. With them, work on a sparse matrix stays sparse.
	Exact []Point
}

// Point is an argument of a function, and its value there.
type Point struct{ X, Y float64 }

// Variadic is the arity of a primitive whose number of arguments varies.
const Variadic = -1

// Trait is a set of properties of a primitive.
type Trait uint32

// The traits. Those that are not exported have a method of Op.
const (
	cellwise    Trait = 1 << iota // each cell of the result depends on the matching cells of the arguments alone
	maths                         // a maths function, which Go code never computes
	needsFloats                   // cell-wise work that is not defined on integers
	predicate                     // it gives truth values
	commutes                      // its two arguments, if they are numbers, may change places
	aggregate                     // it reduces cells along an axis
	matMul                        // it is a matrix product of its first two arguments
	rowwise                       // a kernel computes it a whole row at a time
	sparse                        // a kernel computes it from the parts of a sparse matrix
	control                       // it has blocks
	loop                          // it repeats its block

	Contraction  // it sums products, on the register tiles of a matrix product
	OnImages     // its rows are images, whose geometry is its integer arguments
	NHWC         // its rows are the positions of a window over images with their channels last
	OnMatrices   // neither its first argument nor its result has batch axes
	OnBits       // it takes sized integers alone
	Moves        // each cell of the result is a cell of an argument, but for its sign or its fraction
	Rounds       // it gives whole numbers
	ClosedOnInts // it computes integers from integers
	Flat         // its derivative is 0 wherever it has one
	NonNegative  // no cell of the result is below 0
	Folds        // it can be computed at compile time, where its arguments are constants
	VariesByISA  // its last bit depends on the instruction set
	MayFail      // it can fail for a reason other than lack of memory
)

// Ops yields every primitive.
func Ops() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		for op := Invalid + 1; op < numOps; op++ {
			if !yield(op) {
				return
			}
		}
	}
}

// Row returns the op's row of the table, which the caller must not change.
func (op Op) Row() *Primitive { return &primitives[op] }

// String returns the name of the constant.
func (op Op) String() string { return primitives[op].Name }

// Has reports whether op has all of the traits.
func (op Op) Has(traits Trait) bool { return primitives[op].Traits&traits == traits }

// Cost estimates the work of a kernel on one vector, in additions.
func (op Op) Cost() int { return primitives[op].Cost }

// IsCellwise reports whether each cell of the result depends on the matching cells of the arguments alone.
func (op Op) IsCellwise() bool { return op.Has(cellwise) }

// IsMaths reports whether op is a maths function.
func (op Op) IsMaths() bool { return op.Has(maths) }

// NeedsFloats reports whether op is cell-wise work that is not defined on integers.
func (op Op) NeedsFloats() bool { return op.Has(needsFloats) }

// IsPredicate reports whether op gives truth values.
func (op Op) IsPredicate() bool { return op.Has(predicate) }

// IsAggregate reports whether op reduces cells along an axis.
func (op Op) IsAggregate() bool { return op.Has(aggregate) }

// IsMatMul reports whether op is a matrix product, of any cells.
func (op Op) IsMatMul() bool { return op.Has(matMul) }

// IsRowwise reports whether op works on whole rows.
func (op Op) IsRowwise() bool { return op.Has(rowwise) }

// IsConvolution reports whether op is a convolution of images, or a gradient of one.
func (op Op) IsConvolution() bool { return op.Has(OnImages | Contraction) }

// IsSparse reports whether op is a kernel's work on the parts of a sparse matrix.
func (op Op) IsSparse() bool { return op.Has(sparse) }

// IsControl reports whether op has blocks.
func (op Op) IsControl() bool { return op.Has(control) }

// IsLoop reports whether op repeats a block.
func (op Op) IsLoop() bool { return op.Has(loop) }
