package vir

// These accesses take elements that are narrower than a lane. A partial one goes through private memory, which spares
// the back ends masks of several widths.

// LoadInts reads integers of so many bytes into the live lanes, and extends them. The other lanes are zero.
func (b *Builder) LoadInts(from Addr, bytes int, signed bool, part ActiveLanes) Vec {
	in := Instr{Op: LoadUnsigned, Imm: int64(bytes)}
	if signed {
		in.Op = LoadSigned
	}
	return b.loadNarrow(in, from, bytes, part)
}

// StoreInts writes the low bytes of each live lane of one vector.
func (b *Builder) StoreInts(to Addr, v Vec, bytes int, part ActiveLanes) {
	low := v[:1]
	if b.Target().SaturatingStores {
		low = b.And(low, b.Bits(1<<(8*bytes)-1))
	}
	b.storeNarrow(Instr{Op: StoreUnsigned, Imm: int64(bytes), Args: [3]Reg{low[0]}}, to, bytes, part)
}

const halfBytes = 2

// HasHalves reports whether the kernel can use [Builder.LoadHalves] and [Builder.StoreHalves].
func (b *Builder) HasHalves() bool { return b.kernel.Has(LoadHalf) }

// LoadHalves reads f16 elements into the live lanes of an f32 vector. The other lanes are zero.
func (b *Builder) LoadHalves(from Addr, part ActiveLanes) Vec {
	return b.loadNarrow(Instr{Op: LoadHalf}, from, halfBytes, part)
}

// StoreHalves writes the live lanes of one f32 vector as f16 elements.
func (b *Builder) StoreHalves(to Addr, v Vec, part ActiveLanes) {
	b.storeNarrow(Instr{Op: StoreHalf, Args: [3]Reg{v[0]}}, to, halfBytes, part)
}

func (b *Builder) loadNarrow(in Instr, from Addr, size int, part ActiveLanes) Vec {
	if in.Mem = from; !part.IsAll() {
		in.Mem = b.bounceBuffer()
		b.Store(in.Mem, b.Const(0), AllLanes)
		b.copyElements(in.Mem, from, part.Count, size)
	}
	return Vec{b.emit(in)}
}

func (b *Builder) storeNarrow(in Instr, to Addr, size int, part ActiveLanes) {
	if in.Mem = to; part.IsAll() {
		b.emit(in)
		return
	}
	in.Mem = b.bounceBuffer()
	b.emit(in)
	b.copyElements(to, in.Mem, part.Count, size)
}

// bounceBuffer returns one vector of private memory. All the accesses share it, since each is done with it at once.
func (b *Builder) bounceBuffer() Addr {
	if b.bounce.Base == NoReg {
		b.bounce = b.Reserve(b.VectorBytes())
	}
	return b.bounce
}

// copyElements copies at most a vector's count of elements, in pieces whose sizes are the binary digits of that count.
func (b *Builder) copyElements(to, from Addr, count Int, size int) {
	const word = 8
	bytes := b.IntMul(count, N(size))
	for piece := size; piece <= size*b.Lanes(); piece *= 2 {
		b.If(b.IntAnd(bytes, N(piece)).Is(NotEqual, N(0)), func() {
			start := b.RoundDown(bytes, 2*piece)
			for i := 0; i < piece; i += word {
				at := func(addr Addr) Addr { return b.Offset(b.Offset(addr, start), N(i)) }
				b.IntStore(at(to), b.IntLoad(at(from), min(piece, word)), min(piece, word))
			}
		})
	}
}
