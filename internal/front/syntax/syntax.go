// Package syntax is the compiler's first stage: it parses the text of a plan or a DML script into a syntax tree.
// It also formats such text.
//
// Parsing takes linear time and stops at the first error, which is a *status.Error with the
// status InvalidArguments and a position.
package syntax

import "math"

// The limits on a source text. They let later passes walk a tree recursively.
const (
	MaxSourceBytes = 16 << 20
	maxTokens      = 1_000_000
	MaxNameBytes   = 1024
	MaxNesting     = 1000   // brackets, blocks and prefix operators inside each other
	MaxHeight      = 50_000 // nodes on a path down an expression, which bounds chains such as a + b + c
)

// Dialect is one of the two languages.
type Dialect uint8

// The dialects.
const (
	Plan   Dialect = iota // a .ir file
	Script                // a .dml file
)

// Predeclared has the names that stand for numbers in both dialects, unless a variable hides them.
var Predeclared = map[string]float64{"pi": math.Pi, "Inf": math.Inf(1), "NaN": math.NaN()}

// Parse parses a whole file.
func Parse(name, text string, dialect Dialect) (*File, error) {
	p := &parser{dialect: dialect}
	return run(p, name, text, p.file)
}

// ParseExpr parses one expression of a plan, which may span lines.
func ParseExpr(name, text string) (Expr, error) {
	p := &parser{brackets: 1}
	return run(p, name, text, p.expr)
}

// ParseParams parses a plan's parameter list without its parentheses, such as "X: f32[n, d], a: f64 = 1".
func ParseParams(name, text string) ([]*Param, error) {
	p := &parser{brackets: 1}
	return run(p, name, text, func() (params []*Param) {
		p.commaList(tokEOF, func() { params = append(params, p.param(true)) })
		return params
	})
}
