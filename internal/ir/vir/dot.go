package vir

// Dot is the kind of instruction that a target has for the dot product of the four bytes in a lane.
type Dot uint8

// The kinds.
const (
	NoDot     Dot = iota
	MixedDot      // DotBytes, as x86's VNNI
	SignedDot     // DotSigned, as Arm's SDOT
)

// ByteSigns is the sign bits of the bytes in a lane. Flipping them takes 128 from unsigned ones.
const ByteSigns = 0x8080_8080

// DotBytes adds to each lane of sum the products of its four unsigned bytes in u with its four signed bytes in s. It is
// exact on every target, in an f32 kernel.
func (b *Builder) DotBytes(u, s, sum Vec) Vec {
	switch b.Target().Dot {
	case MixedDot:
		return b.emitEach(Instr{Op: DotBytes}, u, s, sum)
	case SignedDot:
		signs := b.Bits(ByteSigns)
		return b.BitsSub(b.DotSigned(b.Xor(u, signs), s, sum), b.DotSigned(signs, s, b.Bits(0)))
	}
	for parity := range 2 {
		sum = b.DotPairs(b.ExtendBytes(u, parity, false), b.ExtendBytes(s, parity, true), sum)
	}
	return sum
}

// DotNibbles is [Builder.DotBytes] for unsigned bytes that are below 16.
func (b *Builder) DotNibbles(u, s, sum Vec) Vec {
	switch {
	case b.kernel.Has(DotSigned):
		return b.DotSigned(u, s, sum)
	case b.kernel.Has(MulBytePairs):
		return b.DotSaturating(u, s, 1, sum)
	}
	return b.DotBytes(u, s, sum)
}

// DotSaturating is [Builder.DotBytes] with the sum of each pair of products held to 16 bits, and then multiplied by a
// sign. It needs [Target.BytePairs].
func (b *Builder) DotSaturating(u, s Vec, sign int16, sum Vec) (sums Vec) {
	signs := b.Bits(uint64(uint16(sign)) * 0x0001_0001)
	for i := range max(len(u), len(s), len(sum)) {
		sums = append(sums, b.DotPairs(b.emitEach(Instr{Op: MulBytePairs}, u.At(i), s.At(i)), signs, sum.At(i))...)
	}
	return sums
}

// DotSigned is [Builder.DotBytes] for bytes that are all signed. It needs [SignedDot].
func (b *Builder) DotSigned(x, y, sum Vec) Vec { return b.emitEach(Instr{Op: DotSigned}, x, y, sum) }

// DotLane is [Builder.DotSigned] with one lane of y.
func (b *Builder) DotLane(x, y Vec, lane int, sum Vec) Vec {
	return b.emitEach(Instr{Op: DotLane, Imm: int64(lane)}, x, y, sum)
}

// ExtendBytes returns the even (parity 0) or the odd bytes of x as 16-bit integers, for [Builder.DotPairs].
func (b *Builder) ExtendBytes(x Vec, parity int, signed bool) Vec {
	if signed {
		return b.emitEach(Instr{Op: ExtendBytes, Imm: int64(parity)}, x)
	}
	if parity == 1 {
		x = b.BitsShr(x, 8)
	}
	return b.And(x, b.Bits(0x00ff_00ff))
}

// DotPairs adds to each lane of sum the products of its two 16-bit integers in x and in y, each of which must fit in 16
// bits. It takes one vector at a time, so that it needs a single spare register.
func (b *Builder) DotPairs(x, y, sum Vec) (sums Vec) {
	for i := range max(len(x), len(y), len(sum)) {
		sums = append(sums, b.BitsAdd(sum.At(i), b.emitEach(Instr{Op: MulPairs}, x.At(i), y.At(i)))...)
	}
	return sums
}
