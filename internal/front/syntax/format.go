package syntax

import "strings"

// Format returns the text with regular spacing, an indent of two spaces, LF line endings and no runs of
// blank lines. It keeps every token and comment, and which of them start a line, so the meaning stays.
func Format(name, text string, dialect Dialect) (string, error) {
	p := &parser{dialect: dialect, out: &printer{}}
	if _, err := run(p, name, text, p.file); err != nil {
		return "", err
	}
	return p.out.text.String(), nil
}

// style says on which sides a token has no space, where its kind alone does not tell.
type style uint8

const (
	spaced      style = 0
	tightBefore style = 1
	tightAfter  style = 2
	tight             = tightBefore | tightAfter
)

// maxIndent keeps the output in proportion to the input, however deep the nesting.
const maxIndent = 40

// printer lays out tokens as the parser consumes them.
type printer struct {
	text       strings.Builder
	last       tokenKind
	glued      bool  // no space follows the last token
	stmtIndent int   // of the statement being printed
	lineIndent int   // of the line being printed
	opened     []int // for each open ( or [, the indent of its line
}

// print adds a token and the comments before it. A token that starts a statement, or is a brace or an
// else, is indented by the number of blocks around it; any other continues a statement.
func (w *printer) print(t *token, s style, blocks int, startsStmt bool) {
	closes := t.kind == tokRParen || t.kind == tokRBracket
	if startsStmt || t.kind == tokEOF {
		w.stmtIndent = blocks
	}
	inner := w.stmtIndent // the indent of the comments
	switch {
	case len(w.opened) > 0:
		inner = w.opened[len(w.opened)-1] + 1
	case t.kind == tokRBrace || !startsStmt && t.kind != tokEOF:
		inner++
	}
	comments, breaks := splitGap(t.gap)
	for _, c := range comments {
		w.put(c.text, c.breaks, inner, true)
		w.last, w.glued = tokName, false
	}

	if t.kind == tokEOF {
		w.put("", 1, 0, false)
		return
	}
	if closes || t.kind == tokRBrace {
		inner, breaks = inner-1, min(breaks, 1)
	}
	w.put(t.text, breaks, inner, s&tightBefore == 0 && w.spaceBefore(t.kind))

	opens := t.kind == tokLParen || t.kind == tokLBracket
	if opens {
		w.opened = append(w.opened, w.lineIndent)
	} else if closes {
		w.opened = w.opened[:len(w.opened)-1]
	}
	w.last, w.glued = t.kind, opens || s&tightAfter != 0
}

func (w *printer) spaceBefore(kind tokenKind) bool {
	switch kind {
	case tokComma, tokSemicolon, tokRParen:
		return false
	case tokRBracket:
		return w.last == tokComma // X[i, ]
	case tokRBrace:
		return w.last != tokLBrace
	}
	return !w.glued
}

// put adds text on a new line if line breaks precede it, else on the same line.
func (w *printer) put(text string, breaks, indent int, space bool) {
	switch {
	case w.text.Len() == 0:
	case breaks > 0:
		if breaks > 1 && w.last != tokLBrace {
			w.text.WriteByte('\n')
		}
		w.text.WriteString("\n" + strings.Repeat("  ", min(indent, maxIndent)))
		w.lineIndent = indent
	case space:
		w.text.WriteByte(' ')
	}
	w.text.WriteString(text)
}
