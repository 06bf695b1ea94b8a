package syntax

import (
	"strings"

	"github.com/opcc/opcc/tensor"
)

// file parses declarations, and in a script statements.
func (p *parser) file() *File {
	f := &File{Source: p.tok.pos.File, Dialect: p.dialect}
	first, dir := p.tok.pos, ""
	for p.skipSemicolons(); p.tok.kind != tokEOF; p.endStatement() {
		p.stmtStart = p.tok.pos
		if p.dialect == Script {
			p.scriptItem(f, &dir)
			continue
		}
		switch {
		case p.tok.is("const"):
			p.advance(spaced)
			name := p.ident()
			p.expect(tokAssign, spaced)
			f.Consts = append(f.Consts, &Const{name.At, name.Name, p.expr()})
		case p.tok.is("func"):
			f.Funcs = append(f.Funcs, p.planFunc(docComment(p.tok.gap, p.tok.pos == first)))
		default:
			p.failExpecting("'func' or 'const'")
		}
	}
	return f
}

func (p *parser) planFunc(doc string) *Func {
	if p.advance(spaced); p.tok.isQualified() {
		p.failExpecting("a name without '::'")
	}
	name := p.ident()
	f := &Func{At: name.At, Name: name.Name, Doc: doc, Params: p.params(tightBefore, true)}
	if p.accept(tokRightArrow, spaced) {
		if p.tok.kind != tokLParen {
			p.failExpecting("named results in parentheses, such as (y: f32[n])")
		}
		f.Results = p.params(spaced, false)
	} else if p.tok.kind != tokLBrace {
		p.failExpecting("'->' or '{'")
	}
	f.Body = p.block()
	return f
}

// scriptItem adds one top-level item to f. dir is the directory that setwd gave last.
func (p *parser) scriptItem(f *File, dir *string) {
	ahead := p.lex
	second := ahead.next()
	third := ahead.next()
	switch {
	case p.tok.is("setwd") && second.kind == tokLParen:
		p.advance(spaced)
		*dir = p.path()
	case p.tok.is("source") && second.kind == tokLParen:
		imported := &Import{At: p.advance(spaced), Path: p.path(), Dir: *dir}
		p.expectWord("as")
		imported.Namespace = p.ident().Name
		f.Imports = append(f.Imports, imported)
	case second.assigns() && third.is("function"):
		f.Funcs = append(f.Funcs, p.scriptFunc())
	case second.assigns() && third.is("externalFunction"):
		fail(third.pos, "expected 'function': an externalFunction is Java code, which opcc cannot call")
	default:
		f.Body = append(f.Body, p.statement())
	}
}

// path parses a string literal in parentheses.
func (p *parser) path() string {
	var literal string
	p.bracketed(tokLParen, tightBefore, func() {
		literal = p.tok.text
		p.expect(tokString, spaced)
	})
	return unquoteString(literal)
}

func (p *parser) scriptFunc() *Func {
	name := p.ident()
	p.advance(spaced)
	p.expectWord("function")
	f := &Func{At: name.At, Name: name.Name, Params: p.params(tightBefore, true)}
	if p.tok.is("return") {
		p.advance(spaced)
		f.Results = p.params(spaced, false)
	}
	f.Body = p.block()
	return f
}

// params parses a function's inputs or its results, in parentheses.
func (p *parser) params(s style, inputs bool) (params []*Param) {
	p.list(tokLParen, s, func() { params = append(params, p.param(inputs)) })
	return params
}

func (p *parser) param(input bool) *Param {
	param := &Param{}
	if p.dialect == Script {
		param.Type = p.scriptType()
	}
	name := p.ident()
	param.At, param.Name = name.At, name.Name
	if p.dialect == Plan {
		if !p.accept(tokColon, tightBefore) {
			p.failExpecting("':' and a type")
		}
		param.Type = p.planType()
	}
	if input && p.accept(tokAssign, spaced) {
		param.Default = p.expr()
	}
	return param
}

func (p *parser) planType() Type {
	t := Type{At: At{p.tok.pos}, Sparse: p.tok.is("sparse")}
	if t.Sparse {
		p.advance(spaced)
	}
	if t.Elem = ElemType(p.tok.text); t.Elem == tensor.Invalid {
		p.failExpecting("a type, such as f32, i8, int or string")
	}
	p.advance(spaced)
	if p.tok.kind == tokLBracket {
		t.Kind = Matrix
		open := p.list(tokLBracket, tightBefore, func() { t.Dims = append(t.Dims, p.size()) })
		if len(t.Dims) == 0 || len(t.Dims) > MaxRank {
			fail(open.Pos, "expected from 1 to %d sizes, found %d", MaxRank, len(t.Dims))
		}
	}
	if t.Sparse && (t.Kind != Matrix || len(t.Dims) > 2 || t.Elem != tensor.Float32 && t.Elem != tensor.Float64) {
		fail(t.Pos, "expected a matrix of f32 or f64 after 'sparse'")
	}
	return t
}

func (p *parser) size() Expr {
	if p.tok.kind == tokQuestion {
		return &UnknownSize{p.advance(spaced)}
	}
	return p.expr()
}

func (p *parser) scriptType() Type {
	t := Type{At: At{p.tok.pos}}
	switch strings.ToLower(p.tok.text) {
	case "matrix":
		t.Kind = Matrix
	case "frame":
		t.Kind = Frame
	case "list":
		t.Kind = List
	case "scalar":
	default:
		t.Elem = p.scriptElem()
		return t
	}
	p.advance(spaced)
	p.bracketed(tokLBracket, tightBefore, func() { t.Elem = p.scriptElem() })
	return t
}

func (p *parser) scriptElem() (elem tensor.Type) {
	switch strings.ToLower(p.tok.text) {
	case "double":
		elem = tensor.Float64
	case "int", "integer":
		elem = tensor.Int
	case "boolean":
		elem = tensor.Bool
	case "string":
		elem = tensor.String
	case "unknown":
		elem = tensor.Invalid
	default:
		p.failExpecting("a type, such as Double or Matrix[Double]")
	}
	p.advance(spaced)
	return elem
}
