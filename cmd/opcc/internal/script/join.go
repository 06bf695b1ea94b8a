package script

import (
	"cmp"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
)

func applyAppend(in *interpreter, x *expr, args []value) value {
	switch {
	case len(args) >= 2 && args[0].kind == list:
		in.makeUnique(&args[0])
		for i, v := range args[1:] {
			if v.kind == list && len(v.items) == 1 { // which is how an entry is given a name
				in.extend(args[0], v, span{0, 1})
			} else {
				in.add(args[0], take(&args[1+i]))
			}
		}
		return take(&args[0])
	case len(args) == 2 && anyOf(text, args):
		return in.join(in.scalar(&args[0], "append").String()+"\n", in.scalar(&args[1], "append").String())
	}
	return applyDirectedAppend(in, x, args)
}

// applyDirectedAppend takes append(A, B, cbind=…) for cbind or rbind.
func applyDirectedAppend(in *interpreter, x *expr, args []value) value {
	if given := x.call().Args; len(args) == 3 && len(given) == 3 && args[2].kind == boolean && x.call().Name == "append" &&
		given[0].Name+given[1].Name == "" && cmp.Or(given[2].Name, "cbind") == "cbind" {
		if sideways := args[2].word != 0; in.canExtend(args[:2], sideways) {
			return in.extendMatrix(args[:2], sideways)
		}
	}
	return in.recordOp(x, args)
}

// joinLists returns cbind or rbind, for which a list stands for its matrices. Lists join into a list, and strings as in append.
func joinLists(sideways bool) operation {
	return func(in *interpreter, x *expr, args []value) value {
		if in.canExtend(args, sideways) {
			return in.extendMatrix(args, sideways)
		}
		if anyOf(dataFrame, args) && !anyOf(list, args) {
			return in.joinFrames(x.call().Name, args, sideways)
		}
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
		if anyOf(dataFrame, parts) {
			for _, part := range parts {
				retain(part)
			}
			defer in.heap.releaseAll(parts)
			return in.joinFrames(x.call().Name, parts, sideways)
		}
		return in.joinMatrices(x.call().Name, parts, sideways)
	}
}

// canExtend reports whether the matrices are dense, and join by appending their cells to those of the first.
func (in *interpreter) canExtend(args []value, sideways bool) bool {
	if len(args) < 2 || args[0].kind != matrix || args[0].sparse != nil || sideways && args[0].rows != 1 {
		return false
	}
	in.settleAll(args[1:])
	return !slices.ContainsFunc(args[1:], func(v value) bool {
		return v.kind != matrix || v.sparse != nil || scalar.Choose(sideways, v.rows != 1, v.cols != args[0].cols)
	})
}

func (in *interpreter) extendMatrix(args []value, sideways bool) value {
	rows, cols := args[0].rows, args[0].cols
	for _, part := range args[1:] {
		if sideways {
			cols += part.cols
		} else {
			rows = scalar.AddInts(rows, part.rows)
		}
	}
	m := in.grow(take(&args[0]), rows, cols)
	for _, part := range args[1:] {
		m.cells = append(m.cells, part.cells...)
	}
	m.rows, m.cols = rows, cols
	return m
}

func (in *interpreter) concatenate(args []value) value {
	in.makeUnique(&args[0])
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
	positions := make([][2]span, len(parts))
	for i, part := range parts {
		if part.kind != matrix || sideways && part.rows != parts[0].rows || !sideways && part.cols != parts[0].cols {
			in.fail("%s cannot join %s to %s", name, part.describe(), parts[0].describe())
		}
		if sideways {
			rows, cols = span{0, part.rows}, span{cols.to, scalar.AddInts(cols.to, part.cols)}
		} else {
			rows, cols = span{rows.to, scalar.AddInts(rows.to, part.rows)}, span{0, part.cols}
		}
		positions[i] = [2]span{rows, cols}
	}
	joined := in.newMatrix(rows.to, cols.to)
	for i, part := range parts {
		part = retain(part)
		in.makeDense(&part)
		joined.paste(positions[i][0], positions[i][1], part.cells)
		in.heap.release(part)
	}
	return joined
}
