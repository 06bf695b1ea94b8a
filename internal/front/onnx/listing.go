package onnx

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/ir/source"
)

// lister writes the text that stands for a model's source, so that whatever shows a plan's lines shows its nodes.
type lister struct {
	*Model
	text strings.Builder
}

func (m *Model) list(name string) {
	m.File, m.lines = &source.File{Name: name}, map[any]int32{}
	l, g := lister{Model: m}, m.proto.GetGraph()
	l.line(m.proto, "graph", cmp.Or(g.GetName(), "run"), "")
	for _, v := range inputs(g) {
		l.line(v, "input", v.GetName(), "")
	}
	l.graph(g, "")
	for _, v := range g.GetOutput() {
		l.line(v, "output", v.GetName(), "")
	}
	for _, f := range m.proto.GetFunctions() {
		l.line(f, "function", f.GetName(), "")
		l.nodes(f.GetNode(), "  ")
	}
	m.File.Text = l.text.String()
}

func (l *lister) add(part any, node source.Node) {
	node.Name = cmp.Or(node.Name, "unnamed")
	l.File.Nodes = append(l.File.Nodes, node)
	l.lines[part] = int32(len(l.File.Nodes))
}

func (l *lister) line(part any, kind, name, indent string) {
	l.add(part, source.Node{Operator: kind, Name: name})
	fmt.Fprintf(&l.text, "%s%s %s\n", indent, kind, spell(name))
}

func (l *lister) graph(g *onnxpb.Graph, indent string) {
	for name, t := range initializers(g) {
		l.line(t, "initializer", name, indent)
	}
	l.nodes(g.GetNode(), indent)
}

func (l *lister) nodes(nodes []*onnxpb.Node, indent string) {
	for _, n := range nodes {
		l.add(n, source.Node{Operator: spell(n.GetOpType()), Name: cmp.Or(n.GetName(), cmp.Or(n.GetOutput()...))})
		fmt.Fprintf(&l.text, "%s%s = %s(%s)", indent, spell(n.GetOutput()...), spell(n.GetOpType()), spell(n.GetInput()...))
		if n.GetName() != "" {
			l.text.WriteString("  # " + spell(n.GetName()))
		}
		l.text.WriteByte('\n')
		for g := range subgraphs(n) {
			l.graph(g, indent+"  ")
		}
	}
}

// spell lists names, and quotes those that would not read as one word.
func spell(names ...string) string {
	words := make([]string, len(names))
	for i, name := range names {
		if words[i] = name; strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || r == '"' || !unicode.IsPrint(r) }) {
			words[i] = strconv.Quote(name)
		}
	}
	return strings.Join(words, ", ")
}
