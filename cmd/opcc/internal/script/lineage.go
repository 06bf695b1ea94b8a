package script

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/database"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/tensor"
)

// origin is a node of a value's lineage. A scalar that comes from no matrix has none, and counts as a literal.
type origin struct {
	id      int
	holders map[holder]int // the variables that have held the value, and when they last got it
	site    syntax.Expr    // over the inputs, which are named "0", "1" and so on; nil for a literal, or a value from nowhere
	inputs  []*origin
	text    string // of a literal

	result, results int // which it is of those of a call
	assigns         bool
	// source says that the value is no function of other matrices that a plan could compute. For autoDiff it has its cells.
	source bool
	cells  tensor.Tensor
}

// holder is a variable of a function.
type holder struct {
	*function
	name string
}

// traced is a call of lineage.
type traced struct {
	*origin
	in *function
}

// hold notes that a variable of the current function has got a value.
func (in *interpreter) hold(name string, v *value) {
	if in.lineage == nil || !in.lineage.keepsCells || v.object == nil || v.kind == list {
		return
	}
	o := in.originOf(v)
	if o.holders == nil {
		o.holders = map[holder]int{}
	}
	in.lineage.assignments++
	o.holders[holder{in.function, name}] = in.lineage.assignments
}

// lineage is what a run knows of the origins of values. It is kept only if a script asks for it.
type lineage struct {
	count, assignments int
	keepsCells         bool
	recentRoots        []traced // of the traces that autoDiff can still be given
}

// watchFor starts the lineage if a file calls for it.
func (in *interpreter) watchFor(file *syntax.File) {
	visit := func(c *syntax.Call) {
		if rows := opcode.Lookup(c.Name); rows != nil && (rows[0].Name == "LINEAGE" || rows[0].Name == "AUTODIFF") {
			in.lineage = cmp.Or(in.lineage, &lineage{})
			in.lineage.keepsCells = in.lineage.keepsCells || rows[0].Name == "AUTODIFF"
		}
	}
	syntax.Calls(file.Body, visit)
	for _, f := range file.Funcs {
		syntax.Calls(f.Body, visit)
	}
}

func (in *interpreter) newOrigin(o origin, v *value) *origin {
	in.lineage.count++
	if o.id = in.lineage.count; o.source && in.lineage.keepsCells {
		own := retain(*v)
		if in.force(&own); own.kind == matrix {
			o.cells = tensor.Of(slices.Clone(own.tensor().Dense().Float64s()), own.rows, own.cols)
		} else if own.isScalar() {
			o.cells = own.tensor()
		}
		in.heap.release(own)
	}
	return &o
}

func (in *interpreter) originOf(v *value) *origin {
	switch {
	case v.origin != nil:
		return v.origin
	case v.kind == text:
		return in.newOrigin(origin{text: syntax.QuoteString(v.text)}, v)
	case v.isScalar():
		return in.newOrigin(origin{text: v.String()}, v)
	case v.kind == list:
		return in.newOrigin(origin{site: &syntax.Call{Name: "list"}, inputs: in.originsOf(v.items)}, v)
	}
	v.origin = in.newOrigin(origin{source: true}, v)
	return v.origin
}

func (in *interpreter) originsOf(values []value) []*origin {
	origins := make([]*origin, len(values))
	for i := range values {
		origins[i] = in.originOf(&values[i])
	}
	return origins
}

// applyTraced applies an operation, and gives its results their origins.
func (in *interpreter) applyTraced(x *expr, args []value) value {
	isDerived := slices.ContainsFunc(args, func(v value) bool { return v.origin != nil || v.object != nil })
	takesList, takesFrame := anyOf(list, args), anyOf(dataFrame, args)
	o := origin{site: x.site.Expr, inputs: in.originsOf(args), results: x.site.Results}
	v, family := x.apply(in, x, args), ""
	if call, isCall := x.Expr.(*syntax.Call); isCall && x.callee == nil {
		row := opcode.Lookup(call.Name)[0]
		if family = row.Family; row.Name == "SQL" {
			o.hideLogin(call)
		} else if row.Name == "EVAL" || row.Name == "LINEAGE" {
			return v
		}
	}
	o.source = !isDerived || takesFrame || family == "generate" || family == "io"
	results := []*value{&v}
	if v.kind == list && x.site.Results > 1 && !takesList {
		results = nil
		for i := range v.items {
			results = append(results, &v.items[i])
		}
	}
	for i, r := range results {
		isLiteral := r.isScalar() && (!isDerived || takesList)
		if x.callee == nil && r.kind != list && r.kind != unset && !isLiteral && (r.origin == nil || !takesList) {
			o.result = i
			r.origin = in.newOrigin(o, r)
		}
	}
	return v
}

// hideLogin keeps only the query of a call of sql.
func (o *origin) hideLogin(call *syntax.Call) {
	params := paramsOf("SQL")
	positions, _ := syntax.Bind(params, false, call.Labels())
	o.inputs = []*origin{o.inputs[slices.Index(positions, paramIndex(params, "query"))]}
	o.site = &syntax.Call{Name: call.Name, Args: []syntax.Arg{{Name: "query", Value: operandName(call, 0)}}}
}

// ancestors returns the origins that o is computed from, and o, each after its inputs. It goes no further than those for which stops holds.
func (o *origin) ancestors(stops func(*origin) bool) []*origin {
	all, seen := []*origin{o}, map[*origin]bool{o: true}
	for i := 0; i < len(all); i++ {
		for _, input := range all[i].inputs {
			if !seen[input] && !stops(all[i]) {
				all, seen[input] = append(all, input), true
			}
		}
	}
	slices.SortFunc(all, func(a, b *origin) int { return a.id - b.id })
	return all
}

// isCreation reports whether an operation takes literals alone.
func (o *origin) isCreation() bool {
	return o.source && !slices.ContainsFunc(o.inputs, func(input *origin) bool { return input.text == "" })
}

// trace returns a line for each ancestor: (L) is a literal, (C) a creation, and (I) an instruction with its inputs.
func (o *origin) trace() string {
	var b strings.Builder
	for _, a := range o.ancestors((*origin).isCreation) {
		switch {
		case a.text != "":
			fmt.Fprintf(&b, "(%d) (L) %s\n", a.id, a.text)
		case a.isCreation():
			fmt.Fprintf(&b, "(%d) (C) %s\n", a.id, a.spell(a.site, func(input *origin) string { return input.text }))
		default:
			fmt.Fprintf(&b, "(%d) (I) %s", a.id, a.mnemonic())
			for _, input := range a.inputs {
				fmt.Fprintf(&b, " (%d)", input.id)
			}
			b.WriteByte('\n')
		}
	}
	return b.String()
}

func (o *origin) mnemonic() string {
	name := scalar.Choose(o.assigns, "[]=", "[]")
	switch site := o.site.(type) {
	case *syntax.Unary:
		return site.Op.String()
	case *syntax.Binary:
		name = site.Op.String()
	case *syntax.Call:
		name = site.Name
	}
	if rows := opcode.Lookup(name); len(rows) == 1 {
		name = cmp.Or(rows[0].Mnemonic, name)
	}
	return name + scalar.Choose(o.results > 1, "#"+strconv.Itoa(o.result+1), "")
}

// spell returns part of the site as a script would write it.
func (o *origin) spell(x syntax.Expr, nameOf func(*origin) string) string {
	var parts []string
	switch x := x.(type) {
	case *syntax.Ident:
		i, _ := strconv.Atoi(x.Name)
		return nameOf(o.inputs[i])
	case *syntax.Unary:
		return x.Op.String() + o.spell(x.X, nameOf)
	case *syntax.Binary:
		return o.spell(x.X, nameOf) + " " + x.Op.String() + " " + o.spell(x.Y, nameOf)
	case *syntax.Index:
		for _, r := range x.Subscripts() {
			parts = append(parts, strings.TrimSuffix(o.spell(r.From, nameOf)+":"+o.spell(r.To, nameOf), ":"))
		}
		return o.spell(x.X, nameOf) + "[" + strings.Join(parts, ", ") + "]"
	case *syntax.ListLit:
		for _, item := range x.Elems {
			parts = append(parts, o.spell(item, nameOf))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *syntax.Call:
		for _, arg := range x.Args {
			parts = append(parts, strings.TrimPrefix(arg.Name+"=", "=")+o.spell(arg.Value, nameOf))
		}
		return x.Name + "(" + strings.Join(parts, ", ") + ")"
	}
	return ""
}

const keptTraces = 64

func applyLineage(in *interpreter, _ *expr, args []value) value {
	if len(args) != 1 {
		in.fail("lineage takes one value")
	}
	root, l := in.originOf(&args[0]), in.lineage
	if l.keepsCells {
		l.recentRoots = append(l.recentRoots[max(len(l.recentRoots)+1-keptTraces, 0):], traced{root, in.function})
	}
	return textValue(database.Redact(root.trace(), in.secrets))
}

var lineStart = regexp.MustCompile(`(?m)^\((\d+)\) \([LCI]\) `)

// rootOf returns the origin that a trace ends in, if that is a recent one of this run.
func (l *lineage) rootOf(trace string) (root traced, found bool) {
	starts := lineStart.FindAllStringSubmatch(trace, -1)
	i := slices.IndexFunc(l.recentRoots, func(o traced) bool { return starts != nil && strconv.Itoa(o.id) == starts[len(starts)-1][1] })
	if i < 0 {
		return traced{}, false
	}
	return l.recentRoots[i], true
}
