package reference

import (
	"math"
	"slices"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/tensor"
)

// maxDepth limits calls, and constants that are defined by each other.
const maxDepth = 1000

// frame holds the variables of one call.
type frame struct {
	plan  *Plan
	vars  map[string]value
	depth int
}

func newFrame(p *Plan, depth int) *frame { return &frame{p, map[string]value{}, depth} }

func (f *frame) inner(pos source.Pos) *frame {
	if f.depth == maxDepth {
		fail(pos, "recursion deeper than %d", maxDepth)
	}
	return newFrame(f.plan, f.depth+1)
}

func (f *frame) run(body []syntax.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *syntax.Assign:
			x := f.eval(s.Value)
			if s.Accumulate {
				x = f.operate("PLUS", s.Pos, f.eval(s.Target), x)
			}
			f.assign(s.Target, x)
		case *syntax.MultiAssign:
			results := f.call(s.Call)
			if len(results) < len(s.Targets) {
				fail(s.Pos, "%s has %d results, not %d", s.Call.Name, len(results), len(s.Targets))
			}
			for i, target := range s.Targets {
				f.assign(target, results[i])
			}
		case *syntax.CallStmt:
			f.call(s.Call)
		case *syntax.If:
			if f.evalCondition(s.Cond) {
				f.run(s.Then)
			} else {
				f.run(s.Else)
			}
			f.mergePaths()
		case *syntax.While:
			for f.mergePaths(); f.evalCondition(s.Cond); f.mergePaths() {
				f.run(s.Body)
			}
		case *syntax.For:
			f.loop(s)
		}
	}
}

func (f *frame) loop(s *syntax.For) {
	bounds := []value{f.eval(s.From), f.eval(s.To)}
	if s.Step != nil {
		bounds = append(bounds, f.eval(s.Step))
	}
	f.mergePaths()
	for _, c := range f.operate("SEQUENCE", s.Pos, bounds...).cells {
		f.vars[s.Var.Name] = scalar(c).as(commonElem(bounds))
		f.run(s.Body)
		f.mergePaths()
	}
}

// mergePaths marks a join in control flow. A sparse matrix may be dense there, because of a path that was not taken.
func (f *frame) mergePaths() {
	for name, x := range f.vars {
		if slices.ContainsFunc(x.cells, func(c cell) bool { return c.zero == absent }) {
			f.vars[name] = x.each(stored)
		}
	}
}

func (f *frame) assign(target syntax.Expr, x value) {
	if index, ok := target.(*syntax.Index); ok {
		x, target = f.overwritten(index, x), index.X
	}
	f.vars[target.(*syntax.Ident).Name] = x
}

func (f *frame) evalCondition(cond syntax.Expr) bool {
	return decide(truth(only(f.eval(cond), cond.Position())), cond.Position()) != 0
}

// only returns the cell of a scalar or a 1 x 1 matrix.
func only(x value, pos source.Pos) cell {
	if len(x.cells) != 1 || x.elem == tensor.String {
		fail(pos, "want one number, got %v %s", x.elem, x.shape())
	}
	return x.cells[0]
}

// decide returns a number that steers the evaluation, and so must be exact.
func decide(x cell, pos source.Pos) float64 {
	if x.err > 0 {
		fail(pos, "%v ± %.3g is %w", x.v, x.err, ErrUndecided)
	}
	return x.v
}

func decideInt(x cell, pos source.Pos) int { return int(saturate(decide(truncate(x), pos), 32)) }

var opcodeOfOperator = map[syntax.Op]string{
	syntax.Or: "OR", syntax.And: "AND", syntax.Equal: "EQUAL", syntax.NotEqual: "NOTEQUAL",
	syntax.Less: "LESS", syntax.LessEqual: "LESSEQUAL", syntax.Greater: "GREATER", syntax.GreaterEqual: "GREATEREQUAL",
	syntax.Add: "PLUS", syntax.Sub: "MINUS", syntax.Mul: "MULT", syntax.Div: "DIV",
	syntax.IntDiv: "INTDIV", syntax.Mod: "MODULUS", syntax.MatMul: "MMULT", syntax.Pow: "POW",
}

func (f *frame) eval(e syntax.Expr) value {
	switch e := e.(type) {
	case *syntax.Ident:
		return f.lookup(e)
	case *syntax.Number:
		if e.IsInt {
			return scalar(exact(e.Value)).as(tensor.Int)
		}
		return scalar(exact(e.Value))
	case *syntax.BoolLit:
		return scalar(boolean(e.Value)).as(tensor.Bool)
	case *syntax.StringLit:
		return text(e.Value)
	case *syntax.Unary:
		if e.Op == syntax.Not {
			return f.operate("NOT", e.Pos, f.eval(e.X))
		}
		if e.Op == syntax.Neg {
			return f.operate("negate", e.Pos, f.eval(e.X))
		}
		return f.eval(e.X)
	case *syntax.Binary:
		return f.operate(opcodeOfOperator[e.Op], e.Pos, f.eval(e.X), f.eval(e.Y))
	case *syntax.Index:
		return f.index(e)
	case *syntax.ListLit:
		return column(mapped(e.Elems, func(x syntax.Expr) cell { return only(f.eval(x), e.Pos) })).as(tensor.Int)
	case *syntax.Call:
		if results := f.call(e); len(results) > 0 {
			return results[0]
		}
	}
	fail(e.Position(), "the expression has no value")
	return value{}
}

func mapped[From, To any](from []From, f func(From) To) []To {
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = f(x)
	}
	return to
}

var predeclared = map[string]float64{"Inf": math.Inf(1), "NaN": math.NaN(), "pi": math.Pi}

func (f *frame) lookup(id *syntax.Ident) value {
	if x, ok := f.vars[id.Name]; ok {
		return x
	}
	p := f.plan
	if i := slices.IndexFunc(p.file.Consts, func(c *syntax.Const) bool { return c.Name == id.Name }); i >= 0 {
		if _, ok := p.consts[id.Name]; !ok {
			p.consts[id.Name] = f.inner(id.Pos).eval(p.file.Consts[i].Value)
		}
		return p.consts[id.Name]
	}
	v, ok := predeclared[id.Name]
	if !ok {
		fail(id.Pos, "%s is not defined", id.Name)
	}
	return scalar(exact(v))
}
