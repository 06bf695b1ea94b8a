package script

import (
	"cmp"
	"math"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
)

// This file has what frames share with matrices: casts, indexing, joining and comparing.

func (in *interpreter) newFrame(f *frame.Frame) value {
	v := value{kind: dataFrame, object: &object{refCount: 1, table: f}}
	in.measure(v)
	return v
}

// measure updates the size of a frame that has changed.
func (in *interpreter) measure(v value) {
	bytes := v.table.Bytes()
	in.reserve(bytes-v.bytes, "a frame")
	in.heap.liveBytes += bytes - v.bytes
	v.rows, v.cols, v.bytes = v.table.Rows, len(v.table.Columns), bytes
}

func (v value) cell() frame.Cell {
	switch v.kind {
	case boolean:
		return v.word != 0
	case integer:
		return int64(v.word)
	case double:
		return v.float()
	}
	return v.text
}

// cellValue returns the first cell of a column. A missing one is the empty string among strings, and else NaN.
func cellValue(c *frame.Column) value {
	switch cell := c.At(0).(type) {
	case bool:
		return boolValue(cell)
	case int64:
		return intValue(scalar.ClampInt(cell))
	case float64:
		return doubleValue(cell)
	}
	return scalar.Choose(c.Type() == frame.String, textValue(c.Text(0)), doubleValue(math.NaN()))
}

// toFrame returns a frame, a matrix or a scalar as a frame, which the caller must not change.
func (in *interpreter) toFrame(v *value) *frame.Frame {
	switch in.force(v); v.kind {
	case dataFrame:
		return v.table
	case matrix:
		in.makeDense(v)
		in.reserve(len(v.cells)*cellBytes, "a frame")
		return frame.FromMatrix(v.cells, v.rows, v.cols)
	}
	c := &frame.Column{}
	c.Append(in.scalar(v, "a frame").cell())
	return frame.Of(c)
}

func asFrame(a arguments) value {
	var f *frame.Frame
	if v := unwrap(a.one("x")); v.kind == list {
		f = frame.Of(&frame.Column{})
		for i := range v.items {
			a.check(f.AppendRows(a.toFrame(&v.items[i])))
		}
	} else {
		f = a.toFrame(v).Copy()
	}
	if a.given["colnames"] {
		names := a.values["colnames"]
		if len(names) == 1 && names[0].kind == list {
			names = names[0].items
		}
		if len(names) != len(f.Columns) {
			a.fail("as.frame has %d names for %d columns", len(names), len(f.Columns))
		}
		for j, c := range f.Columns {
			c.Name = a.scalar(&names[j], "a name").String()
		}
	}
	return a.newFrame(f)
}

func (in *interpreter) frameToMatrix(f *frame.Frame) value {
	m := in.newMatrix(f.Rows, len(f.Columns))
	if err := f.ToMatrix(m.cells); err != nil {
		in.fail("the frame is no matrix: %v", err)
	}
	return m
}

func (in *interpreter) overwriteFrame(place *value, rows, cols span, v *value) {
	part := in.toFrame(v)
	if v.isScalar() {
		part = part.Take(make([]int, rows.size()))
	} else if part.Rows != rows.size() || len(part.Columns) != cols.size() {
		in.fail("%s does not fit a range of %d x %d", v.describe(), rows.size(), cols.size())
	}
	in.makeUnique(place)
	for j := cols.from; j < cols.to; j += len(part.Columns) {
		place.table.Paste(rows.from, j, part)
	}
	in.measure(*place)
}

// joinFrames is cbind or rbind, which add to the first frame in place if nothing else holds it.
func (in *interpreter) joinFrames(name string, parts []value, sideways bool) value {
	if parts[0].kind != dataFrame {
		in.heap.set(&parts[0], in.newFrame(in.toFrame(&parts[0])))
	}
	in.makeUnique(&parts[0])
	f := parts[0].table
	for i := range parts[1:] {
		if err := scalar.Choose(sideways, f.AppendColumns, f.AppendRows)(in.toFrame(&parts[1+i])); err != nil {
			in.fail("%s: %v", name, err)
		}
		in.measure(parts[0])
	}
	return take(&parts[0])
}

func (in *interpreter) compareFrames(op syntax.Op, args []value) value {
	if _, isComparison := compare(op, 0, 0); !isComparison {
		in.fail("%v needs a matrix or a scalar, not a frame; as.matrix and as.scalar give what a frame holds", op)
	}
	f, err := frame.CompareFrames(in.toFrame(&args[0]), in.toFrame(&args[1]), func(order int) bool {
		holds, _ := compare(op, order, 0)
		return holds
	})
	if err != nil {
		in.fail("%v", err)
	}
	return in.newFrame(f)
}

// applyToFrames runs an opcode of matrices that has a frame among its operands.
func (in *interpreter) applyToFrames(x *expr, args []value) value {
	if call, isCall := x.Expr.(*syntax.Call); isCall && x.site.Results == 1 {
		row := opcode.Lookup(call.Name)[0]
		if run := frameForms[cmp.Or(row.SameAs, row.Name)]; run != nil {
			return run(in.bindArguments(x, row.Definition().Params, args))
		}
	}
	in.fail("this needs a matrix or a scalar, not a frame; as.matrix and as.scalar give what a frame holds")
	return value{}
}

var frameForms map[string]func(arguments) value

func init() {
	frameForms = map[string]func(arguments) value{
		"APPEND": func(a arguments) value {
			parts := []value{take(a.one("A")), take(a.one("B"))}
			defer a.heap.releaseAll(parts)
			return a.joinFrames(a.callee, parts, a.int("cbind") != 0)
		},
		"REPLACE": func(a arguments) value {
			return a.newFrame(a.frame("target").Replace(a.scalar(a.one("pattern"), "pattern").cell(), a.scalar(a.one("replacement"), "replacement").cell()))
		},
		"RMEMPTY":  removeEmpty,
		"TOSTRING": frameToString,
	}
}

func removeEmpty(a arguments) value {
	margin := a.text("margin")
	if margin != "rows" && margin != "cols" {
		a.fail(`the margin of removeEmpty is "rows" or "cols", not %q`, margin)
	}
	var selected []float64
	if a.given["select"] {
		selected = a.vector("select")
	}
	return a.frameOr(a.frame("target").RemoveEmpty(margin == "rows", selected, a.int("empty.return") != 0))
}

var defaultLayout = frame.Layout{Rows: 100, Cols: 100, Decimals: 3, Sep: " ", LineSep: "\n"}

func frameToString(a arguments) value {
	const mostDecimals = 340
	layout := frame.Layout{Rows: a.int("rows"), Cols: a.int("cols"), Decimals: min(a.int("decimal"), mostDecimals), Sep: a.text("sep"), LineSep: a.text("linesep")}
	if a.int("sparse") != 0 {
		a.fail("a frame has no sparse layout")
	}
	return textValue(a.frame("target").Format(layout))
}
