package script

import (
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
)

func (in *interpreter) newList(names []string) value {
	return value{kind: list, object: &object{refCount: 1, names: names}}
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

// add takes an item for the end of a list that has one reference.
func (in *interpreter) add(l, item value) {
	in.reserve(itemBytes, "a list")
	in.heap.liveBytes += itemBytes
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

// makeUnique copies a matrix, a frame or a list unless this is the only reference to it, so that it can be changed. A matrix becomes dense.
func (in *interpreter) makeUnique(place *value) {
	in.makeDense(place)
	switch v := *place; {
	case v.refCount == 1 && v.base == nil && !v.lent:
	case v.kind == dataFrame:
		in.heap.set(place, in.newFrame(v.table.Copy()))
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
	if len(args) > 0 && !slices.Contains(l.names, "") && slices.Contains(in.library, in.function.module) {
		l.sortAsHashMap()
	}
	return l
}

// sortAsHashMap puts named entries in the order of Java's HashMap. SystemDS does, and its library relies on that.
func (o *object) sortAsHashMap() {
	buckets := uint32(16)
	for len(o.names) > int(buckets/4*3) {
		buckets *= 2
	}
	bucket := func(name string) int {
		hash := uint32(frame.HashCode(name))
		return int((hash ^ hash>>16) % buckets)
	}
	names, items := o.names, slices.Clone(o.items)
	o.names = slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return bucket(a) - bucket(b) })
	for i, name := range o.names {
		from := slices.Index(names, name)
		o.items[i], names[from] = items[from], ""
	}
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
		return in.recordOp(x, args)
	}
	switch v := unwrap(&args[0]); v.kind {
	case matrix, compressed, tall:
		return retain(*v)
	case storedFrame:
		return v.open(&blockfile.FrameRead{})
	case dataFrame:
		return in.frameToMatrix(v.table)
	case pending:
		from := v.origin
		in.heap.set(&args[0], retain(*v))
		m := in.recordOp(x, args)
		m.origin = from
		return m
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
