package vir

import (
	"cmp"
	"math/bits"
	"slices"
)

// unzipRounds lists the shuffles of a horizontal reduction, one for each halving of the vector.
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
	return b.emitEach(Instr{Op: op}, x, y), b.emitEach(Instr{Op: op, Imm: 1}, x, y)
}

// EvenLanes returns the even lanes of x, and then those of y.
func (b *Builder) EvenLanes(x, y Vec) Vec {
	if b.VectorBytes() > 16 {
		x, y = b.unzip(UnzipBlocks, x, y)
	}
	evens, _ := b.unzip(UnzipLanes, x, y)
	return evens
}

// ReduceLanes is a horizontal reduction: it combines the lanes of each vector of x, and returns the result in every
// lane.
func (b *Builder) ReduceLanes(x Vec, combine func(x, y Vec) Vec) Vec {
	for _, op := range b.unzipRounds() {
		x = combine(b.unzip(op, x, x))
	}
	return x
}

// Lane returns a vector whose first lane is lane i of x.
func (b *Builder) Lane(x Vec, i int) Vec {
	for _, op := range b.unzipRounds()[:bits.Len(uint(i))] {
		x, i = b.emitEach(Instr{Op: op, Imm: int64(i & 1)}, x, x), i>>1
	}
	return x
}

// TransposeReduce reduces as many vectors as there are lanes, all at once: lane i of the result is the reduction of
// vector(i). That takes one combine for each vector, and gives the same bits as [Builder.ReduceLanes].
func (b *Builder) TransposeReduce(vector func(i int) Vec, combine func(x, y Vec) Vec) Vec {
	rounds := b.unzipRounds()
	var fold func(first, round int) Vec
	fold = func(first, round int) Vec {
		if round == 0 {
			return vector(first)
		}
		return combine(b.unzip(rounds[round-1], fold(first, round-1), fold(first+1<<(round-1), round-1)))
	}
	return fold(0, len(rounds))
}

// Gather reads one element for each lane, from its own address.
func (b *Builder) Gather(address func(lane int) Addr) Vec {
	return b.TransposeReduce(func(lane int) Vec { return b.Broadcast(address(lane)) }, func(even, _ Vec) Vec { return even })
}

// Transpose exchanges the lanes and the vectors of a bundle of up to as many vectors as there are lanes. The lanes that
// missing vectors would fill are unspecified. It takes fewer shuffles for fewer vectors, in or out.
func (b *Builder) Transpose(rows Vec) Vec {
	rounds := b.unzipRounds()
	if len(rows) < b.Lanes() {
		return b.unzipAll(append(slices.Clone(rows), make(Vec, b.Lanes()-len(rows))...), rounds)
	}
	// Shuffling 16-byte blocks first lets dead code elimination drop more when only some columns are read.
	// It permutes the vectors on the way in and out, which place makes up for.
	blocks := max(1, b.VectorBytes()/16)
	place := func(i int) int { return i%(len(rows)/blocks)*blocks + i/(len(rows)/blocks) }
	placed, columns := make(Vec, len(rows)), make(Vec, len(rows))
	for i, row := range rows {
		placed[place(i)] = row
	}
	slices.Reverse(rounds)
	placed = b.unzipAll(placed, rounds)
	for i := range columns {
		columns[i] = placed[place(i)]
	}
	return columns
}

// unzipAll takes the pairs of a bundle through each round. A vector that is missing is NoReg.
func (b *Builder) unzipAll(x Vec, rounds []Op) Vec {
	for _, op := range rounds {
		next := make(Vec, len(x))
		for i := range len(x) / 2 {
			if first := x[2*i]; first != NoReg {
				even, odd := b.unzip(op, Vec{first}, Vec{cmp.Or(x[2*i+1], first)})
				next[i], next[len(x)/2+i] = even[0], odd[0]
			}
		}
		x = next
	}
	return x
}
