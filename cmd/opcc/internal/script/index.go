package script

import (
	"slices"

	"github.com/opcc/opcc/internal/front/syntax"
)

// span is a range of rows, columns or entries, counted from 0 and without its end.
type span struct{ from, to int }

func (s span) size() int { return s.to - s.from }

// span returns what no, one or two bounds pick among the rows, the columns or the entries of a value.
func (in *interpreter) span(bounds []value, size int, unit string, of value) span {
	if len(bounds) == 0 {
		return span{0, size}
	}
	first, last := in.number(&bounds[0], "an index").int(), in.number(&bounds[len(bounds)-1], "an index").int()
	for _, i := range [...]int{first, last} {
		if i < 1 || i > size {
			in.fail("%s has no %s %d", of.describe(), unit, i)
		}
	}
	in.rejectReversed(bounds)
	return span{first - 1, last}
}

func (in *interpreter) rejectReversed(bounds []value) {
	if len(bounds) == 2 {
		if first, last := in.number(&bounds[0], "an index").int(), in.number(&bounds[1], "an index").int(); first > last {
			in.fail("the range %d:%d goes backwards", first, last)
		}
	}
}

// splitBounds divides the operands of an index, after the first, between its rows and its columns.
func splitBounds(x *expr, bounds []value) (rows, cols []value) {
	count := 0
	if r := x.Expr.(*syntax.Index).Rows; r.To != nil {
		count = 2
	} else if r.From != nil {
		count = 1
	}
	return bounds[:count], bounds[count:]
}

func (in *interpreter) rectangle(x *expr, m value, bounds []value) (rows, cols span) {
	if m.object == nil {
		in.fail("%s cannot be indexed", m.describe())
	}
	rowBounds, colBounds := splitBounds(x, bounds)
	return in.span(rowBounds, m.rows, "row", m), in.span(colBounds, m.cols, "column", m)
}

func (in *interpreter) entries(x *expr, l value, bounds []value) span {
	rows, cols := splitBounds(x, bounds)
	in.span(cols, 1, "column", l)
	return in.listSpan(l, rows)
}

// applyIndex leaves a range of a matrix to the compiler, which may read it in place. A range of a list is a list.
func applyIndex(in *interpreter, x *expr, args []value) value {
	in.forceAll(args[1:])
	in.resolve(&args[0])
	if args[0].kind == pending && in.recorder.hasSparse() {
		in.settle(&args[0]) // the compiler would make it dense
	}
	v, bounds := args[0], args[1:]
	switch {
	case v.kind == matrix && v.sparse != nil:
		rows, cols := in.rectangle(x, v, bounds)
		return in.sparseBlock(v.sparse, rows, cols)
	case v.kind == compressed:
		rows, cols := in.rectangle(x, v, bounds)
		return in.decode(v, rows, cols)
	case v.kind == dataFrame:
		rows, cols := in.rectangle(x, v, bounds)
		return in.newFrame(v.table.Slice(rows.from, rows.to, cols.from, cols.to))
	case v.kind == list:
		return in.extend(in.newList(nil), v, in.entries(x, v, bounds))
	case v.kind == storedFrame:
	case v.kind == tall:
		in.rectangle(x, v, bounds)
	case v.kind == pending: // the compiled code checks the bounds, but takes a range that goes backwards for an empty one
		rows, cols := splitBounds(x, bounds)
		in.rejectReversed(rows)
		in.rejectReversed(cols)
	default:
		if rows, cols := in.rectangle(x, v, bounds); rows.size() == 1 && cols.size() == 1 {
			return in.copyOf(v.cells[rows.from*v.cols+cols.from:], 1, 1)
		}
	}
	return in.recordOp(x, args)
}

// assignIndexed takes a value for a part of a variable, which changes in place unless it is shared.
func (in *interpreter) assignIndexed(target *expr, v value) {
	bounds, variable := in.push(target.operands[1:]), target.operands[0]
	place := &in.vars[variable.slot]
	if place.kind == unset {
		*place = in.unassigned(variable)
	}
	if in.pos = target.pos; place.kind == list {
		in.overwriteEntries(place, in.entries(target, *place, bounds), &v)
	} else {
		in.flush() // a recorded operation may refer to the matrix
		in.resolve(place)
		in.resolve(&v)
		in.overwritePart(target, place, bounds, &v)
	}
	if in.heap.release(v); variable.last {
		in.heap.release(take(place))
	}
	in.pop(bounds)
}

func (in *interpreter) overwritePart(target *expr, place *value, bounds []value, v *value) {
	var inputs []*origin
	if in.lineage != nil {
		inputs = slices.Concat([]*origin{in.originOf(place)}, in.originsOf(bounds), []*origin{in.originOf(v)})
	}
	if v.kind != tall {
		in.makeDense(v)
	}
	switch rows, cols := in.rectangle(target, *place, bounds); {
	case place.kind == dataFrame:
		in.overwriteFrame(place, rows, cols, v)
	case place.kind == tall || place.kind == storedFrame || v.kind == tall:
		in.overwriteTall(target, place, rows, cols, *v)
	default:
		in.overwriteCells(place, rows, cols, *v)
	}
	if in.lineage != nil {
		place.origin = in.newOrigin(origin{site: target.site.Expr, inputs: inputs, assigns: true}, place)
		if name, ok := target.operands[0].Expr.(*syntax.Ident); ok {
			in.hold(name.Name, place)
		}
	}
}

func (in *interpreter) overwriteCells(m *value, rows, cols span, v value) {
	switch in.makeUnique(m); {
	case v.isNumber():
		for i := rows.from; i < rows.to && cols.size() > 0; i++ {
			for j := cols.from; j < cols.to; j++ {
				m.cells[i*m.cols+j] = v.float()
			}
		}
	case v.kind == matrix && v.rows == rows.size() && v.cols == cols.size():
		m.paste(rows, cols, v.cells)
	default:
		in.fail("%s does not fit a range of %d x %d", v.describe(), rows.size(), cols.size())
	}
}

func (o *object) paste(rows, cols span, cells []float64) {
	for i := 0; i*cols.size() < len(cells); i++ { // a matrix without cells may have any number of rows
		copy(o.cells[(rows.from+i)*o.cols+cols.from:], cells[i*cols.size():(i+1)*cols.size()])
	}
}

// overwriteEntries puts the items of a list of as many in a range, with any names, or any other value in one place.
func (in *interpreter) overwriteEntries(l *value, s span, v *value) {
	switch in.makeUnique(l); {
	case v.kind == list && len(v.items) == s.size():
		for i, item := range v.items {
			in.put(*l, s.from+i, retain(item))
			l.setName(s.from+i, v.nameOf(i))
		}
	case s.size() == 1:
		in.put(*l, s.from, take(v))
	default:
		in.fail("%s does not fit a range of %d entries", v.describe(), s.size())
	}
}
