package graph

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/opcc/opcc/tensor"
)

// String returns "v" and the ID.
func (n *Node) String() string { return "v" + strconv.Itoa(n.ID) }

// String returns the number, or else the node.
func (s Size) String() string {
	if s.Known() {
		return strconv.Itoa(s.N)
	}
	return s.Node.String()
}

// String returns the type as a plan would write it.
func (t Type) String() string {
	if t.IsScalar() {
		return t.Elem.String()
	}
	return t.Format(Size.String)
}

// Format writes the type of a tensor, whose sizes the function spells.
func (t Type) Format(spell func(Size) string) string {
	var sizes []string
	for _, s := range t.Sizes() {
		sizes = append(sizes, spell(s))
	}
	return t.Elem.String() + "[" + strings.Join(sizes, ", ") + "]"
}

// String returns the name of the constant.
func (a Axis) String() string { return [...]string{"AllCells", "EachRow", "EachColumn"}[a] }

// String lists the function, a node a line, without positions and names.
func (f *Func) String() string {
	var w strings.Builder
	w.WriteString("func " + f.Name)
	dumpBlock(&w, f.Body, "")
	return w.String() + "\n"
}

func dumpBlock(w *strings.Builder, b *Block, indent string) {
	params := make([]string, len(b.Params))
	for i, p := range b.Params {
		params[i] = fmt.Sprintf("%v: %v", p, p.Type)
	}
	fmt.Fprintf(w, "(%s) {\n", strings.Join(params, ", "))
	for _, n := range b.Nodes {
		fmt.Fprintf(w, "%s  %v", indent, n)
		if n.Type != (Type{}) {
			fmt.Fprintf(w, ": %v", n.Type)
		}
		fmt.Fprintf(w, " = %v%s%s", n.Op, listed(n.Args), n.detail())
		for _, inner := range n.Blocks {
			w.WriteString(" ")
			dumpBlock(w, inner, indent+"  ")
		}
		w.WriteString("\n")
	}
	fmt.Fprintf(w, "%s  yield%s\n%s}", indent, listed(b.Results), indent)
}

func listed(nodes []*Node) string {
	var w strings.Builder
	for _, n := range nodes {
		w.WriteString(" " + n.String())
	}
	return w.String()
}

func (n *Node) detail() string {
	switch {
	case n.Op == Const && n.Type.Elem == tensor.String:
		return " " + strconv.Quote(n.Value.Text())
	case n.IsScalarConst():
		return " " + n.Value.Text()
	case n.Op.IsAggregate():
		return " " + n.Axis.String()
	case n.Op == Permute:
		return fmt.Sprint(" ", n.Axes.Of(n.Type.Rank()))
	case n.Op == Extract:
		return " " + strconv.Itoa(n.Index)
	case n.Op == Check || n.Op == Library || n.Op == SparseCall:
		return " " + strconv.Quote(n.Text)
	}
	return ""
}
