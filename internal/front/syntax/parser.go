package syntax

import (
	"fmt"

	"github.com/opcc/opcc/internal/ir/source"
)

// parser descends recursively over the tokens. On an error its methods panic with a bailout.
type parser struct {
	dialect   Dialect
	lex       lexer
	tok       token
	tokens    int        // consumed so far
	brackets  int        // open ( and [ around tok; line breaks mean nothing inside them
	nesting   int        // see MaxNesting
	blocks    int        // bodies around tok
	height    int        // of the expression parsed last; see MaxHeight
	stmtStart source.Pos // of the innermost statement
	out       *printer   // receives each token, when formatting
}

// run parses all of a text by one rule.
func run[T any](p *parser, name, text string, rule func() T) (result T, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case bailout:
			err = r.err
		default:
			panic(r)
		}
	}()
	p.lex = newLexer(name, text, p.dialect)
	p.tok = p.lex.next()
	parsed := rule()
	p.expect(tokEOF, spaced)
	return parsed, nil
}

// advance consumes the token, and returns its position. The style says how the formatter lays it out.
func (p *parser) advance(s style) At {
	if p.tokens++; p.tokens > maxTokens {
		fail(p.tok.pos, "the text is past the limit of %d names, numbers and symbols", maxTokens)
	}
	if p.out != nil {
		p.out.print(&p.tok, s, p.blocks, p.tok.pos == p.stmtStart)
	}
	at := At{p.tok.pos}
	p.tok = p.lex.next()
	return at
}

// peek returns the token after the current one.
func (p *parser) peek() token {
	ahead := p.lex
	return ahead.next()
}

func (p *parser) accept(kind tokenKind, s style) bool {
	found := p.tok.kind == kind
	if found {
		p.advance(s)
	}
	return found
}

func (p *parser) expect(kind tokenKind, s style) At {
	if p.tok.kind != kind {
		p.failExpecting(kind.String())
	}
	return p.advance(s)
}

func (p *parser) expectWord(word string) {
	if !p.tok.is(word) {
		p.failExpecting("'" + word + "'")
	}
	p.advance(spaced)
}

func (p *parser) failExpecting(what string) {
	hint := ""
	switch {
	case p.tok.kind == tokLeftArrow:
		hint = "; to compare with a negative number, write '< -'"
	case p.tok.kind == tokAssign && p.brackets > 0:
		hint = "; to compare, write '=='"
	case p.tok.kind == tokQuestion:
		hint = "; to choose, write ifelse(test, x, y)"
	case p.tok.kind == tokName && (p.tok.text == "and" || p.tok.text == "or"):
		hint = "; write '&' or '|'"
	case p.tok.kind == tokOperator && p.tok.op == Mul:
		hint = "; a power is '^'"
	case p.tok.kind == tokOperator && p.tok.op == Div:
		hint = "; a comment starts with '#', and whole division is '%/%'"
	case p.tok.kind == tokColon:
		hint = "; a range belongs in an index or a for, and seq(a, b) makes a column"
	}
	fail(p.tok.pos, "expected %s, found %s%s", what, p.tok.describe(), hint)
}

func (p *parser) ident() *Ident {
	t := p.tok
	if p.dialect == Plan && t.isQualified() && p.peek().kind != tokLParen {
		fail(t.pos, "expected '(' after %s: an operator can only be called", t.describe())
	}
	at := p.expect(tokName, spaced)
	return &Ident{at, t.name()}
}

// lineEnded reports whether a line break before the token ends the statement, if that is complete.
func (p *parser) lineEnded() bool { return p.tok.newline && p.brackets == 0 && p.dialect == Plan }

// enter counts a level of recursion, which leave ends.
func (p *parser) enter() {
	if p.nesting++; p.nesting > MaxNesting {
		fail(p.tok.pos, "nested more than %d levels deep", MaxNesting)
	}
}

func (p *parser) leave() { p.nesting-- }

// bracketed parses an opening ( or [, the contents, and the bracket that closes it.
func (p *parser) bracketed(open tokenKind, s style, contents func()) At {
	p.enter()
	at := p.expect(open, s)
	p.brackets++
	contents()
	p.close(open, at)
	p.brackets--
	p.leave()
	return at
}

// close consumes the bracket that pairs with the one at the given position.
func (p *parser) close(open tokenKind, at At) {
	if closing := open + 1; !p.accept(closing, spaced) {
		p.failExpecting(fmt.Sprintf("%v to close the %v at %d:%d", closing, open, at.Pos.Line, at.Pos.Column))
	}
}

// commaList parses items up to the end token, which it leaves. A comma may follow the last item.
func (p *parser) commaList(end tokenKind, item func()) {
	for p.tok.kind != end {
		item()
		if !p.accept(tokComma, spaced) {
			if p.tok.kind != end && p.tok.kind != tokEOF && !p.tok.newline {
				p.failExpecting("',' or " + end.String())
			}
			return
		}
	}
}

// list parses items between brackets.
func (p *parser) list(open tokenKind, s style, item func()) At {
	return p.bracketed(open, s, func() { p.commaList(open+1, item) })
}
