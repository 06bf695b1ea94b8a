package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Print writes a checked program as a plan of one opcode a line, which checks back to the same graphs. For a model
// it gives the same results, but may check more sizes.
func Print(program *graph.Program) string {
	text, _ := PrintLines(program)
	return text
}

// PrintLines is [Print], and also returns the node that each line spells, or nil. The first line has the index 0.
func PrintLines(program *graph.Program) (string, []*graph.Node) {
	p := printer{taken: map[string]bool{}, constNames: map[constKey]string{}}
	funcs := slices.Clone(program.Funcs)
	for i, f := range funcs {
		if f.IsModel {
			f = withPlanNames(f)
			funcs[i] = f
		}
		for _, name := range f.Sizes {
			p.taken[name] = true
		}
		for _, d := range slices.Concat(f.Params, f.Results) {
			p.taken[d.Name] = true
		}
	}
	p.prefix = "v"
	for name := range p.taken {
		if rest := strings.TrimLeft(name, "v"); rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			p.prefix = max(p.prefix, name[:len(name)-len(rest)]+"v")
		}
	}
	for _, f := range funcs {
		p.function(f)
	}
	whole := p.consts.String() + p.funcs.String()
	text := strings.TrimPrefix(whole, "\n")
	return text, append(make([]*graph.Node, strings.Count(p.consts.String(), "\n")), p.lines...)[len(whole)-len(text):]
}

type printer struct {
	consts, funcs strings.Builder
	indent        string
	node          *graph.Node   // in progress
	comment       string        // ends each of its lines
	lines         []*graph.Node // of funcs

	taken      map[string]bool // the names that a const must not have
	prefix     string          // of the variables, which no declared name has
	constNames map[constKey]string

	names    []string                      // by ID, the expression for each node so far
	extracts map[*graph.Node][]*graph.Node // of each control node
}

// constKey is equal for the nodes of one const in several functions.
type constKey struct {
	name  string
	typ   graph.Type
	cells *byte
}

func (p *printer) line(format string, args ...any) {
	p.funcs.WriteString(p.indent + fmt.Sprintf(format, args...) + p.comment + "\n")
	p.lines = append(p.lines, p.node)
}

func (p *printer) function(f *graph.Func) {
	p.names, p.extracts = make([]string, f.NumNodes), map[*graph.Node][]*graph.Node{}
	f.Body.Walk(func(n *graph.Node) {
		if n.Op == graph.Extract {
			p.extracts[n.Args[0]] = append(p.extracts[n.Args[0]], n)
		}
	})
	p.line("")
	for doc := range strings.Lines(f.Doc) {
		p.line("%s", strings.TrimSpace("# "+doc))
	}
	params := append(slices.Clone(f.Sizes), mapped(f.Params, func(d graph.Decl) string { return d.Name })...)
	for i, n := range f.Body.Params {
		p.names[n.ID] = syntax.QuoteName(params[i])
	}
	declare, results := scalar.Choose(f.IsModel, p.modelDeclarations, declarations), ""
	if len(f.Results) > 0 {
		results = " -> (" + declare(f.Results) + ")"
	}
	p.line("func %s(%s)%s {", syntax.QuoteName(f.Name), declare(f.Params), results)
	p.indent = "  "
	if len(f.Dictionary) > 0 {
		p.line("DICTIONARY(%s)", strings.Join(mapped(f.Dictionary, syntax.QuoteString), ", "))
	}
	isResult := map[string]bool{}
	for _, d := range f.Results {
		isResult[d.Name] = true
	}
	for i, n := range f.Body.Params {
		text, isOverwritten := p.names[n.ID], isResult[params[i]]
		if i -= len(f.Sizes); i >= 0 && f.Params[i].External == tensor.String {
			text = "CODES(" + text + ")"
		}
		if i >= 0 && f.Params[i].Matrix && n.Type.IsScalar() {
			text = "CAST_AS_SCALAR(" + text + ")"
		}
		if text != p.names[n.ID] || isOverwritten {
			p.define(n, text)
		}
	}
	p.block(f.Body)
	for i, d := range f.Results {
		text := p.typed(f.Body.Results[i])
		if d.External == tensor.String {
			text = "STRINGS(" + text + ")"
		}
		p.line("%s = %s", syntax.QuoteName(d.Name), text)
	}
	p.indent = ""
	p.line("}")
}

func declarations(decls []graph.Decl) string {
	texts := make([]string, len(decls))
	for i, d := range decls {
		dims := 0
		if d.Matrix {
			if dims = d.Type.Rank(); dims == 2 && d.Type.Cols == graph.One && !d.Open[1] {
				dims = 1
			}
		}
		texts[i] = syntax.QuoteName(d.Name) + ": " + formatType(d, dims, syntax.MaxHeight)
		if d.Default.Type() != tensor.Invalid {
			texts[i] += " = " + literalText(d.Default)
		}
	}
	return strings.Join(texts, ", ")
}

func (p *printer) variable(n *graph.Node) string { return p.prefix + strconv.Itoa(n.ID) }

func (p *printer) define(n *graph.Node, text string) {
	p.names[n.ID] = p.variable(n)
	if p.comment == "" && n.Name != "" && n.Op != graph.Param && syntax.QuoteName(n.Name) == n.Name {
		text += " # " + n.Name
	}
	p.line("%s = %s", p.names[n.ID], text)
}

func (p *printer) block(b *graph.Block) {
	defer func(node *graph.Node, comment string) { p.node, p.comment = node, comment }(p.node, p.comment)
	for _, n := range b.Nodes {
		switch p.node, p.comment = n, provenance(n); {
		case n.IsScalarConst():
			p.names[n.ID] = literalText(n.Value)
		case n.Op == graph.Const:
			p.names[n.ID] = p.matrix(n)
		case n.Op == graph.Check:
			p.line("ASSERT(%s)", strings.Join(slices.Insert(p.operands(n), 1, syntax.QuoteString(n.Text)), ", "))
		case n.Op == graph.Library:
			p.library(n)
		case n.Op == graph.If:
			p.branch(n)
		case n.Op.IsControl():
			p.loop(n)
		case n.Op.IsRowwise() && !n.Op.Has(graph.Moves):
			p.define(n, narrowed(n, p.rowOperation(n)))
		case n.Op != graph.Extract:
			p.define(n, p.operation(n))
		}
	}
}

// matrix declares a constant matrix, once, and returns its name.
func (p *printer) matrix(n *graph.Node) string {
	key := constKey{name: n.Name, typ: n.Type}
	if cells := n.Value.Bytes(); len(cells) > 0 {
		key.cells = &cells[0]
	}
	if p.constNames[key] == "" {
		name := legalName(n.Name)
		rest, hasPrefix := strings.CutPrefix(name, p.prefix)
		if name == "" || p.taken[name] || isPredeclared(name) || hasPrefix && strings.IndexAny(rest, "0123456789") == 0 {
			name = fmt.Sprintf("%s0_const%d", p.prefix, len(p.constNames))
		}
		p.taken[name], p.constNames[key] = true, syntax.QuoteName(name)
		text := n.Text
		if text == "" {
			text = matrixText(n.Value)
		}
		fmt.Fprintf(&p.consts, "const %s = %s%s\n", p.constNames[key], text, p.comment)
	}
	return p.constNames[key]
}

func matrixText(m tensor.Tensor) string {
	if t := m.Type(); (t == tensor.Int64 || t == tensor.Uint64) && !fitsFloats(m) { // text is read as f64, so it takes each half apart
		words := tensor.Cells[uint64](m.Convert(tensor.Uint64))
		high := make([]uint32, len(words))
		for i, word := range words {
			high[i] = uint32(word >> 32)
		}
		return fmt.Sprintf("%s(%s) * 4294967296 + %[1]s(%[3]s)", conversion(t), matrixText(tensor.Shaped(high, m.Shape()...)), matrixText(m.Convert(tensor.Uint32)))
	}
	cells := make([]string, m.Rows()*m.Cols())
	for i := range cells {
		cells[i] = floatText(m.At(i/m.Cols(), i%m.Cols()), m.Type())
	}
	text := fmt.Sprintf(`%s(STRINGINIT("%s", %d, %d))`, conversion(m.Type()), strings.Join(cells, " "), m.Rows(), m.Cols())
	if m.Rank() > 2 {
		return "RESHAPE_TO(" + text + ", " + listText(m.Shape(), strconv.Itoa) + ")"
	}
	return text
}

// fitsFloats reports whether each integer is exact as an f64.
func fitsFloats(m tensor.Tensor) bool {
	return !slices.ContainsFunc(m.Convert(tensor.Float64).Float64s(), func(x float64) bool { return math.Abs(x) >= 1<<53 })
}

func listText[T any](items []T, text func(T) string) string {
	return "[" + strings.Join(mapped(items, text), ", ") + "]"
}

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func conversion(elem tensor.Type) string { return strings.ToUpper(elem.String()) }

// typed returns the expression for n, with a conversion if it would be an untyped float without one.
func (p *printer) typed(n *graph.Node) string {
	if n.IsScalarConst() && (n.Type.Elem.IsFloat() || n.Type.IsSizedInt() || n.Type.Elem == tensor.Int && n.Value.Int() == math.MinInt) {
		return conversion(n.Type.Elem) + "(" + p.names[n.ID] + ")"
	}
	return p.names[n.ID]
}

// operands spells the arguments of n. A literal stands bare where another operand gives it its type.
func (p *printer) operands(n *graph.Node) []string {
	bare := n.Op.IsCellwise() && slices.ContainsFunc(n.Args, func(a *graph.Node) bool {
		return a.Type.IsFloat() && a.Op != graph.Const && (n.Op != graph.Select || !a.Type.IsScalar() || a != n.Args[0])
	})
	texts := make([]string, len(n.Args))
	for i, a := range n.Args {
		switch {
		case bare:
			texts[i] = p.names[a.ID]
		case a.Type == graph.Scalar(tensor.Bool) && n.Type.Elem == tensor.Bool && (n.Op == graph.Broadcast || !n.Op.IsCellwise()):
			texts[i] = "BOOL(CAST_AS_MATRIX(" + p.names[a.ID] + "))" // alone, it would become a matrix of floats
		default:
			texts[i] = p.typed(a)
		}
	}
	return texts
}

// opcodeOf returns the opcode that spells a primitive.
func opcodeOf(op graph.Op) string { return cmp.Or(op.Row().Opcode, strings.ToUpper(op.String())) }

func (p *printer) operation(n *graph.Node) string {
	name, operands := opcodeOf(n.Op), p.operands(n)
	switch {
	case n.Op.IsAggregate():
		name = [...]string{graph.AllCells: "UA", graph.EachRow: "UAR", graph.EachColumn: "UAC"}[n.Axis] + name
	case n.Op == graph.Convert && n.Type.Elem == tensor.String:
		name, operands = "PLUS", []string{`""`, operands[0]}
	case n.Op == graph.Convert:
		name = conversion(n.Type.Elem)
	case n.Op == graph.Iota:
		name, operands = conversion(n.Type.Elem), []string{name + "(" + p.size(n.Type.Rows) + ")"}
	case n.Op == graph.Slice:
		operands = append(operands[:1], p.ranges(n.Args[1], n.Args[2], n.Type)...)
	case n.Op == graph.SliceCols:
		operands = append(operands[:1], p.ranges(nil, n.Args[1], n.Type)...)
	case n.Op == graph.UpdateSlice:
		operands = append(operands[:2], p.ranges(n.Args[2], n.Args[3], n.Args[1].Type)...)
	case n.Op == graph.Scatter:
		operands = append(operands, p.size(n.Type.Rows))
	case n.Op == graph.Concat && n.Type.Cols != n.Args[0].Type.Cols:
		name = opcodeOf(graph.ConcatCols)
	case n.Op == graph.Permute:
		operands = append(operands, listText(n.Axes.Of(n.Type.Rank()), func(axis int) string { return strconv.Itoa(axis + 1) }))
	case (n.Op == graph.Broadcast || n.Op == graph.Reshape) && n.Type.IsBatched():
		name, operands = name+"_TO", append(operands, listText(n.Type.Shape(), p.size))
	case n.Op == graph.Broadcast || n.Op == graph.Reshape:
		operands = append(operands, p.size(n.Type.Rows), p.size(n.Type.Cols))
	}
	text := narrowed(n, name+"("+strings.Join(operands, ", ")+")")
	if n.Type.IsScalar() && !n.Op.IsCellwise() && !n.Op.IsAggregate() {
		return "CAST_AS_SCALAR(" + text + ")"
	}
	return text
}

// narrowed converts a sum or a product of 32-bit integers back to its type, since a plan does those in 64 bits.
func narrowed(n *graph.Node, text string) string {
	if t := n.Type; t.IsSizedInt() && t.Elem.Size() < 8 && !n.Op.IsCellwise() && n.Op.Has(graph.ClosedOnInts) {
		return conversion(t.Elem) + "(" + text + ")"
	}
	return text
}

// ranges spells the first and last row and column of a rectangle of shape t. A nil corner stands for 0.
func (p *printer) ranges(top, left *graph.Node, t graph.Type) []string {
	after := func(start *graph.Node, count graph.Size) string {
		switch {
		case start == nil:
			return p.size(count)
		case start.Op == graph.Const && count.Known():
			return strconv.Itoa(start.Value.Int() + count.N)
		}
		return p.names[start.ID] + " + " + p.size(count)
	}
	return []string{after(top, graph.One), after(top, t.Rows), after(left, graph.One), after(left, t.Cols)}
}

func (p *printer) size(s graph.Size) string {
	if s.Known() {
		return s.String()
	}
	return p.names[s.Node.ID]
}
