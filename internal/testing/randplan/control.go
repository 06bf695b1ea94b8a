package randplan

import (
	"fmt"
	"slices"
)

// nests reports whether a block on x may open here.
func (b *builder) nests(x *variable) bool { return b.depth < 2 && x.cells() <= maxCells/8 }

// update writes the inside of a block, which takes v through a few operations and assigns the outcome to it.
func (b *builder) update(v *variable, assignment string) {
	outside := len(b.scope)
	b.depth++
	x := v
	for range 1 + b.IntN(2) {
		x = b.apply(x, true)
	}
	b.line(v.name+" = "+assignment, b.convert(x, v.elem))
	b.depth--
	// Parameters that the block introduced stay visible.
	b.scope = append(b.scope[:outside], slices.DeleteFunc(b.scope[outside:], func(v *variable) bool { return v.name[0] == 'v' })...)
	v.multiplied = v.multiplied || x.multiplied
}

// carried runs write on a copy of x, which the blocks that it opens may assign to.
func (b *builder) carried(x *variable, write func(v *variable)) *variable {
	if !b.nests(x) {
		return nil
	}
	v := b.define(x.shape, "%v", x)
	write(v)
	b.line("}")
	v.unused = true
	return v
}

func (b *builder) branch(x *variable) *variable {
	return b.carried(x, func(v *variable) {
		if b.oneIn(3) {
			b.line("if (%v > %d) {", x.rows, b.IntN(8))
		} else {
			b.line("if (%v > 0.3) {", b.operand(shape{}))
		}
		b.update(v, "%v")
		if b.oneIn(2) {
			b.line("} else {")
			b.update(v, "%v")
		}
	})
}

func (b *builder) forLoop(x *variable) *variable {
	return b.carried(x, func(v *variable) {
		b.line("for (i_%v in %s) {", v, pick(b, "1:3", "1:0", "2:2", "seq(5, 1, -2)", fmt.Sprintf("1:min(%v, 3)", x.rows)))
		b.update(v, "%v * 0.25 + i_"+v.name)
	})
}

func (b *builder) whileLoop(x *variable) *variable {
	return b.carried(x, func(v *variable) {
		b.line("i_%v = 0", v)
		b.line("while (i_%[1]v < 3 & max(abs(%[1]v)) > 0.3) {", v)
		b.line("  i_%v += 1", v)
		b.update(v, "%v * 0.25")
	})
}

// rowLoop updates a matrix row by row, each from the one before.
func (b *builder) rowLoop(x *variable) *variable {
	if x.cells()*x.rows.value > maxMultiplies/8 {
		return nil
	}
	return b.carried(x, func(v *variable) {
		b.line("for (i_%v in 2:%v) {", v, x.rows)
		b.line("  %[1]v[i_%[1]v, ] = %[1]v[i_%[1]v - 1, ] * 0.5 + %[2]v[i_%[1]v, ]", v, x)
	})
}
