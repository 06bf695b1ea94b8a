package script

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/suggest"
	"github.com/opcc/opcc/internal/syntax"
	"github.com/opcc/opcc/internal/trace"
	"github.com/opcc/opcc/status"
)

func (in *interpreter) newList(names []string) value {
	return value{kind: list, object: &object{holders: 1, names: names}}
}

func (o *object) nameOf(i int) string {
	if i < len(o.names) {
		return o.names[i]
	}
	return ""
}

// setName names an item, unless the name is empty.
func (o *object) setName(i int, name string) {
	if name != "" {
		o.names = append(o.names, make([]string, max(i+1-len(o.names), 0))...)
		o.names[i] = name
	}
}

// add takes an item for the end of a list that has one holder.
func (in *interpreter) add(l, item value) {
	in.reserve(itemBytes, "a list")
	in.heap.held += itemBytes
	l.items = append(l.items, value{})
	in.put(l, len(l.items)-1, item)
}

func (in *interpreter) put(l value, i int, item value) {
	if item.literal = false; item.kind == list {
		if l.nesting = max(l.nesting, item.nesting+1); l.nesting > syntax.MaxNesting {
			in.failWith(status.OutOfMemory, "lists nest more than %d deep", syntax.MaxNesting)
		}
	}
	in.heap.set(&l.items[i], item)
}

// extend adds a range of one list to another, with the names.
func (in *interpreter) extend(l, from value, s span) value {
	for i := s.from; i < s.to; i++ {
		l.setName(len(l.items), from.nameOf(i))
		in.add(l, retain(from.items[i]))
	}
	return l
}

// own makes the matrix or the list in a place one that nothing else holds. A matrix becomes dense.
func (in *interpreter) own(place *value) {
	in.makeDense(place)
	switch v := *place; {
	case v.holders == 1:
	case v.kind == list:
		in.heap.set(place, in.extend(in.newList(nil), v, span{0, len(v.items)}))
	default:
		in.heap.set(place, in.copyOf(v.cells, v.rows, v.cols))
	}
}

// unwrap returns the item in a list of one, and any other value as it is.
func unwrap(v *value) *value {
	for v.kind == list && len(v.items) == 1 {
		v = &v.items[0]
	}
	return v
}

func applyList(in *interpreter, x *expr, args []value) value {
	l := in.newList(in.labels(x))
	for i := range args {
		in.add(l, take(&args[i]))
	}
	return l
}

func applyAsList(in *interpreter, _ *expr, args []value) value {
	if len(args) != 1 || args[0].kind != list {
		in.fail("as.list takes one list")
	}
	if items := args[0].items; len(items) == 1 && items[0].kind == list {
		return retain(items[0])
	}
	return take(&args[0])
}

// applyAsMatrix gives a list's one matrix, or its scalars as a column.
func applyAsMatrix(in *interpreter, x *expr, args []value) value {
	if len(args) != 1 {
		return in.postpone(x, args)
	}
	switch v := unwrap(&args[0]); v.kind {
	case matrix:
		return retain(*v)
	case pending:
		in.heap.set(&args[0], retain(*v))
		return in.postpone(x, args)
	case list:
		column := in.newMatrix(len(v.items), 1)
		for i := range v.items {
			column.cells[i] = in.number(&v.items[i], "as.matrix of a list").float()
		}
		return column
	default:
		return in.copyOf([]float64{in.convert(*v, double).float()}, 1, 1)
	}
}

func applyAppend(in *interpreter, x *expr, args []value) value {
	switch {
	case len(args) >= 2 && args[0].kind == list:
		in.own(&args[0])
		for i := range args[1:] {
			in.add(args[0], take(&args[1+i]))
		}
		return take(&args[0])
	case len(args) == 2 && anyOf(text, args):
		return in.join(in.scalar(&args[0], "append").String()+"\n", in.scalar(&args[1], "append").String())
	}
	return in.postpone(x, args)
}

// joinLists returns cbind or rbind, for which a list stands for its matrices. Lists join into a list, and strings as in append.
func joinLists(sideways bool) operation {
	return func(in *interpreter, x *expr, args []value) value {
		if !anyOf(list, args) {
			return applyAppend(in, x, args)
		}
		if len(args) > 1 && args[0].kind == list {
			return in.concatenate(args)
		}
		var parts []value
		for i := range args {
			if in.force(&args[i]); args[i].kind == list {
				in.forceAll(args[i].items)
				parts = append(parts, args[i].items...)
			} else {
				parts = append(parts, args[i])
			}
		}
		return in.joinMatrices(x.call().Name, parts, sideways)
	}
}

func (in *interpreter) concatenate(args []value) value {
	in.own(&args[0])
	for i, v := range args[1:] {
		if v.kind == list {
			in.extend(args[0], v, span{0, len(v.items)})
		} else {
			in.add(args[0], take(&args[1+i]))
		}
	}
	return take(&args[0])
}

func (in *interpreter) joinMatrices(name string, parts []value, sideways bool) value {
	var rows, cols span
	places := make([][2]span, len(parts))
	for i, part := range parts {
		if part.kind != matrix || sideways && part.rows != parts[0].rows || !sideways && part.cols != parts[0].cols {
			in.fail("%s cannot join %s to %s", name, part.describe(), parts[0].describe())
		}
		if sideways {
			rows, cols = span{0, part.rows}, span{cols.to, cols.to + part.cols}
		} else {
			rows, cols = span{rows.to, rows.to + part.rows}, span{0, part.cols}
		}
		places[i] = [2]span{rows, cols}
	}
	joined := in.newMatrix(rows.to, cols.to)
	for i, part := range parts {
		part = retain(part)
		in.makeDense(&part)
		joined.paste(places[i][0], places[i][1], part.cells)
		in.heap.release(part)
	}
	return joined
}

func applyRemove(in *interpreter, x *expr, args []value) value {
	if len(args) != 2 || args[0].kind != list {
		in.fail("remove takes a list and a position")
	}
	l, results := args[0], in.newList(nil)
	at := in.listSpan(l, args[1:])
	in.add(results, in.extend(in.extend(in.newList(nil), l, span{0, at.from}), l, span{at.to, len(l.items)}))
	if entry := l.items[at.from]; entry.kind == list {
		in.add(results, retain(entry))
	} else {
		in.add(results, in.extend(in.newList(nil), l, at))
	}
	return in.results(x, "remove", results)
}

// listSpan returns the items that one or two positions or names pick.
func (in *interpreter) listSpan(l value, bounds []value) span {
	for i := range bounds {
		if in.force(&bounds[i]); bounds[i].kind == text {
			name := bounds[i].text
			if bounds[i] = intValue(slices.Index(l.names, name) + 1); bounds[i].int() == 0 || name == "" {
				in.fail("the list has no entry named %q%s", name, suggest.Hint(name, l.names))
			}
		}
	}
	return in.span(bounds, len(l.items), "entry", l)
}

func applyToString(in *interpreter, x *expr, args []value) value {
	if len(args) != 1 || args[0].kind == matrix || args[0].kind == pending {
		return in.postpone(x, args)
	}
	return textValue(in.layOut(x, &args[0]))
}

// layOut returns any value as text, with a line for each entry of a list.
func (in *interpreter) layOut(x *expr, v *value) string {
	switch in.force(v); v.kind {
	case matrix:
		in.sites++
		site := &syntax.Call{At: syntax.At{Pos: x.pos}, Name: "TOSTRING", Args: []syntax.Arg{{Value: operandName(x, 0)}}}
		table := in.postpone(&expr{pos: x.pos, site: trace.Site{ID: in.sites, Expr: site, Results: 1}}, []value{retain(*v)})
		return in.scalar(&table, "toString").text
	case list:
		var lines strings.Builder
		for i := range v.items {
			in.stopIfCancelled()
			entry := strings.TrimSuffix(in.layOut(x, &v.items[i]), "\n")
			in.reserve(lines.Len()+len(entry), "a string")
			fmt.Fprintf(&lines, "[%s] %s\n", cmp.Or(v.nameOf(i), strconv.Itoa(i+1)), strings.ReplaceAll(entry, "\n", "\n    "))
		}
		return lines.String()
	}
	return v.String()
}
