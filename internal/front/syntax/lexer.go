package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
)

// bailout is the panic that ends a parse; run turns it into an error.
type bailout struct{ err *status.Error }

func fail(pos source.Pos, format string, args ...any) {
	panic(bailout{pos.Errorf(status.InvalidArguments, format, args...)})
}

// lexer splits a text into tokens. To look ahead, the parser advances a copy of it.
type lexer struct {
	rest    string
	pos     source.Pos // of rest
	dialect Dialect
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func newLexer(name, text string, dialect Dialect) lexer {
	nowhere := source.Pos{File: &source.File{Name: name}, Line: 1, Column: 1}
	if len(text) > MaxSourceBytes {
		fail(nowhere, "the text has %d bytes, past the limit of %d MB", len(text), MaxSourceBytes>>20)
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		fail(nowhere, "the text is UTF-16; save it as UTF-8")
	}
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.Contains(text, "\r") {
		text = lineEndings.Replace(text)
	}
	return lexer{text, source.Pos{File: &source.File{Name: name, Text: text}, Line: 1, Column: 1}, dialect}
}

// take consumes and returns n bytes.
func (l *lexer) take(n int) string {
	text := l.rest[:n]
	for _, r := range text {
		if l.pos.Column++; r == '\n' {
			l.pos.Line, l.pos.Column = l.pos.Line+1, 1
		}
	}
	l.rest = l.rest[n:]
	return text
}

// failAt reports an error that lies offset bytes ahead.
func (l *lexer) failAt(offset int, format string, args ...any) {
	l.take(offset)
	fail(l.pos, format, args...)
}

// at returns the byte that lies offset bytes ahead, or 0 past the end.
func (l *lexer) at(offset int) byte {
	if offset < len(l.rest) {
		return l.rest[offset]
	}
	return 0
}

func (l *lexer) next() (t token) {
	line := l.pos.Line
	t.gap = l.take(l.gapLen())
	t.pos, t.newline = l.pos, l.pos.Line > line
	n := 0
	switch c := l.at(0); {
	case l.rest == "":
	case isLetter(c) || c == '_' && l.dialect == Plan:
		t.kind, n = tokName, l.nameLen()
		if isKeyword(l.rest[:n]) {
			t.kind = tokKeyword
		}
	case c == '`' && l.dialect == Plan:
		t.kind, n = tokName, l.quotedNameLen()
	case isDigit(c) || c == '.' && isDigit(l.at(1)):
		t.kind, n = tokNumber, l.numberLen()
	case c == '"' || c == '\'':
		t.kind, n = tokString, l.stringLen()
	case c == '$' && l.dialect == Script:
		if t.kind, n = tokScriptArg, 1+wordLen(l.rest[1:]); n == 1 {
			l.failAt(1, "expected a name or a number after '$'")
		}
	case l.dialect == Script && t.gap == "" && strings.HasPrefix(l.rest, ".\n"):
		t.kind, n = tokSemicolon, 1 // SystemDS drops a stray full stop, and its own library has one
	default:
		t.kind, t.op, n = l.symbol()
	}
	if t.kind == tokName && n > MaxNameBytes {
		l.failAt(0, "the name is longer than %d bytes", MaxNameBytes)
	}
	t.text = l.take(n)
	return t
}

const spaces = " \t\n\f"

func (l *lexer) gapLen() int {
	for n := 0; ; {
		switch c := l.at(n); {
		case c == ' ' || c == '\t' || c == '\n' || c == '\f':
			n++
		case c == '#' || c == '/' && l.at(n+1) == '*':
			length := commentLen(l.rest[n:])
			if length < 0 {
				l.failAt(n, "expected '*/' to close this comment")
			}
			n += length
		default:
			return n
		}
	}
}

// commentLen measures the comment that s starts with, short of any line break after it.
// It returns -1 if the comment is never closed.
func commentLen(s string) int {
	if s[0] == '#' {
		line, _, _ := strings.Cut(s, "\n")
		return len(line)
	}
	if end := strings.Index(s[2:], "*/"); end >= 0 {
		return end + 4
	}
	return -1
}

func (l *lexer) nameLen() int {
	n := wordLen(l.rest)
	switch qualified := l.operatorNameLen(); {
	case qualified > 0:
		return qualified
	case l.at(n) == '.' && isLetter(l.at(n+1)):
		dotted := l.rest[:n+1+wordLen(l.rest[n+1:])]
		if !isDottedName(dotted) {
			l.failAt(n, "the name '%.40s' cannot hold a dot", dotted)
		}
		return len(dotted)
	case l.dialect == Script && strings.HasPrefix(l.rest[n:], "::") && isLetter(l.at(n+2)):
		return n + 2 + wordLen(l.rest[n+2:])
	}
	return n
}

// operatorNameLen measures a plan's name such as onnx::Gelu or ai.onnx.ml::Scaler, or returns 0.
func (l *lexer) operatorNameLen() int {
	n := wordLen(l.rest)
	for l.at(n) == '.' && isLetter(l.at(n+1)) {
		n += 1 + wordLen(l.rest[n+1:])
	}
	if l.dialect != Plan || !strings.HasPrefix(l.rest[n:], "::") || !isLetter(l.at(n+2)) {
		return 0
	}
	return n + 2 + wordLen(l.rest[n+2:])
}

func (l *lexer) quotedNameLen() int {
	n := 0
	for l.at(n) == '`' { // a doubled backquote joins two quoted parts
		end := strings.IndexByte(l.rest[n+1:], '`')
		if end < 0 {
			l.failAt(0, "expected '`' to close this name")
		}
		n += end + 2
	}
	if n == 2 {
		l.failAt(0, "expected a name between the backquotes")
	}
	return l.requireUTF8(n)
}

func (l *lexer) numberLen() int {
	n := l.skipDigits(0)
	if l.at(n) == '.' {
		n = l.skipDigits(n + 1)
	}
	if c := l.at(n); c == 'e' || c == 'E' {
		if n++; l.at(n) == '+' || l.at(n) == '-' {
			n++
		}
		if !isDigit(l.at(n)) {
			l.failAt(n, "expected the digits of an exponent")
		}
		n = l.skipDigits(n)
	}
	if c := l.at(n); c == 'L' || c == 'l' {
		n++
	}
	if wordLen(l.rest[n:]) > 0 || l.at(n) == '.' {
		l.failAt(n, "expected an operator after the number, found '%c'", l.at(n))
	}
	return n
}

func (l *lexer) skipDigits(n int) int {
	for isDigit(l.at(n)) {
		n++
	}
	return n
}

func (l *lexer) stringLen() int {
	n := 1
	for ; l.at(n) != l.rest[0]; n++ {
		if n >= len(l.rest) {
			l.failAt(0, "expected %c to close this string", l.rest[0])
		}
		if l.rest[n] == '\\' {
			if n++; strings.IndexByte(escapeLetters, l.at(n)) < 0 {
				l.failAt(n-1, `expected one of b t n f r " ' \ after a backslash; write \\ for the backslash itself`)
			}
		}
	}
	return l.requireUTF8(n + 1)
}

const notUTF8 = "the text is not valid UTF-8; save it as UTF-8"

// requireUTF8 checks the next n bytes, and returns n.
func (l *lexer) requireUTF8(n int) int {
	if !utf8.ValidString(l.rest[:n]) {
		l.failAt(0, notUTF8)
	}
	return n
}

func (l *lexer) symbol() (tokenKind, Op, int) {
	for i := range symbols {
		if s := &symbols[i]; s.text[0] == l.rest[0] && strings.HasPrefix(l.rest, s.text) {
			return s.kind, s.op, len(s.text)
		}
	}
	r, size := utf8.DecodeRuneInString(l.rest)
	hint := ""
	switch {
	case r == 0 || r == utf8.RuneError && size == 1:
		l.failAt(0, notUTF8)
	case r == '%':
		hint = ": expected %*%, %/% or %%"
	case r == '@':
		hint = ": a matrix product is %*%"
	case unicode.IsLetter(r) && l.dialect == Plan:
		hint = ": a name that holds it needs backquotes"
	}
	l.failAt(0, "unexpected character %#U%s", r, hint)
	return tokEOF, 0, 0
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// wordLen counts the letters, digits and underscores that s starts with.
func wordLen(s string) int {
	n := 0
	for n < len(s) && (isLetter(s[n]) || isDigit(s[n]) || s[n] == '_') {
		n++
	}
	return n
}
