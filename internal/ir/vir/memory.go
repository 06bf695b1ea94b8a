package vir

import "slices"

// ArgAddr returns the place of argument i in the block.
func ArgAddr(i int) Addr { return Addr{Base: Block, Disp: int32(ArgsOffset + 8*i)} }

// IntArg returns argument i, an integer or an address.
func (b *Builder) IntArg(i int) Int { return Int{reg: b.emit(Instr{Op: IntArg, Mem: ArgAddr(i)})} }

// ScalarArg returns argument i, an element, in each lane.
func (b *Builder) ScalarArg(i int) Vec { return Vec{b.emit(Instr{Op: ScalarArg, Mem: ArgAddr(i)})} }

// At returns the address base plus the offsets.
func (b *Builder) At(base Int, offsets ...Int) Addr {
	addr := Addr{Base: b.inReg(base)}
	for _, offset := range offsets {
		addr = b.Offset(addr, offset)
	}
	return addr
}

// Offset returns an address some bytes further on.
func (b *Builder) Offset(addr Addr, by Int) Addr {
	switch disp := int64(addr.Disp) + by.value; {
	case by.reg == NoReg && fitsImm(disp):
		addr.Disp = int32(disp)
	case addr.Index == NoReg:
		addr.Index = b.inReg(by)
	default:
		addr.Index = b.IntAdd(Int{reg: addr.Index}, by).reg
	}
	return addr
}

// IntLoad reads an integer of 1, 2, 4 or 8 bytes.
func (b *Builder) IntLoad(from Addr, bytes int) Int {
	return Int{reg: b.emit(Instr{Op: IntLoad, Mem: from, Imm: int64(bytes)})}
}

// IntStore writes an integer of 1, 2, 4 or 8 bytes.
func (b *Builder) IntStore(to Addr, x Int, bytes int) {
	b.emit(Instr{Op: IntStore, Mem: to, Args: [3]Reg{b.inReg(x)}, Imm: int64(bytes)})
}

// TableAddr returns the address of a constant array, given as the bits of its elements.
func (b *Builder) TableAddr(elements []uint64) Int {
	return Int{reg: b.emit(Instr{Op: TableAddr, Imm: b.table(elements)})}
}

// TableVec returns a constant vector, given as the bits of its elements.
func (b *Builder) TableVec(elements []uint64) Vec {
	return Vec{b.emit(Instr{Op: TableVec, Imm: b.table(elements)})}
}

func (b *Builder) table(elements []uint64) int64 {
	k := b.kernel
	i := slices.IndexFunc(k.Tables, func(t []uint64) bool { return slices.Equal(t, elements) })
	if i < 0 {
		i, k.Tables = len(k.Tables), append(k.Tables, elements)
	}
	return int64(i)
}

// ActiveLanes says which lanes of a vector take part, as in a loop's tail: the first Count, at least one. The zero
// value is [AllLanes].
type ActiveLanes struct {
	Count Int
	Mask  Mask
}

// AllLanes makes every lane active.
var AllLanes = ActiveLanes{}

// IsAll reports whether every lane is known to be active.
func (p ActiveLanes) IsAll() bool { return p.Mask == nil }

// FirstLanes returns the first count lanes. The count is at least 1, and at most the lanes of a vector.
func (b *Builder) FirstLanes(count Int) ActiveLanes {
	if count == N(b.Lanes()) || b.Lanes() == 1 {
		return AllLanes
	}
	var counts Vec
	if n, known := count.Known(); known {
		counts = b.Bits(uint64(n))
	} else {
		counts = b.Splat(count)
	}
	return ActiveLanes{count, b.BitsGreater(counts, b.LaneIndices())}
}

// LaneIndices returns the integers 0, 1, 2, ... across the lanes.
func (b *Builder) LaneIndices() Vec {
	numbers := make([]uint64, b.Lanes())
	for i := range numbers {
		numbers[i] = uint64(i)
	}
	return b.TableVec(numbers)
}

func (b *Builder) partial(in Instr, active ActiveLanes) Reg {
	in.Imm, in.Args[1] = active.Count.value, active.Count.reg
	if b.Target().MaskedMemory {
		in.Args[1] = active.Mask[0]
	}
	return b.emit(in)
}

// Load reads the active lanes of a vector. The others are zero.
func (b *Builder) Load(from Addr, active ActiveLanes) Vec {
	if active.IsAll() {
		return Vec{b.emit(Instr{Op: Load, Mem: from})}
	}
	return Vec{b.partial(Instr{Op: LoadPartial, Mem: from}, active)}
}

// Store writes the active lanes of one vector.
func (b *Builder) Store(to Addr, v Vec, active ActiveLanes) {
	switch {
	case active.IsAll():
		b.emit(Instr{Op: Store, Mem: to, Args: [3]Reg{v[0]}})
	case active.Count == N(1):
		b.StoreFirst(to, v)
	default:
		b.partial(Instr{Op: StorePartial, Mem: to, Args: [3]Reg{v[0]}}, active)
	}
}

// StoreNonTemporal writes one vector to aligned memory, bypassing the cache. It needs [Target.NonTemporalStores].
func (b *Builder) StoreNonTemporal(to Addr, v Vec) {
	b.emit(Instr{Op: StoreNonTemporal, Mem: to, Args: [3]Reg{v[0]}})
}

// Broadcast reads one element into each lane.
func (b *Builder) Broadcast(from Addr) Vec { return Vec{b.emit(Instr{Op: Broadcast, Mem: from})} }

// StoreFirst writes the first lane of one vector.
func (b *Builder) StoreFirst(to Addr, v Vec) {
	b.emit(Instr{Op: StoreFirst, Mem: to, Args: [3]Reg{v[0]}})
}

// Prefetch hints that memory will be read soon.
func (b *Builder) Prefetch(addr Addr) { b.emit(Instr{Op: Prefetch, Mem: addr}) }

// PrefetchFar hints that memory will be read later, and may have to come from main memory.
func (b *Builder) PrefetchFar(addr Addr) { b.emit(Instr{Op: PrefetchFar, Mem: addr}) }

// LoadWiden reads f32 elements into the active lanes of an f64 vector.
func (b *Builder) LoadWiden(from Addr, active ActiveLanes) Vec {
	if !active.IsAll() {
		bounce := b.Reserve(b.VectorBytes())
		b.Store(bounce, b.Const(0), AllLanes)
		b.copyF32(bounce, from, active.Count)
		from = bounce
	}
	return Vec{b.emit(Instr{Op: LoadWiden, Mem: from})}
}

// StoreNarrow writes the active lanes of one f64 vector as f32 elements.
func (b *Builder) StoreNarrow(to Addr, v Vec, active ActiveLanes) {
	if active.IsAll() {
		b.emit(Instr{Op: StoreNarrow, Mem: to, Args: [3]Reg{v[0]}})
		return
	}
	bounce := b.Reserve(b.VectorBytes())
	b.StoreNarrow(bounce, v, AllLanes)
	b.copyF32(to, bounce, active.Count)
}

// copyF32 moves a conversion's tail one element at a time, which spares the back ends masks of two widths.
func (b *Builder) copyF32(to, from Addr, count Int) {
	const size = 4
	b.For(N(0), b.IntMul(count, N(size)), N(size), func(i Int) {
		b.IntStore(b.Offset(to, i), b.IntLoad(b.Offset(from, i), size), size)
	})
}
