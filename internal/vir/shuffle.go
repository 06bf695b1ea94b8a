package vir

import "math/bits"

// unzipRounds lists the shuffles that, one after another, bring the lanes of a vector together.
func (b *Builder) unzipRounds() []Op {
	var rounds []Op
	for span := b.Elem().Size(); span < b.VectorBytes(); span *= 2 {
		if span < 16 {
			rounds = append(rounds, UnzipLanes)
		} else {
			rounds = append(rounds, UnzipBlocks)
		}
	}
	return rounds
}

func (b *Builder) unzip(op Op, x, y Vec) (even, odd Vec) {
	return b.each(Instr{Op: op}, x, y), b.each(Instr{Op: op, Imm: 1}, x, y)
}

// Evens returns the even lanes of x, and then those of y.
func (b *Builder) Evens(x, y Vec) Vec {
	if b.VectorBytes() > 16 {
		x, y = b.unzip(UnzipBlocks, x, y)
	}
	evens, _ := b.unzip(UnzipLanes, x, y)
	return evens
}

// Across joins the lanes of each vector of x, and returns the outcome in every lane.
func (b *Builder) Across(x Vec, join func(x, y Vec) Vec) Vec {
	for _, op := range b.unzipRounds() {
		x = join(b.unzip(op, x, x))
	}
	return x
}

// Lane returns a vector whose first lane is lane i of x.
func (b *Builder) Lane(x Vec, i int) Vec {
	for _, op := range b.unzipRounds()[:bits.Len(uint(i))] {
		x, i = b.each(Instr{Op: op, Imm: int64(i & 1)}, x, x), i>>1
	}
	return x
}

// Fold joins the lanes of as many vectors as there are lanes: lane i of the result is the outcome for vector(i).
// That takes one join for each vector, and gives the same bits as [Builder.Across].
func (b *Builder) Fold(vector func(i int) Vec, join func(x, y Vec) Vec) Vec {
	rounds := b.unzipRounds()
	var fold func(first, round int) Vec
	fold = func(first, round int) Vec {
		if round == 0 {
			return vector(first)
		}
		return join(b.unzip(rounds[round-1], fold(first, round-1), fold(first+1<<(round-1), round-1)))
	}
	return fold(0, len(rounds))
}

// Transpose exchanges the lanes and the vectors of a bundle of as many vectors as there are lanes.
func (b *Builder) Transpose(rows Vec) Vec {
	for _, op := range b.unzipRounds() {
		next := make(Vec, len(rows))
		for i := range len(rows) / 2 {
			even, odd := b.unzip(op, rows.At(2*i), rows.At(2*i+1))
			next[i], next[len(rows)/2+i] = even[0], odd[0]
		}
		rows = next
	}
	return rows
}
