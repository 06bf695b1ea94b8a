package syntax

// block parses statements between braces.
func (p *parser) block() (body []Stmt) {
	p.enter()
	p.stmtStart = p.tok.pos
	open := p.expect(tokLBrace, spaced)
	p.blocks++
	for p.skipSemicolons(); p.tok.kind != tokRBrace && p.tok.kind != tokEOF; p.endStatement() {
		body = append(body, p.statement())
	}
	p.blocks--
	p.stmtStart = p.tok.pos
	p.close(tokLBrace, open)
	p.leave()
	return body
}

// body parses a block, or one statement without braces.
func (p *parser) body() []Stmt {
	if p.tok.kind == tokLBrace {
		return p.block()
	}
	p.blocks++
	body := p.loneStatement()
	p.blocks--
	return body
}

func (p *parser) loneStatement() []Stmt {
	p.enter()
	s := p.statement()
	p.leave()
	return []Stmt{s}
}

func (p *parser) skipSemicolons() {
	for p.tok.kind == tokSemicolon {
		p.advance(spaced)
	}
}

func (p *parser) atStatementEnd() bool {
	return p.tok.newline || p.tok.kind == tokSemicolon || p.tok.kind == tokRBrace || p.tok.kind == tokEOF
}

func (p *parser) endStatement() {
	if p.dialect == Plan && !p.atStatementEnd() {
		p.failExpecting("an operator, ';' or a new line")
	}
	p.skipSemicolons()
}

func (p *parser) statement() Stmt {
	p.stmtStart = p.tok.pos
	switch {
	case p.tok.is("if"):
		return p.ifStmt()
	case p.tok.is("while"):
		return &While{p.advance(spaced), p.condition(), p.body()}
	case p.tok.is("for") || p.tok.is("parfor"):
		return p.forStmt()
	case p.tok.kind == tokLBracket:
		return p.multiAssign()
	case p.tok.kind == tokOperator && p.tok.newline:
		fail(p.tok.pos, "expected a statement, found %s; to continue a line, end it with the operator", p.tok.describe())
	case p.tok.kind == tokKeyword || p.tok.kind > tokOperator && p.tok.kind != tokLParen || p.tok.kind == tokEOF:
		p.failExpecting("a statement")
	}
	p.rejectDeclaration()
	return p.simpleStmt()
}

// rejectDeclaration explains the words that start a statement in other places or other languages.
func (p *parser) rejectDeclaration() {
	switch p.tok.text {
	case "func", "const":
		if p.dialect == Plan && p.peek().kind == tokName {
			fail(p.tok.pos, "expected a statement or '}': %s belongs at the top level", p.tok.text)
		}
	case "return":
		if next := p.peek(); !next.assigns() && next.kind != tokLBracket && next.kind != tokAccumulate {
			fail(p.tok.pos, "there is no return statement: assign to the function's results")
		}
	}
}

// simpleStmt parses an assignment or a call.
func (p *parser) simpleStmt() Stmt {
	start := p.tok.pos
	x := p.expr()
	if accumulate := p.tok.kind == tokAccumulate; (accumulate || p.tok.assigns()) && !p.lineEnded() {
		requireTarget(x)
		at := p.advance(spaced)
		if p.tok.is("function") && p.peek().kind == tokLParen {
			fail(p.tok.pos, "a function belongs at the top level, under a plain name")
		}
		return &Assign{at, x, accumulate, p.expr()}
	}
	call, isCall := x.(*Call)
	if !isCall {
		if !p.atStatementEnd() {
			p.failExpecting("'='")
		}
		fail(start, "the expression is not used: expected an assignment or a call")
	}
	return &CallStmt{call.At, call}
}

func requireTarget(x Expr) {
	switch x := x.(type) {
	case *Ident, *ScriptArg:
		return
	case *Index:
		if _, ofName := x.X.(*Ident); ofName {
			return
		}
	}
	fail(x.Position(), "expected a name, or an indexed name, to assign to")
}

func (p *parser) multiAssign() Stmt {
	s := &MultiAssign{}
	open := p.list(tokLBracket, spaced, func() {
		target := p.expr()
		requireTarget(target)
		s.Targets = append(s.Targets, target)
	})
	if len(s.Targets) == 0 {
		fail(open.Pos, "expected names to assign to")
	}
	if !p.tok.assigns() {
		p.failExpecting("'='")
	}
	s.At = p.advance(spaced)
	value := p.expr()
	if s.Call, _ = value.(*Call); s.Call == nil {
		fail(value.Position(), "expected a call, as only a call has several results")
	}
	return s
}

func (p *parser) condition() (cond Expr) {
	p.bracketed(tokLParen, spaced, func() { cond = p.expr() })
	return cond
}

func (p *parser) ifStmt() Stmt {
	s := &If{At: p.advance(spaced), Cond: p.condition(), Then: p.body()}
	if !p.elseFollows() {
		return s
	}
	p.skipSemicolons()
	p.stmtStart = p.tok.pos
	p.advance(spaced)
	if p.tok.is("if") {
		s.Else = p.loneStatement()
	} else {
		s.Else = p.body()
	}
	return s
}

// elseFollows looks past any semicolons. It consumes all but the last, which may have to end the statement.
func (p *parser) elseFollows() bool {
	for p.tok.kind == tokSemicolon {
		if next := p.peek(); next.kind != tokSemicolon {
			return next.is("else")
		}
		p.advance(spaced)
	}
	return p.tok.is("else")
}

func (p *parser) forStmt() Stmt {
	s := &For{Parallel: p.tok.is("parfor")}
	s.At = p.advance(spaced)
	p.bracketed(tokLParen, spaced, func() {
		s.Var = p.ident()
		p.expectWord("in")
		p.loopRange(s)
		for p.accept(tokComma, spaced) {
			option := p.arg(new(int))
			if option.Name == "" {
				fail(option.Pos, "expected a named option, such as check=0")
			}
			s.Options = append(s.Options, option)
		}
	})
	s.Body = p.body()
	return s
}

func (p *parser) loopRange(s *For) {
	start := p.tok.pos
	first := p.expr()
	if p.accept(tokColon, tight) {
		s.From, s.To = first, p.expr()
		return
	}
	seq, _ := first.(*Call)
	if seq == nil || seq.Name != "seq" || len(seq.Args) < 2 || len(seq.Args) > 3 {
		fail(start, "expected a range: from:to, seq(from, to) or seq(from, to, incr)")
	}
	bounds := [...]*Expr{&s.From, &s.To, &s.Step}
	for i, arg := range seq.Args {
		if name := [...]string{"from", "to", "incr"}[i]; arg.Name != "" && arg.Name != name {
			fail(arg.Pos, "expected the argument %s here", name)
		}
		*bounds[i] = arg.Value
	}
}
