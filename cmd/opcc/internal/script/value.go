package script

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// kind is what a value is.
type kind uint8

const (
	unset kind = iota // a variable that was never assigned
	dead              // a variable that will not be read again
	boolean
	integer
	double
	text
	matrix
	compressed // a matrix
	tall       // a matrix that is not in memory
	dataFrame
	storedFrame // a frame that is not in memory
	list
	pending // a result of the trace that is being recorded
)

// value is a scalar, or one counted reference to an object. Whoever has it must release it or pass it on.
type value struct {
	kind    kind
	literal bool // it is a literal in the expression
	word    uint64
	text    string
	origin  *origin // nil unless the script asks for lineage
	*object
}

// object is a matrix, a frame, a list or a pending value. It changes only while it has one reference.
type object struct {
	refCount int

	rows, cols int
	cells      []float64
	sparse     *tensor.Tensor // in place of the cells
	extended   bool           // cells have been appended to it
	lent       bool           // a tall matrix reads the cells, so they may neither change nor be reused
	base       *object        // the longer matrix, which it retains, whose first cells are its own; or nil

	table *frame.Frame
	bytes int // of that

	lazy *partition.Value                 // of a tall matrix, or one that is lent
	open func(*blockfile.FrameRead) value // reads a stored frame as a tall matrix

	codes      *coded // of a compressed matrix, which has items too
	transposed bool

	items   []value
	names   []string // of the items, or nil
	nesting int      // how deep lists lie inside it

	ref      int   // its number among the results of the trace; for a matrix, where it last was first among the operands
	computed value // once the trace has run
}

func boolValue(b bool) value {
	if b {
		return value{kind: boolean, word: 1}
	}
	return value{kind: boolean}
}

func intValue(n int) value        { return value{kind: integer, word: uint64(n)} }
func doubleValue(x float64) value { return value{kind: double, word: math.Float64bits(x)} }
func textValue(s string) value    { return value{kind: text, text: s} }

// literalValue returns the value of a literal, which may be a negated number. Anything else is unset.
func literalValue(x syntax.Expr) value {
	switch x := x.(type) {
	case *syntax.Number:
		if x.IsInt && x.Int <= math.MaxInt {
			return intValue(int(x.Int))
		}
		return doubleValue(x.Value)
	case *syntax.StringLit:
		return textValue(x.Value)
	case *syntax.BoolLit:
		return boolValue(x.Value)
	case *syntax.Unary:
		if v := literalValue(x.X); x.Op == syntax.Neg && v.isNumber() {
			return integerOp(graph.Neg, v, v)
		}
	}
	return value{}
}

// parseArgument types the text of a $ argument.
func parseArgument(s string) value {
	if strings.EqualFold(s, "true") || strings.EqualFold(s, "false") {
		return boolValue(strings.EqualFold(s, "true"))
	}
	if n, err := strconv.Atoi(s); err == nil {
		return intValue(n)
	}
	if x, ok := parseNumber(s); ok {
		return doubleValue(x)
	}
	return textValue(s)
}

// parseNumber reads a double. Unlike Go, it takes "inf", "nan" and "1_0" for words.
func parseNumber(s string) (float64, bool) {
	x, err := strconv.ParseFloat(s, 64)
	digits := strings.TrimLeft(s, "+-")
	return x, err == nil && (digits == "NaN" || digits == "Infinity" || !strings.ContainsAny(digits, "nN_xX"))
}

func scalarValue(t *tensor.Tensor) value {
	switch t.Type() {
	case tensor.Bool:
		return boolValue(t.Bool())
	case tensor.Int:
		return intValue(t.Int())
	case tensor.String:
		return textValue(t.Text())
	}
	return doubleValue(t.Float64())
}

func (v value) isScalar() bool { return v.kind >= boolean && v.kind <= text }
func (v value) isNumber() bool { return v.kind >= boolean && v.kind <= double }
func (v value) isWhole() bool  { return v.kind == boolean || v.kind == integer }

// float returns a number as a double.
func (v value) float() float64 {
	if v.kind == double {
		return math.Float64frombits(v.word)
	}
	return float64(int(v.word))
}

// int returns a number without its fraction.
func (v value) int() int {
	if v.kind == double {
		return tensor.Scalar(v.float()).Int()
	}
	return int(v.word)
}

// tensor returns a scalar or a matrix, without a copy. That of a tall matrix has only its sizes.
func (v value) tensor() tensor.Tensor {
	switch v.kind {
	case boolean:
		return tensor.Scalar(v.word != 0)
	case integer:
		return tensor.Scalar(v.int())
	case double:
		return tensor.Scalar(v.float())
	case text:
		return tensor.Scalar(v.text)
	}
	if v.sparse != nil {
		return *v.sparse
	}
	return tensor.Of(v.cells, v.rows, v.cols)
}

// String returns a scalar as print writes it.
func (v value) String() string { return v.tensor().Convert(tensor.String).Text() }

// describe says what a value is, for a message.
func (v value) describe() string {
	switch v.kind {
	case matrix, compressed, tall:
		return fmt.Sprintf("a %d x %d matrix", v.rows, v.cols)
	case dataFrame:
		return fmt.Sprintf("a %d x %d frame", v.rows, v.cols)
	case storedFrame:
		return "a frame that is not in memory, which only transformapply, as.matrix, nrow and ncol take"
	case list:
		return fmt.Sprintf("a list of %d", len(v.items))
	}
	return [...]string{boolean: "a boolean", integer: "an integer", double: "a double", text: "a string", pending: "a matrix"}[v.kind]
}

// scalar returns a scalar, or the cell of a 1 x 1 matrix or frame. user names the operation, for an error.
func (in *interpreter) scalar(v *value, user string) value {
	if in.settle(v); v.kind != tall || v.rows == 1 && v.cols == 1 {
		in.force(v)
	}
	switch {
	case v.kind == matrix && len(v.cells) == 1:
		return doubleValue(v.cells[0])
	case v.kind == dataFrame && v.rows == 1 && v.cols == 1:
		return cellValue(v.table.Columns[0])
	case !v.isScalar():
		in.fail("%s needs a scalar, not %s", user, v.describe())
	}
	return *v
}

// number is scalar, but refuses a string.
func (in *interpreter) number(v *value, user string) value {
	s := in.scalar(v, user)
	if s.kind == text {
		in.fail("%s needs a number, not a string", user)
	}
	return s
}
