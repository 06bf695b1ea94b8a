package partition

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Sizes that stand for those of a call, in a dry run. They are prime, so that no other size is a multiple by chance.
const (
	unknownRows = 100_003
	unknownSize = 101
)

// Explain describes the passes that a function takes if its first array of unknown height is a table, and with it every
// parameter whose first size has the same name. In a model, all inputs of unknown height are. A loop's body is shown once.
// The text is empty if there is no such parameter.
func Explain(ctx context.Context, f *graph.Func) (string, error) {
	var text strings.Builder
	e := NewEngine(ctx, Options{Log: func(pass string) { text.WriteString(pass) }})
	e.dry = true
	var height *graph.Node
	table, args := &Spill{}, make([]*Value, len(f.Params))
	for i, d := range f.Params {
		a := Array{Type: elem.Unpacked(d.Elem())}
		for _, s := range d.Type.Sizes() {
			a.Shape = append(a.Shape, cmp.Or(s.N, unknownSize))
		}
		if first := d.Type.Shape()[0].Node; first != nil && first.Op == graph.Param && d.Layout == graph.Dense && (height == nil || first == height || f.IsModel) {
			height, a.Shape[0] = first, unknownRows
			args[i] = e.Source(d.Name, Window{Table: table}, i, a)
		} else {
			args[i] = &Value{node: &graph.Node{Op: graph.Param}, typ: typeOf(a).WithElem(d.Type.Elem), isText: d.External == tensor.String, known: true}
		}
	}
	if height == nil {
		return "", nil
	}
	results, err := e.Call(f, args)
	for i, v := range results {
		if CanWrite(v) {
			named := e.renamed(v, v.typ, false)
			named.node.Name = f.Results[i].Name
			e.Write(table, named)
		} else {
			results[i] = e.Whole(v, &graph.Node{Pos: f.Results[i].Pos, Opcode: "the result " + f.Results[i].Name})
		}
	}
	if err == nil {
		err = e.Finish(results...)
	}
	return text.String(), err
}

// describe says what a pass computes on each block, and how the results are joined.
func (e *Engine) describe(joins []*Value) string {
	var tables, work, lines []string
	add := func(list *[]string, item string) {
		if item != "" && !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	for _, join := range joins {
		eachPerBlock(join, func(v *Value) {
			if v.node.Op == graph.Param && v.join == 0 {
				add(&tables, v.node.Name)
			} else if v.join != Concat && v.node != rowRange {
				add(&work, operationName(v.node))
			}
		})
		switch at := join.node; {
		case join.sink != nil:
			add(&lines, "  write: "+strings.Join(mapped(join.args, func(o operand) string { return cmp.Or(o.node.Name, operationName(o.node)) }), ", "))
		case join.join == Concat && join.rows == 1:
			add(&lines, fmt.Sprintf("  collect: one row, for %s at %v", operationName(at), at.Pos))
		case join.join == Concat:
			add(&lines, fmt.Sprintf("  collect: all rows, since %s at %v cannot be divided", operationName(at), at.Pos))
		default:
			add(&lines, fmt.Sprintf("  join: %v, for %s at %v", join.join, operationName(at), at.Pos))
		}
	}
	if work != nil {
		lines = slices.Insert(lines, 0, "  on each block: "+strings.Join(work, ", "))
	}
	return fmt.Sprintf("pass %d over the rows of %s\n%s\n", e.passes, strings.Join(tables, ", "), strings.Join(lines, "\n"))
}

// operationName returns an operation as a user writes it.
func operationName(n *graph.Node) string {
	if node, inModel := n.Pos.Node(); inModel {
		return node.Operator
	}
	if rows := opcode.Lookup(n.Opcode); rows != nil && len(rows[0].Spellings()) > 0 {
		return rows[0].Spellings()[0]
	}
	return n.Opcode
}

func shapeText(shape []int) string { return strings.Join(mapped(shape, strconv.Itoa), " x ") }
