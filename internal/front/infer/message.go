package infer

import (
	"fmt"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
)

// Message describes a shape error that may be reported at compile time or at run time. It is formatted on demand.
type Message struct {
	format string // with a %s for each part
	parts  []any  // strings, integers as sizes, and values and shapes, of which it shows the types
}

// Shape is a declared tensor type.
type Shape graph.Type

// Messagef returns a message with a %s for each part.
func Messagef(format string, parts ...any) Message { return Message{format, parts} }

// render formats the message, with the given functions for sizes and for plain text.
func (m Message) render(size func(graph.Size) string, plain func(string) string) string {
	words := make([]any, len(m.parts))
	for i, part := range m.parts {
		if v, ok := part.(Value); ok && v.Matrix {
			part = Shape(v.Node.Type.WithElem(v.Elem()))
		}
		switch part := part.(type) {
		case Shape:
			words[i] = graph.Type(part).Format(size)
		case graph.Size:
			words[i] = size(part)
		case Value:
			words[i] = part.Elem()
		case string:
			words[i] = plain(part)
		}
	}
	return fmt.Sprintf(m.format, words...)
}

// String spells the sizes by their names.
func (m Message) String() string { return m.render(sizeText, func(s string) string { return s }) }

// sizeText spells a size by the names of the parameters, or as ? where it cannot.
func sizeText(s graph.Size) string { return spellSize(s, SearchDepth, false) }

// SpellSize writes a size as a declaration would, up to a depth of operations.
func SpellSize(s graph.Size, depth int) string { return spellSize(s, depth, false) }

func spellSize(s graph.Size, depth int, inner bool) string {
	n := s.Node
	switch {
	case s.Known():
		return s.String()
	case n.Op.Row().InSize == "" || depth == 0:
		if n.Name == "" {
			return "?"
		}
		return syntax.QuoteName(n.Name)
	}
	isCall := n.Op == graph.Min || n.Op == graph.Max
	operand := func(i int) string {
		size := graph.SizeOf(n.Args[i])
		if size.N < 0 {
			return "(0 - " + size.String()[1:] + ")" // a declared size has no unary minus
		}
		return spellSize(size, depth-1, !isCall)
	}
	x, y := operand(0), operand(1)
	switch op := n.Op.Row().InSize; {
	case isCall:
		return op + "(" + x + ", " + y + ")"
	case inner:
		return "(" + x + " " + op + " " + y + ")"
	default:
		return x + " " + op + " " + y
	}
}
