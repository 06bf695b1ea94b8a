package explain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// namer names the nodes of one function by the variables and sizes of its plan.
type namer struct {
	f     *fused.Func
	names map[int]string // by ID
	taken map[string]int // how many nodes have had each name
}

func newNamer(f *fused.Func) *namer {
	v := &namer{f: f, names: map[int]string{}, taken: map[string]int{}}
	for i, name := range f.Sizes {
		v.setName(f.Body.Params[i], name)
	}
	for i, p := range f.Params {
		v.setName(f.Body.Params[len(f.Sizes)+i], p.Name)
	}
	for i, r := range f.Results {
		if _, named := v.names[f.Body.Results[i].ID]; !named {
			v.setName(f.Body.Results[i], r.Name)
		}
	}
	return v
}

func (v *namer) setName(n *graph.Node, name string) {
	name = printable(name)
	if v.taken[name]++; v.taken[name] > 1 {
		name += "#" + strconv.Itoa(v.taken[name])
	}
	v.names[n.ID] = name
}

// printable quotes text that would break a line or upset a terminal, as a model's names can.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// name returns the variable that holds a value, or else its operation and its line. No two values get the same.
func (v *namer) name(n *graph.Node) string {
	switch _, named := v.names[n.ID]; {
	case named:
	case n.Name != "":
		v.setName(n, n.Name)
	case n.Op == graph.View:
		v.setName(n, "view("+v.name(n.Args[0])+")")
	case n.Op == graph.Transpose:
		v.setName(n, "t("+v.name(n.Args[0])+")")
	case n.Op == graph.Convert:
		v.setName(n, n.Type.Elem.String()+"("+v.name(n.Args[0])+")")
	default:
		v.setName(n, fmt.Sprintf("%s@%d", operation(n), n.Pos.Line))
	}
	return v.names[n.ID]
}

// value returns a node's name and type.
func (v *namer) value(n *graph.Node) string { return v.name(n) + ": " + v.typeText(n.Type) }

func (v *namer) typeText(t graph.Type) string {
	if t.IsScalar() {
		return t.Elem.String()
	}
	return t.Format(v.size)
}

// sizeDepth is how deep the formula of a size is spelled out.
const sizeDepth = 3

func (v *namer) size(s graph.Size) string { return v.formula(s, sizeDepth) }

func (v *namer) formula(s graph.Size, depth int) string {
	if s.Known() {
		return strconv.Itoa(s.N)
	}
	n := s.Node
	if n.Op == graph.Param || n.Name != "" || depth == 0 || n.Op.Row().Arity != 2 {
		return v.name(n)
	}
	a, b := v.formula(graph.SizeOf(n.Args[0]), depth-1), v.formula(graph.SizeOf(n.Args[1]), depth-1)
	switch operator := n.Op.Row().InSize; {
	case operator == "" || operator == operation(n):
		return fmt.Sprintf("%s(%s, %s)", operation(n), a, b)
	case depth < sizeDepth:
		return "(" + a + operator + b + ")"
	default:
		return a + operator + b
	}
}

// aggregateWord returns "sum" for ReduceSum, and so on.
func aggregateWord(op graph.Op) string {
	return strings.ToLower(strings.TrimPrefix(op.String(), "Reduce"))
}

var axisWords = [...]string{graph.AllCells: "all", graph.EachRow: "row", graph.EachColumn: "col"}

// operation returns the primitive that a node computes, such as "exp" or "row-max".
func operation(n *graph.Node) string {
	switch {
	case n.Op.IsAggregate():
		return axisWords[n.Axis] + "-" + aggregateWord(n.Op)
	case n.Reducer != graph.Invalid:
		return strings.ToLower(n.Op.String()) + "-" + aggregateWord(n.Reducer)
	case n.Op == graph.Library || n.Op == graph.SparseCall:
		return n.Text
	}
	return strings.ToLower(n.Op.String())
}

// opcodes returns the opcodes that the nodes come from, with one entry for each that the plan wrote.
func opcodes(nodes []*graph.Node) []string {
	type use struct {
		opcode       string
		line, column int32
	}
	var list []string
	seen := map[use]bool{}
	for _, n := range nodes {
		if u := (use{n.Opcode, n.Pos.Line, n.Pos.Column}); n.Opcode != "" && !seen[u] {
			seen[u], list = true, append(list, n.Opcode)
		}
	}
	return list
}

// signature returns a function's first line, without the brace.
func signature(f *graph.Func) string {
	list := func(decls []graph.Decl) string {
		return join(decls, func(d graph.Decl) string { return printable(d.Name) + ": " + printable(d.Text) })
	}
	return fmt.Sprintf("func %s(%s) -> (%s)", f.Name, list(f.Params), list(f.Results))
}

// lineRanges formats ascending line numbers as ranges.
func lineRanges(lines []int) string {
	var ranges []string
	for i, line := range lines {
		switch {
		case i == 0 || lines[i-1] != line-1:
			ranges = append(ranges, strconv.Itoa(line))
		case i == len(lines)-1 || lines[i+1] != line+1:
			ranges[len(ranges)-1] += "-" + strconv.Itoa(line)
		}
	}
	if len(lines) == 1 {
		return "line " + ranges[0]
	}
	return "lines " + strings.Join(ranges, ", ")
}

func join[T any](items []T, word func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return strings.Join(words, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
