package syntax

import (
	"strconv"
	"strings"
)

func (p *parser) expr() Expr { return p.binary(0) }

// binary parses operands joined by operators that bind tighter than the given level.
func (p *parser) binary(level int) Expr {
	x, compared := p.unary(), false
	for p.tok.kind == tokOperator && p.tok.op != Not && operators[p.tok.op].level > level && !p.lineEnded() {
		b, left := &Binary{Op: p.tok.op, X: x}, p.height
		compares := operators[b.Op].level == operators[Less].level
		if compared && compares && p.dialect == Plan {
			fail(p.tok.pos, "comparisons do not chain: write a < x & x < b, or put the first in brackets to compare its 1 or 0")
		}
		if compared = compares; b.Op == Pow {
			b.At = p.advance(tight)
			b.Y = p.nested(operators[Pow].level - 1)
		} else {
			b.At = p.advance(spaced)
			b.Y = p.binary(operators[b.Op].level)
		}
		x = p.setHeight(b, max(left, p.height))
	}
	return x
}

// nested calls binary and counts a level of nesting. It bounds the recursion where no bracket does.
func (p *parser) nested(level int) Expr {
	p.enter()
	x := p.binary(level)
	p.leave()
	return x
}

// setHeight records the height of x, given that of its tallest operand.
func (p *parser) setHeight(x Expr, operand int) Expr {
	if p.height = operand + 1; p.height > MaxHeight {
		fail(x.Position(), "the expression chains more than %d operations; split it into statements", MaxHeight)
	}
	return x
}

// operand parses an expression, and raises maxHeight to its height.
func (p *parser) operand(maxHeight *int) Expr {
	x := p.expr()
	*maxHeight = max(*maxHeight, p.height)
	return x
}

func (p *parser) unary() Expr {
	if p.tok.kind != tokOperator {
		return p.postfix()
	}
	u := &Unary{Op: Not}
	switch p.tok.op {
	case Sub:
		u.Op = Neg
	case Add:
		u.Op = Plus
	case Not:
	default:
		p.failExpecting("an expression")
	}
	u.At = p.advance(tightAfter)
	u.X = p.nested(operators[u.Op].level)
	return p.setHeight(u, p.height)
}

func (p *parser) postfix() Expr {
	x := p.primary()
	for p.tok.kind == tokLBracket && p.indexes(x) {
		x = p.index(x)
	}
	return x
}

// indexes reports whether the current [ indexes x. If not, it starts the statement `[a, b] = f()`.
func (p *parser) indexes(x Expr) bool {
	if p.dialect == Plan {
		return !p.lineEnded()
	}
	if _, isName := x.(*Ident); !isName {
		return false
	}
	if p.brackets > 0 || x.Position() == p.stmtStart {
		return true
	}
	// Only outermost brackets get here, so no token is read more than twice.
	ahead := p.lex
	for depth := 1; depth > 0 && depth <= MaxNesting; {
		switch ahead.next().kind {
		case tokLBracket:
			depth++
		case tokRBracket:
			depth--
		case tokEOF:
			return true
		}
	}
	after := ahead.next()
	return !after.assigns()
}

func (p *parser) index(x Expr) Expr {
	index, maxHeight := &Index{X: x}, p.height
	index.At = p.bracketed(tokLBracket, tightBefore, func() {
		index.Rows = p.subscript(&maxHeight)
		if index.Single = !p.accept(tokComma, spaced); !index.Single {
			index.Cols = p.subscript(&maxHeight)
		}
		for p.dialect == Plan && len(index.Leading)+2 < MaxRank && p.accept(tokComma, spaced) {
			index.Leading, index.Rows, index.Cols = append(index.Leading, index.Rows), index.Cols, p.subscript(&maxHeight)
		}
	})
	return p.setHeight(index, maxHeight)
}

func (p *parser) subscript(maxHeight *int) (r Range) {
	if p.tok.kind == tokComma || p.tok.kind == tokRBracket {
		return r
	}
	if p.tok.kind == tokColon {
		fail(p.tok.pos, "expected an expression before ':'; an empty subscript takes all, as in X[1, ]")
	}
	r.From = p.operand(maxHeight)
	if p.accept(tokColon, tight) {
		r.To = p.operand(maxHeight)
	}
	return r
}

func (p *parser) primary() (x Expr) {
	t := p.tok
	p.height = 1
	switch {
	case t.kind == tokName:
		name := p.ident()
		if p.tok.kind == tokLParen && !p.lineEnded() {
			return p.call(name, t.isQualified())
		}
		return name
	case t.kind == tokNumber:
		return p.number()
	case t.kind == tokString:
		return &StringLit{p.advance(spaced), unquoteString(t.text)}
	case t.kind == tokScriptArg:
		return &ScriptArg{p.advance(spaced), t.text[1:]}
	case t.is("TRUE") || t.is("FALSE"):
		return &BoolLit{p.advance(spaced), t.is("TRUE")}
	case t.kind == tokLParen:
		p.bracketed(tokLParen, spaced, func() { x = p.expr() })
		return x
	case t.kind == tokLBracket:
		list, maxHeight := &ListLit{}, 0
		list.At = p.list(tokLBracket, spaced, func() { list.Elems = append(list.Elems, p.operand(&maxHeight)) })
		return p.setHeight(list, maxHeight)
	}
	p.failExpecting("an expression")
	return nil
}

// number parses a literal. Digits beyond the range of an int64 make a float.
func (p *parser) number() *Number {
	text := strings.TrimRight(p.tok.text, "lL")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		fail(p.tok.pos, "the number is too large for an f64; infinity is Inf")
	}
	n := &Number{At: p.advance(spaced), Value: value}
	if !strings.ContainsAny(text, ".eE") {
		if exact, err := strconv.ParseInt(text, 10, 64); err == nil {
			n.IsInt, n.Int = true, exact
		}
	}
	return n
}

func (p *parser) call(name *Ident, isQualified bool) Expr {
	call, maxHeight := &Call{At: name.At, Name: name.Name}, 0
	if isQualified {
		call.Namespace, call.Name, _ = strings.Cut(name.Name, "::")
	}
	p.list(tokLParen, tightBefore, func() { call.Args = append(call.Args, p.arg(&maxHeight)) })
	if p.dialect == Script {
		p.skipSemicolons() // DML's grammar allows them after any call, even inside an expression
	}
	return p.setHeight(call, maxHeight)
}

func (p *parser) arg(maxHeight *int) Arg {
	arg := Arg{At: At{p.tok.pos}}
	if p.tok.kind == tokName && p.peek().kind == tokAssign {
		arg.Name = p.ident().Name
		p.advance(tight)
	}
	arg.Value = p.operand(maxHeight)
	return arg
}
