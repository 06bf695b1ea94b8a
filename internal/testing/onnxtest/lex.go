package onnxtest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	tokenPattern  = regexp.MustCompile(`//.*|"(?:[^"\\]|\\.)*"|=>|-?\d[\d.]*(?:e[-+]?\d+)?|-?\w[\w.]*|\S`)
	numberPattern = regexp.MustCompile(`^-?(\d|inf$|nan$)`)
	wordPattern   = regexp.MustCompile(`^\w`)
)

// parser reads one text. A mistake there is a mistake in a test, so it panics.
type parser struct {
	text    string
	tokens  [][]int // the start and the end of each that remains
	names   int     // how many values were given a name
	randoms uint64  // how many random tensors were made, which seeds the next
	domains []string
}

func newParser(text string) *parser {
	p := &parser{text: text}
	for _, at := range tokenPattern.FindAllStringIndex(text, -1) {
		if !strings.HasPrefix(text[at[0]:], "//") {
			p.tokens = append(p.tokens, at)
		}
	}
	return p
}

func (p *parser) failf(format string, args ...any) {
	at := len(p.text)
	if len(p.tokens) > 0 {
		at = p.tokens[0][0]
	}
	line := 1 + strings.Count(p.text[:at], "\n")
	panic(fmt.Sprintf("onnxtest: line %d, before %.30q: %s", line, p.text[at:], fmt.Sprintf(format, args...)))
}

// peek returns the token that is k after the next, or "" at the end.
func (p *parser) peek(k int) string {
	if k >= len(p.tokens) {
		return ""
	}
	return p.text[p.tokens[k][0]:p.tokens[k][1]]
}

func (p *parser) next() string {
	token := p.peek(0)
	if token == "" {
		p.failf("the text ends too soon")
	}
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) accept(token string) bool {
	return p.peek(0) == token && (token == "" || p.next() != "")
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.failf("expected %q", token)
	}
}

// list calls item for each item of a list with commas, between two brackets.
func (p *parser) list(brackets string, item func()) {
	p.expect(brackets[:1])
	if p.accept(brackets[1:]) {
		return
	}
	for item(); p.accept(","); {
		item()
	}
	p.expect(brackets[1:])
}

// name reads a word or a quoted string.
func (p *parser) name() string {
	if text, err := strconv.Unquote(p.peek(0)); err == nil {
		p.next()
		return text
	}
	if !wordPattern.MatchString(p.peek(0)) {
		p.failf("expected a name")
	}
	return p.next()
}

func (p *parser) integer() int64 {
	n, err := strconv.ParseInt(p.peek(0), 10, 64)
	if err != nil {
		p.failf("expected an integer")
	}
	p.next()
	return n
}

func (p *parser) float() float64 {
	x, err := strconv.ParseFloat(p.peek(0), 64)
	if err != nil {
		p.failf("expected a number")
	}
	p.next()
	return x
}

func isNumber(token string) bool { return numberPattern.MatchString(token) }

func isFloat(token string) bool { return isNumber(token) && strings.ContainsAny(token, ".en") }

// floatsAhead reports whether the next number, or any in the next list, is written as a float.
func (p *parser) floatsAhead() bool {
	if p.peek(0) != "[" {
		return isFloat(p.peek(0))
	}
	for k := 1; p.peek(k) != "]" && p.peek(k) != ""; k++ {
		if isFloat(p.peek(k)) {
			return true
		}
	}
	return false
}
