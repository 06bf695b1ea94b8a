package syntax

import (
	"fmt"
	"strings"

	"github.com/opcc/opcc/internal/ir/source"
)

type tokenKind uint8

const (
	tokEOF tokenKind = iota
	tokName
	tokKeyword
	tokNumber
	tokString
	tokScriptArg
	tokOperator
	tokAssign     // =
	tokLeftArrow  // <-
	tokAccumulate // +=
	tokRightArrow // ->
	tokComma
	tokColon
	tokSemicolon
	tokQuestion
	tokLParen // each opening bracket is followed by the one that closes it
	tokRParen
	tokLBracket
	tokRBracket
	tokLBrace
	tokRBrace
)

// symbols holds the punctuation and the operators, each before any that is a prefix of it.
var symbols = [...]struct {
	text string
	kind tokenKind
	op   Op
}{
	{"(", tokLParen, 0}, {")", tokRParen, 0}, {",", tokComma, 0}, {"[", tokLBracket, 0}, {"]", tokRBracket, 0},
	{"==", tokOperator, Equal}, {"=", tokAssign, 0}, {":", tokColon, 0},
	{"+=", tokAccumulate, 0}, {"+", tokOperator, Add}, {"->", tokRightArrow, 0}, {"-", tokOperator, Sub},
	{"*", tokOperator, Mul}, {"/", tokOperator, Div}, {"^", tokOperator, Pow},
	{"{", tokLBrace, 0}, {"}", tokRBrace, 0}, {";", tokSemicolon, 0}, {"?", tokQuestion, 0},
	{"%*%", tokOperator, MatMul}, {"%/%", tokOperator, IntDiv}, {"%%", tokOperator, Mod},
	{"<-", tokLeftArrow, 0}, {"<=", tokOperator, LessEqual}, {"<", tokOperator, Less},
	{">=", tokOperator, GreaterEqual}, {">", tokOperator, Greater}, {"!=", tokOperator, NotEqual}, {"!", tokOperator, Not},
	{"&&", tokOperator, And}, {"&", tokOperator, And}, {"||", tokOperator, Or}, {"|", tokOperator, Or},
}

// String names the kind in "expected ...".
func (k tokenKind) String() string {
	switch k {
	case tokEOF:
		return "the end of the text"
	case tokName:
		return "a name"
	case tokString:
		return "a string"
	}
	for _, s := range symbols {
		if s.kind == k {
			return "'" + s.text + "'"
		}
	}
	return "a token"
}

type token struct {
	kind    tokenKind
	op      Op   // of a tokOperator, as a binary operator if it can be one
	newline bool // the gap holds a line break
	pos     source.Pos
	gap     string // the spaces and comments before the token
	text    string // as written
}

// is reports whether the token is the given word, without backquotes.
func (t *token) is(word string) bool { return t.text == word }

func (t *token) assigns() bool { return t.kind == tokAssign || t.kind == tokLeftArrow }

// isQualified reports whether the token is a name with a namespace.
func (t *token) isQualified() bool {
	return t.kind == tokName && t.text[0] != '`' && strings.Contains(t.text, "::")
}

// name returns the name that a tokName stands for.
func (t *token) name() string {
	if t.text[0] != '`' {
		return t.text
	}
	return strings.ReplaceAll(t.text[1:len(t.text)-1], "``", "`")
}

// describe names the token in "found ...".
func (t *token) describe() string {
	if t.kind == tokEOF || t.kind == tokString {
		return t.kind.String()
	}
	return fmt.Sprintf("'%.40s'", t.text)
}

func isKeyword(word string) bool {
	switch word {
	case "if", "else", "while", "for", "parfor", "TRUE", "FALSE":
		return true
	}
	return false
}

// isDottedName reports whether word is one of the few names with a dot.
func isDottedName(word string) bool {
	switch word {
	case "as.scalar", "as.matrix", "as.frame", "as.list", "as.double", "as.integer", "as.logical", "as.boolean",
		"index.return", "empty.return", "lower.tail", "lower.tri", "upper.tri", "is.na", "is.nan", "is.infinite":
		return true
	}
	return false
}

// QuoteName spells a name as a plan must: in backquotes, with any backquote doubled, unless it needs none.
func QuoteName(name string) string {
	if name != "" && (isDottedName(name) || !isDigit(name[0]) && wordLen(name) == len(name) && !isKeyword(name)) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// The letters that may follow a backslash in a string, and the characters that they stand for.
const (
	escapeLetters = `btnfr"\'`
	escapeValues  = "\b\t\n\f\r\"\\'"
)

// QuoteString returns a string literal with the value s.
func QuoteString(s string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(s) {
		if i := strings.IndexByte(escapeValues, c); i >= 0 && c != '\'' {
			quoted = append(quoted, '\\')
			c = escapeLetters[i]
		}
		quoted = append(quoted, c)
	}
	return string(append(quoted, '"'))
}

// unquoteString returns the value of a literal that the lexer has accepted.
func unquoteString(literal string) string {
	value := make([]byte, 0, len(literal))
	for i := 1; i < len(literal)-1; i++ {
		c := literal[i]
		if c == '\\' {
			i++
			c = escapeValues[strings.IndexByte(escapeLetters, literal[i])]
		}
		value = append(value, c)
	}
	return string(value)
}
