package randplan

import "fmt"

// part returns a subscript that is valid for the size, and the size that it selects.
func (b *builder) part(s size) (string, size) {
	if s.value == 0 {
		return "", s
	}
	from := 1 + b.IntN(s.value)
	switch b.IntN(4) {
	case 0:
		return fmt.Sprint(from), one
	case 1:
		to := from + b.IntN(s.value-from+1)
		return fmt.Sprintf("%d:%d", from, to), literal(to - from + 1)
	case 2:
		return fmt.Sprintf("%d:%v", from, s), derived(s, "-", literal(from-1), s.value-from+1)
	}
	return "", s
}

// window returns an index that is valid for x, and the shape that it selects.
func (b *builder) window(x *variable) (string, shape) {
	sizes, subscripts := x.sizes(), make([]string, x.rank())
	for axis := range sizes {
		if !x.isStack() || b.oneIn(2) {
			subscripts[axis], sizes[axis] = b.part(sizes[axis])
		}
	}
	return "[" + list(subscripts) + "]", shapeOf(sizes...)
}

func (b *builder) slice(x *variable) *variable {
	index, s := b.window(x)
	return b.define(s, "%v%s", x, index)
}

// overwrite assigns to a part of a copy of x.
func (b *builder) overwrite(x *variable) *variable {
	index, s := b.window(x)
	if x.isStack() && b.oneIn(4) {
		s = shape{}
	}
	for s.leading[0] == one && b.oneIn(2) {
		s = shapeOf(s.sizes()[1:]...)
	}
	y := b.convert(b.operand(s), x.elem)
	v := b.define(x.shape, "%v", x)
	b.line("%s%s = %v", v.name, index, y)
	v.multiplied = v.multiplied || y.multiplied
	return v
}

func (b *builder) join(x *variable) *variable {
	extra := pick(b, pick(b, b.sizes...), one)
	name, other, joined := "cbind", matrix(x.rows, extra), matrix(x.rows, derived(x.cols, "+", extra, x.cols.value+extra.value))
	if b.oneIn(2) {
		name, other, joined = "rbind", matrix(extra, x.cols), matrix(derived(x.rows, "+", extra, x.rows.value+extra.value), x.cols)
	}
	if !b.fits(joined) {
		return nil
	}
	return b.define(joined, pick(b, name+"(%v, %v)", name+"(%[2]v, %[1]v)"), x, b.operand(other))
}

func (b *builder) reshape(x *variable) *variable {
	if x.isCell() { // matrix would fill with it, and give no type
		return nil
	}
	s := matrix(x.cols, x.rows)
	if flat := derived(x.rows, "*", x.cols, x.cells()); flat.value <= 300 {
		s = pick(b, s, matrix(flat, one), matrix(one, flat))
	}
	return b.define(s, "matrix(%v, rows=%v, cols=%v%s)", x, s.rows, s.cols, pick(b, "", ", byrow=FALSE"))
}
