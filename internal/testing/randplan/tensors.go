package randplan

import (
	"fmt"
	"slices"
)

// tensorOperations lists the operations on axes. Most take matrices too, and some make stacks of them.
func tensorOperations() []operation {
	return []operation{
		{Tensors, 8, takesStacks, (*builder).regroup},
		{Tensors, 8, takesStacks, (*builder).permute},
		{Tensors, 3, takesStacks, (*builder).viewChain},
		{Tensors, 3, takesStacks | keepsShape, (*builder).workPermuted},
		{Tensors, 3, takesStacks, (*builder).broadcastBoth},
		{Tensors, 3, takesStacks, (*builder).slice},
		{Tensors, 3, takesStacks, (*builder).gather},
		{Tensors, 2, takesStacks | keepsShape, (*builder).overwrite},
		{Tensors, 5, takesStacks, (*builder).reduceAxes},
		{Tensors, 3, takesStacks | keepsShape, (*builder).normaliseAxes},
		{Tensors, 2, takesStacks, (*builder).describeMatrices},
		{Tensors, 3, takesStacks | keepsShape, unary(slices.Concat(columnwise, triangles))},
		{Tensors, 1, takesStacks | keepsShape, (*builder).scaleBySizes},
		{Tensors, 6, takesStacks, (*builder).batchedProduct},
		{Tensors, 3, takesStacks, (*builder).joinStacks},
		{Tensors, 2, takesStacks | keepsShape, (*builder).attend},
		{Tensors | Control, 2, takesStacks | keepsShape, (*builder).axisLoop},
		{Tensors | Control, 1, takesStacks, (*builder).growingLoop},
	}
}

var triangles = []formula{{text: "lower.tri(target=%v, diag=TRUE, values=TRUE)"}, {text: "upper.tri(target=%v, diag=FALSE, values=TRUE)"}}

func (b *builder) shortSize() size { return pick(b, b.sizes[3:]...) }

// anyStack returns a shape of rank 3 or more.
func (b *builder) anyStack() shape {
	for {
		sizes := make([]size, pick(b, 3, 3, 3, 4, 4, 4, 5, 6, 3+b.IntN(maxRank-2)))
		for axis := range sizes {
			sizes[axis] = pick(b, b.shortSize(), b.shortSize(), b.shortSize(), pick(b, b.sizes...), pick(b, one, literal(2)))
			if axis >= len(sizes)-2 && !b.oneIn(3) {
				sizes[axis] = pick(b, b.sizes[:3]...)
			}
		}
		if s := shapeOf(sizes...); b.fits(s) && (!b.has(Large) || s.cells() > maxCells) {
			return s
		}
	}
}

// narrowed returns a shape that broadcasts to s.
func (b *builder) narrowed(s shape) shape {
	sizes := s.sizes()
	for axis := range sizes {
		if b.oneIn(3) {
			sizes[axis] = one
		}
	}
	return shapeOf(sizes[pick(b, 0, b.IntN(len(sizes)-1)):]...)
}

// broadcastShape returns a shape that broadcasts with s, and may be larger on some axes, and the shape of the two together.
func (b *builder) broadcastShape(s shape) (other, joint shape) {
	sizes := s.sizes()
	if len(sizes) < maxRank && b.oneIn(3) {
		sizes = slices.Insert(sizes, 0, one)
	}
	others := slices.Clone(sizes)
	for axis := range sizes {
		if sizes[axis] == one && !b.oneIn(3) {
			sizes[axis] = b.shortSize()
			others[axis] = sizes[axis]
		} else if b.oneIn(4) {
			others[axis] = one
		}
	}
	for len(others) > 2 && len(sizes) == s.rank() && others[0] == one && !b.oneIn(3) {
		others = others[1:]
	}
	return shapeOf(others...), shapeOf(sizes...)
}

func (b *builder) broadcastBoth(x *variable) *variable {
	other, joint := b.broadcastShape(x.shape)
	if !b.fits(joint) || other == x.shape {
		return nil
	}
	return b.define(joint, b.formula(arithmetic), x, b.operand(other))
}

// split returns sizes whose product is s: those that were merged into it, or else any two.
func (b *builder) split(s size) []size {
	if factors, ok := b.factors[s]; ok {
		return factors
	}
	if s.value == 0 {
		return []size{s}
	}
	divisor := literal(b.divisor(s.value))
	return pick(b, []size{divisor, derived(s, "%/%", divisor, s.value/divisor.value)}, []size{derived(s, "%/%", divisor, s.value/divisor.value), divisor})
}

func (b *builder) merged(outer, inner size) size {
	s := derived(outer, "*", inner, outer.value*inner.value)
	b.factors[s] = []size{outer, inner}
	return s
}

// regroup reshapes x: it splits and merges axes, adds some of size 1, and now and then exchanges sizes.
func (b *builder) regroup(x *variable) *variable {
	var factors, sizes []size
	for _, s := range x.sizes() {
		switch {
		case b.oneIn(3):
			factors = append(factors, b.split(s)...)
		case b.oneIn(8):
			factors = append(factors, one, s)
		default:
			factors = append(factors, s)
		}
	}
	if b.oneIn(6) {
		b.Shuffle(len(factors), func(i, j int) { factors[i], factors[j] = factors[j], factors[i] })
	}
	for _, s := range factors {
		if last := len(sizes) - 1; last >= 0 && (b.oneIn(3) || len(sizes) == maxRank) {
			sizes[last] = b.merged(sizes[last], s)
		} else {
			sizes = append(sizes, s)
		}
	}
	if len(sizes) == 1 {
		return b.define(matrix(sizes[0], one), "reshape(%v, [%v])", x, sizes[0])
	}
	if len(sizes) == 2 && x.cells() > 1 && b.oneIn(3) {
		return b.define(shapeOf(sizes...), "matrix(%v, %s)", x, list(sizes))
	}
	return b.reshaped(x, sizes...)
}

func (b *builder) reshaped(x *variable, sizes ...size) *variable {
	return b.define(shapeOf(sizes...), "reshape(%v, [%s])", x, list(sizes))
}

// anyAxes returns the axes of x, from 1, in a random order.
func (b *builder) anyAxes(x *variable) []int {
	axes := b.Perm(x.rank())
	for i := range axes {
		axes[i]++
	}
	return axes
}

func (b *builder) permute(x *variable) *variable { return b.permuted(x, b.anyAxes(x)) }

func (b *builder) permuted(x *variable, axes []int) *variable {
	var sizes []size
	for _, axis := range axes {
		sizes = append(sizes, x.sizes()[axis-1])
	}
	return b.define(shapeOf(sizes...), "permute(%v, [%s])", x, list(axes))
}

// viewChain rearranges x several times with no arithmetic between, so that the views must be composed.
func (b *builder) viewChain(x *variable) *variable {
	for range 2 + b.IntN(3) {
		x = pick(b, b.regroup, b.permute, b.permute, b.slice, b.transpose)(x)
	}
	return x
}

// workPermuted permutes x, works on it, and puts the axes back.
func (b *builder) workPermuted(x *variable) *variable {
	axes, inverse := b.anyAxes(x), make([]int, x.rank())
	for i, axis := range axes {
		inverse[axis-1] = i + 1
	}
	return b.permuted(b.apply(b.permuted(x, axes), true), inverse)
}

// gather indexes a stack by vectors, which may repeat an index, and by ranges.
func (b *builder) gather(x *variable) *variable {
	if !x.isStack() {
		return nil
	}
	sizes, subscripts, sure := x.sizes(), make([]string, x.rank()), b.IntN(x.rank())
	for axis, s := range sizes {
		switch {
		case s.value > 0 && (axis == sure || b.oneIn(3)):
			sizes[axis] = pick(b, s, literal(1+b.IntN(9)), pick(b, x.sizes()...))
			subscripts[axis] = fmt.Sprintf("(seq(1, %v) * %d) %%%% %v + 1", sizes[axis], 1+b.IntN(4), s)
		case b.oneIn(4):
			subscripts[axis], sizes[axis] = b.part(s)
		}
	}
	if !b.fits(shapeOf(sizes...)) {
		return nil
	}
	return b.define(shapeOf(sizes...), "%v[%s]", x, list(subscripts))
}

func (b *builder) reduceAxes(x *variable) *variable {
	sizes, axes, cells := x.sizes(), b.anyAxes(x)[:pick(b, 1, 1, 2, 1+b.IntN(x.rank()))], 1
	for _, axis := range axes {
		sizes[axis-1], cells = one, cells*sizes[axis-1].value
	}
	kinds := []string{"max(%v", "min(%v"}
	if !b.has(NoSums) {
		kinds = append(kinds, "sum(%v", "sum(%v", "mean(%v", "prod(1 + tanh(%v) / 64")
		if cells > 0 {
			kinds = append(kinds, pick(b, "var(%v", "sd(%v"))
		}
	}
	spelled := "[" + list(axes) + "]"
	if len(axes) == 1 && !b.oneIn(4) {
		spelled = list(axes)
	}
	return b.define(shapeOf(sizes...), pick(b, kinds...)+", axis=%s)", x, spelled)
}

func (b *builder) normaliseAxes(x *variable) *variable {
	return b.define(x.shape, pick(b, normalisations...), x, b.reduceAxes(x))
}

// describeMatrices applies the rarer aggregates of rows and of columns.
func (b *builder) describeMatrices(x *variable) *variable {
	if x.rows.value == 0 || x.cols.value == 0 || b.has(NoSums) {
		return nil
	}
	if b.oneIn(3) {
		return b.define(x.of(one, x.cols), pick(b, "colVars(%v)", "colSds(%v)", "colProds(1 + tanh(%v) / 64)"), x)
	}
	position := x.elem.String() + pick(b, "(rowIndexMax(%v))", "(rowIndexMin(%v))")
	return b.define(x.of(x.rows, one), pick(b, "rowVars(%v)", "rowSds(%v)", "rowProds(1 + tanh(%v) / 64)", position, position), x)
}

func (b *builder) scaleBySizes(x *variable) *variable {
	return b.define(x.shape, "%[1]v * (dim(%[1]v, %[2]d) - ncol(%[1]v)) + (length(%[1]v) + nrow(%[1]v)) %%%% 3", x, 1+b.IntN(x.rank()))
}

// batchedProduct multiplies x, on either side, by a stack that broadcasts with it. Either may be transposed.
func (b *builder) batchedProduct(x *variable) *variable {
	far := pick(b, pick(b, b.sizes...), pick(b, b.sizes...), x.rows, x.cols, one)
	form := pick(b, productForms(x.shape, far)...)
	other, joint := b.broadcastShape(x.shape)
	other, joint = other.of(form.other.rows, form.other.cols), joint.of(form.result.rows, form.result.cols)
	if joint.leading == x.leading && b.oneIn(4) {
		other = form.other
	}
	if !b.fits(other) || !b.fits(joint) || !b.affords(joint.of(x.rows, x.cols).cells()*far.value) || b.reorderable(x) || b.has(NoSums) {
		return nil
	}
	v := b.define(joint, form.formula, x, b.factor(other))
	v.multiplied = true
	return v
}

// affords reports whether the reference evaluator is quick enough for so many multiplications.
func (b *builder) affords(multiplies int) bool {
	return multiplies <= maxMultiplies || b.has(Large) && multiplies <= 8*maxMultiplies
}

func (b *builder) joinStacks(x *variable) *variable {
	extra := pick(b, pick(b, b.sizes...), b.shortSize(), one)
	other, joint := b.broadcastShape(x.shape)
	name := pick(b, "cbind", "rbind")
	if name == "cbind" {
		other, joint = other.of(x.rows, extra), joint.of(x.rows, derived(x.cols, "+", extra, x.cols.value+extra.value))
	} else {
		other, joint = other.of(extra, x.cols), joint.of(derived(x.rows, "+", extra, x.rows.value+extra.value), x.cols)
	}
	if !b.fits(joint) {
		return nil
	}
	return b.define(joint, pick(b, name+"(%v, %v)", name+"(%[2]v, %[1]v)"), x, b.operand(other))
}

// attend is attention with several heads, whose queries are x.
func (b *builder) attend(x *variable) *variable {
	keys := pick(b, x.rows, pick(b, b.sizes...))
	if x.rank() == maxRank || x.cols.value == 0 || keys.value == 0 || b.reorderable(x) || b.has(NoSums) {
		return nil
	}
	factors := b.split(x.cols)
	stack, heads, width := x.sizes()[:x.rank()-2], factors[0], factors[1]
	perHead := func(rows, cols size) shape { return shapeOf(slices.Concat(stack, []size{heads, rows, cols})...) }
	scores, memory := perHead(x.rows, keys), pick(b, x.of(keys, x.cols), x.of(keys, x.cols), matrix(keys, x.cols))
	if !b.fits(scores) || !b.fits(memory) || !b.affords(2*x.cells()*keys.value) {
		return nil
	}
	// swap exchanges the rows with the heads.
	swap := func(v *variable) *variable {
		axes := slices.Sorted(slices.Values(b.anyAxes(v)))
		slices.Reverse(axes[len(axes)-3 : len(axes)-1])
		return b.permuted(v, axes)
	}
	intoHeads := func(v *variable) *variable {
		return swap(b.reshaped(v, append(v.sizes()[:v.rank()-1], heads, width)...))
	}
	s := b.define(scores, "%v %%*%% t(%v) / sqrt(%v)", intoHeads(x), intoHeads(b.factor(memory)), width)
	if b.oneIn(3) {
		s = b.define(scores, "%v + %v", s, b.operand(b.narrowed(scores)))
	}
	e := b.define(scores, "exp(%[1]v - rowMaxs(%[1]v))", s)
	formula := pick(b, "(%[1]v / rowSums(%[1]v)) %%*%% %[2]v", "(%[1]v %%*%% %[2]v) / rowSums(%[1]v)")
	v := b.reshaped(swap(b.define(perHead(x.rows, width), formula, e, intoHeads(b.factor(memory)))), x.sizes()...)
	s.multiplied, e.multiplied, v.multiplied = true, true, true
	return v
}

// axisLoop updates x one index of an axis at a time, each from the one before.
func (b *builder) axisLoop(x *variable) *variable {
	axis := b.IntN(x.rank())
	if x.cells()*x.sizes()[axis].value > maxMultiplies/8 {
		return nil
	}
	at := func(subscript string) string {
		subscripts := make([]string, x.rank())
		subscripts[axis] = subscript
		return list(subscripts)
	}
	return b.carried(x, func(v *variable) {
		b.line("for (i_%[1]v in 2:dim(%[1]v, %[2]d)) {", v, axis+1)
		b.line("  %[1]v[%[3]s] = %[1]v[%[4]s] * 0.5 + %[2]v[%[3]s]", v, x, at("i_"+v.name), at("i_"+v.name+" - 1"))
	})
}

// growingLoop carries a tensor whose sizes change.
func (b *builder) growingLoop(x *variable) *variable {
	name, grown := "cbind", x.of(x.rows, derived(x.cols, "*", literal(3), 3*x.cols.value))
	if b.oneIn(2) {
		name, grown = "rbind", x.of(derived(x.rows, "*", literal(3), 3*x.rows.value), x.cols)
	}
	v := b.carried(x, func(v *variable) {
		b.line("for (i_%v in 1:2) {", v)
		b.line("  %[1]v = %[2]s(%[1]v * 0.5, %[3]v + i_%[1]v)", v, name, x)
	})
	if v != nil {
		v.shape = grown
	}
	return v
}
