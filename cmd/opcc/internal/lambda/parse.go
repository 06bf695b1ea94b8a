package lambda

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	maxTextBytes = 64 << 10
	maxNesting   = 200
)

var tokenPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?[lLfFdD]?|[\pL_$][\pL\d_$]*|->|::|&&|\|\||[<>=!]=|\S`)

// parser compiles an expression as it reads it.
type parser struct {
	tokens, params []string
	depth          int
}

// parse returns how many parameters a lambda has, and its body.
func parse(text string) (params int, body expression) {
	if len(text) > maxTextBytes {
		fail("the lambda is longer than %d bytes", maxTextBytes)
	}
	p := &parser{tokens: tokenPattern.FindAllString(text, -1)}
	for t := p.next(); t != "->"; t = p.next() {
		if isName(t) && t != "String" {
			p.params = append(p.params, t)
		} else if !slices.Contains([]string{"(", ")", ",", "[", "]", "String"}, t) {
			unsupported(t)
		}
	}
	if body = p.expression(); len(p.tokens) > 0 {
		unsupported(p.next())
	}
	return len(p.params), body
}

func isName(token string) bool {
	return strings.IndexFunc(token, func(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '$' }) == 0
}

func unsupported(token string) {
	switch token {
	case "":
		fail("the lambda ends too soon")
	case "{":
		fail("a block of statements is not supported in a lambda; write an expression")
	}
	fail("%.60s is not supported at this place in a lambda", token)
}

func (p *parser) peek(ahead int) string {
	if ahead >= len(p.tokens) {
		return ""
	}
	return p.tokens[ahead]
}

func (p *parser) next() (token string) {
	token, p.tokens = p.peek(0), p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *parser) accept(token string) bool {
	if p.peek(0) != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(tokens ...string) {
	for _, token := range tokens {
		if !p.accept(token) {
			unsupported(p.peek(0))
		}
	}
}

func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > maxNesting {
		fail("the lambda nests more than %d deep", maxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) expression() expression {
	defer p.nest()()
	test := p.binary(0)
	if !p.accept("?") {
		return test
	}
	yes := p.expression()
	p.expect(":")
	no := p.expression()
	return func(args []value) value {
		if as[bool](test(args)) {
			return yes(args)
		}
		return no(args)
	}
}

// levels lists the binary operators, the loosest first.
var levels = [][]string{{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"}}

func (p *parser) binary(level int) expression {
	if level == len(levels) {
		return p.unary()
	}
	x := p.binary(level + 1)
	for slices.Contains(levels[level], p.peek(0)) {
		left, op, right := x, p.next(), p.binary(level+1)
		x = func(args []value) value {
			if op != "&&" && op != "||" {
				return operate(op, left(args), right(args))
			} else if first := as[bool](left(args)); first == (op == "||") {
				return first
			}
			return as[bool](right(args))
		}
	}
	return x
}

func (p *parser) unary() expression {
	defer p.nest()()
	apply := prefixes[p.peek(0)]
	if cast := casts[p.peek(1)]; cast != nil && p.peek(0) == "(" && p.peek(2) == ")" {
		apply, p.tokens = cast, p.tokens[2:]
	}
	if apply == nil {
		return p.postfix(p.operand())
	}
	p.next()
	x := p.unary()
	return func(args []value) value { return apply(x(args)) }
}

func (p *parser) list(end string) (items []expression) {
	for !p.accept(end) {
		if len(items) > 0 {
			p.expect(",")
		}
		items = append(items, p.expression())
	}
	return items
}

func call(f func([]value) value, operands ...expression) expression {
	return func(args []value) value {
		values := make([]value, len(operands))
		for i, x := range operands {
			values[i] = x(args)
		}
		return f(values)
	}
}

// callOf reads the arguments of a function, which come after any receiver.
func (p *parser) callOf(name string, table map[string]function, receiver ...expression) expression {
	f, known := table[name]
	if !known {
		fail("the method %s is not supported in a lambda", name)
	}
	p.expect("(")
	operands := p.list(")")
	if len(operands) < f.least || len(operands) > f.most {
		fail("%s does not take %d arguments", name, len(operands))
	}
	return call(f.apply, append(receiver, operands...)...)
}

func (p *parser) postfix(x expression) expression {
	for {
		switch {
		case p.accept("["):
			x = call(func(v []value) value { items := as[[]value](v[0]); return items[index(v[1], len(items)-1)] }, x, p.expression())
			p.expect("]")
		case p.peek(0) == "." && p.peek(1) == "length" && p.peek(2) != "(":
			x, p.tokens = call(func(v []value) value { return int64(len(as[[]value](v[0]))) }, x), p.tokens[2:]
		case p.accept("."):
			x = p.callOf(p.next(), methods, x)
		default:
			return x
		}
	}
}

func (p *parser) operand() expression {
	token := p.next()
	switch i := slices.Index(p.params, token); {
	case i >= 0:
		return func(args []value) value { return args[i] }
	case token == "(":
		x := p.expression()
		p.expect(")")
		return x
	case token == "new" && p.peek(1) == "[":
		p.next()
		p.expect("[", "]", "{")
		return call(func(items []value) value { return items }, p.list("}")...)
	case token == "new":
		unsupported("new " + p.next())
	case isName(token) && p.accept("."):
		if token += "." + p.next(); p.peek(0) == "(" {
			return p.callOf(token, statics)
		}
	}
	v := literal(token)
	return func([]value) value { return v }
}

func literal(token string) value {
	if v, known := constants[token]; known {
		return v
	}
	if len(token) > 1 && (token[0] == '"' || token[0] == '\'') {
		units := unescape(token[1 : len(token)-1])
		if token[0] == '"' {
			return string(utf16.Decode(units))
		} else if len(units) == 1 {
			return char(units[0])
		}
	}
	if n, err := strconv.ParseInt(strings.TrimRight(token, "lL"), 0, 64); err == nil {
		return n
	}
	x, err := strconv.ParseFloat(strings.TrimRight(token, "fFdD"), 64)
	if err != nil || isName(token) {
		unsupported(token)
	}
	return x
}

func unescape(s string) (units []uint16) {
	for s != "" {
		quote := byte(0) // either may be escaped
		if strings.HasPrefix(s, `\'`) || strings.HasPrefix(s, `\"`) {
			quote = s[1]
		}
		r, _, rest, err := strconv.UnquoteChar(s, quote)
		if err != nil {
			fail(`the escape %.2s is not valid in Java; a regular expression needs \\ for its backslash`, s)
		}
		units, s = utf16.AppendRune(units, r), rest
	}
	return units
}
