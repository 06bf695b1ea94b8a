package syntax

import (
	"slices"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// Node is an expression or a statement.
type Node interface {
	// Position is where errors about the node point: an operation's operator, a call's name, else the node's start.
	Position() source.Pos
}

// At is the source position of the node that embeds it.
type At struct{ Pos source.Pos }

// Position implements Node.
func (a At) Position() source.Pos { return a.Pos }

// File is a parsed plan or script. Each list is in the order of the text.
type File struct {
	Source  *source.File
	Dialect Dialect
	Funcs   []*Func
	Consts  []*Const  // plans only
	Imports []*Import // scripts only
	Body    []Stmt    // scripts only: the statements outside functions
}

// Const is `const Name = Value`. Its position is that of its name.
type Const struct {
	At
	Name  string
	Value Expr
}

// Import is `source("Path") as Namespace`.
type Import struct {
	At
	Path      string
	Namespace string
	Dir       string // the argument of the last setwd before it, if any
}

// Func is a plan's `func` or a script's `function`. Its position is that of its name.
type Func struct {
	At
	Name    string
	Doc     string // the # lines directly above, less each "# ", joined by newlines; plans only
	Params  []*Param
	Results []*Param
	Body    []Stmt
}

// Param is a parameter or a result. Its position is that of its name.
type Param struct {
	At
	Name    string
	Type    Type
	Default Expr // nil if there is none
}

// Type is a declared type.
type Type struct {
	At
	Kind   Kind
	Elem   tensor.Type // Float64 for a script's double, and Invalid for its unknown
	Sparse bool
	// Dims holds the sizes of a plan's tensor as written: one for a column, else one for each axis.
	// Each is any expression, or an *UnknownSize. A script declares none.
	Dims []Expr
}

// MaxRank is the most axes that a tensor has.
const MaxRank = 8

// Kind is the structure of a type.
type Kind uint8

// The kinds. Only scripts declare frames and lists.
const (
	Scalar Kind = iota
	Matrix
	Frame
	List
)

// ElemType returns the element type that a plan calls by a name, or [tensor.Invalid] if there is none.
func ElemType(name string) tensor.Type {
	for elem := tensor.Invalid + 1; elem.Bits() > 0; elem++ {
		if elem.String() == name {
			return elem
		}
	}
	return tensor.Invalid
}

// Stmt is one of *Assign, *MultiAssign, *CallStmt, *If, *While and *For.
type Stmt interface {
	Node
	stmt()
}

type (
	// Assign is `Target = Value`, `Target <- Value` or `Target += Value`. Its position is that of the operator.
	// A script's `x = ifdef($a, 1)` has a *Call as its value, whose first argument is a *ScriptArg.
	Assign struct {
		At
		Target     Expr // an *Ident, an *Index of one, or in a script a *ScriptArg
		Accumulate bool // +=
		Value      Expr
	}

	// MultiAssign is `[a, b] = f(...)`. Its position is that of the operator.
	MultiAssign struct {
		At
		Targets []Expr // each as in Assign
		Call    *Call
	}

	// CallStmt is a call on its own. Any other unused expression does not parse.
	CallStmt struct {
		At
		Call *Call
	}

	// If is a branch. An `else if` is an Else that holds one *If.
	If struct {
		At
		Cond       Expr
		Then, Else []Stmt
	}

	// While is a loop with a condition.
	While struct {
		At
		Cond Expr
		Body []Stmt
	}

	// For is a `for` or a `parfor` over `From:To`, `seq(From, To)` or `seq(From, To, Step)`.
	For struct {
		At
		Parallel bool
		Var      *Ident
		From, To Expr
		Step     Expr  // nil if there is none
		Options  []Arg // such as check=0; all are named
		Body     []Stmt
	}
)

func (*Assign) stmt()      {}
func (*MultiAssign) stmt() {}
func (*CallStmt) stmt()    {}
func (*If) stmt()          {}
func (*While) stmt()       {}
func (*For) stmt()         {}

// Expr is one of *Ident, *Number, *StringLit, *BoolLit, *Unary, *Binary, *Call, *Index, *ListLit,
// *ScriptArg and *UnknownSize. Parentheses leave no node.
type Expr interface {
	Node
	expr()
}

type (
	// Ident is a name, without any backquotes. Inf, NaN and pi are names too.
	Ident struct {
		At
		Name string
	}

	// Number is a literal, which is never negative: -1 is a *Unary.
	Number struct {
		At
		Value float64 // set for integers too
		IsInt bool    // written without a point or an exponent
		Int   int64   // the exact value, if IsInt
	}

	// StringLit is a literal, with its escapes decoded.
	StringLit struct {
		At
		Value string
	}

	// BoolLit is TRUE or FALSE.
	BoolLit struct {
		At
		Value bool
	}

	// Unary is Neg, Plus or Not applied to X.
	Unary struct {
		At
		Op Op
		X  Expr
	}

	// Binary is `X Op Y`.
	Binary struct {
		At
		Op   Op
		X, Y Expr
	}

	// Call is `Name(Args)` or `Namespace::Name(Args)`. In a plan, the namespace is a domain of ONNX's operators.
	Call struct {
		At
		Namespace string
		Name      string
		Args      []Arg
	}

	// Index is `X[Rows, Cols]` or `X[Rows]`. Its position is that of the opening bracket.
	Index struct {
		At
		X          Expr
		Leading    []Range // the subscripts before the last two, which only a plan has
		Rows, Cols Range
		Single     bool // X[Rows], without a comma
	}

	// ListLit is `[a, b, ...]`, as in input_shape=[N, C, H, W].
	ListLit struct {
		At
		Elems []Expr
	}

	// ScriptArg is a script's $1 or $name.
	ScriptArg struct {
		At
		Name string // without the $
	}

	// UnknownSize is the `?` in a type's Dims, and occurs nowhere else.
	UnknownSize struct{ At }
)

func (*Ident) expr()       {}
func (*Number) expr()      {}
func (*StringLit) expr()   {}
func (*BoolLit) expr()     {}
func (*Unary) expr()       {}
func (*Binary) expr()      {}
func (*Call) expr()        {}
func (*Index) expr()       {}
func (*ListLit) expr()     {}
func (*ScriptArg) expr()   {}
func (*UnknownSize) expr() {}

// Arg is an argument of a call. Its position is that of its first token.
type Arg struct {
	At
	Name  string // empty for a positional argument
	Value Expr
}

// Range is one subscript: everything (both nil), `From` (To is nil), or `From:To`.
type Range struct{ From, To Expr }

// Subscripts returns the subscripts of all axes.
func (x *Index) Subscripts() []Range { return append(slices.Clip(x.Leading), x.Rows, x.Cols) }

// Op is an operator.
type Op uint8

// The operators. && and || are other spellings of And and Or.
const (
	Or Op = iota
	And
	Not
	Less
	LessEqual
	Greater
	GreaterEqual
	Equal
	NotEqual
	Add
	Sub
	Mul
	Div
	IntDiv
	Mod
	MatMul
	Neg
	Plus
	Pow
)

// operators gives each operator's spelling and how tightly it binds.
var operators = [...]struct {
	text  string
	level int
}{
	Or: {"|", 1}, And: {"&", 2}, Not: {"!", 3},
	Less: {"<", 4}, LessEqual: {"<=", 4}, Greater: {">", 4}, GreaterEqual: {">=", 4}, Equal: {"==", 4}, NotEqual: {"!=", 4},
	Add: {"+", 5}, Sub: {"-", 5}, Mul: {"*", 6}, Div: {"/", 6}, IntDiv: {"%/%", 7}, Mod: {"%%", 7},
	MatMul: {"%*%", 8}, Neg: {"-", 9}, Plus: {"+", 9}, Pow: {"^", 10},
}

// String returns the operator's spelling.
func (op Op) String() string { return operators[op].text }
