package codegen

import (
	"cmp"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/tensor"
)

var opposites = map[graph.Op]string{graph.Equal: "!=", graph.NotEqual: "==", graph.Less: ">=", graph.LessEqual: ">"}

var mirrors = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<="}

// isInline reports whether a predicate is written where it is used, because it has no name and only one use.
func (p *printer) isInline(s *host.Assign) bool {
	return s.Node.Op.IsPredicate() && s.Dst.Name == "" && p.uses[s.Node.ID] == 1
}

// condition is [printer.read] for a context that needs no parentheses.
func (p *printer) condition(v *host.Var) *jen.Statement {
	if s := p.vars[v.ID].inline; s != nil {
		return p.expression(s)
	}
	return p.read(v)
}

// logic returns an And or an Or. An operand needs parentheses only if it is the other of the two.
func (p *printer) logic(s *host.Assign) *jen.Statement {
	side := func(v *host.Var) *jen.Statement {
		if inner := p.vars[v.ID].inline; inner != nil && opposites[inner.Node.Op] == "" && inner.Node.Op != s.Node.Op {
			return p.read(v)
		}
		return p.condition(v)
	}
	return side(s.Args[0]).Op(operators[s.Node.Op]).Add(side(s.Args[1]))
}

// comparison applies an operator to the arguments of s, with a constant on the right.
func (p *printer) comparison(s *host.Assign, operator string) *jen.Statement {
	x, y := s.Args[0], s.Args[1]
	if x.Const != nil {
		x, y, operator = y, x, cmp.Or(mirrors[operator], operator)
	}
	return p.read(x).Op(operator).Add(p.read(y))
}

// negation returns the test that a Bool is false.
func (p *printer) negation(v *host.Var) *jen.Statement {
	switch s := p.vars[v.ID].inline; {
	case s == nil:
	case s.Node.Op == graph.And:
		return p.negation(s.Args[0]).Op("||").Add(p.negation(s.Args[1]))
	case s.Args[0].Elem == tensor.Int: // floats have no opposite, because of NaN
		return p.comparison(s, opposites[s.Node.Op])
	}
	return jen.Op("!").Add(p.read(v))
}
