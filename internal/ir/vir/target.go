package vir

import (
	"cmp"
	"slices"
)

// Target lists what an instruction set can do. The builder expands the operations that its target lacks,
// so a back end turns one instruction of the IR into about one of its own.
type Target struct {
	Name        string
	VectorBytes int // zero for one lane of either type
	Registers   int // vector registers

	// FastFMA says that a fused multiply-add is no slower than a multiply.
	FastFMA bool
	// MaskedMemory says that LoadPartial and StorePartial take a mask. Otherwise they take a count.
	MaskedMemory bool
	// NonTemporalStores selects StoreNonTemporal.
	NonTemporalStores bool
	// SaturatingStores says that the lanes of a StoreUnsigned must fit in its bytes.
	SaturatingStores bool
	// ExactMinMax selects Min and Max. Otherwise there are PseudoMin, PseudoMax and MulSub, as on x86.
	ExactMinMax bool
	// LaneMulAdd selects MulAddLane.
	LaneMulAdd bool
	// Exponents selects Scale, Exponent and Mantissa.
	Exponents bool
	// Mul64 selects BitsMul in an f64 kernel. Otherwise there is BitsMulWide.
	Mul64 bool
	// Halves selects LoadHalf and StoreHalf.
	Halves bool
	// LookupLanes is, by element type, the length of the longest table that Lookup takes.
	LookupLanes [2]int
	// BytePairs selects MulBytePairs.
	BytePairs bool
	// Dot selects DotBytes, or DotSigned and DotLane. Without them there are ExtendBytes and MulPairs.
	Dot Dot

	// Base is the target that this one adds a dot product to, and whose bits it gives. It is nil in [Targets].
	Base *Target
}

// The instruction sets.
var (
	AVX512 = &Target{
		Name: "avx512", VectorBytes: 64, Registers: 32,
		FastFMA: true, MaskedMemory: true, NonTemporalStores: true, Exponents: true, Halves: true,
		LookupLanes: [2]int{F32: 32, F64: 16}, BytePairs: true,
	}
	AVX2 = &Target{
		Name: "avx2", VectorBytes: 32, Registers: 16,
		FastFMA: true, MaskedMemory: true, NonTemporalStores: true, SaturatingStores: true, Halves: true, BytePairs: true,
	}
	NEON = &Target{Name: "neon", VectorBytes: 16, Registers: 32, FastFMA: true, ExactMinMax: true, LaneMulAdd: true, Mul64: true, Halves: true}
	Go   = &Target{Name: "go", Registers: 16, ExactMinMax: true, Mul64: true, Dot: MixedDot}

	AVX512VNNI = AVX512.extended("avx512vnni", MixedDot)
	AVXVNNI    = AVX2.extended("avxvnni", MixedDot)
	NEONDot    = NEON.extended("neondot", SignedDot)
)

func (t *Target) extended(name string, dot Dot) *Target {
	extension := *t
	extension.Name, extension.Dot, extension.Base = name, dot, t
	return &extension
}

// Targets lists the instruction sets, the widest first.
var Targets = []*Target{AVX512, AVX2, NEON, Go}

// Extensions lists the targets that have a Base. They differ from it only in kernels that multiply bytes.
var Extensions = []*Target{AVX512VNNI, AVXVNNI, NEONDot}

// All lists the targets, and then their extensions.
var All = slices.Concat(Targets, Extensions)

// Named returns the one of [All] that has a name, or nil.
func Named(name string) *Target {
	if i := slices.IndexFunc(All, func(t *Target) bool { return t.Name == name }); i >= 0 {
		return All[i]
	}
	return nil
}

// Family returns the target's Base, or else itself.
func (t *Target) Family() *Target { return cmp.Or(t.Base, t) }

// Lanes returns the number of elements in a vector.
func (t *Target) Lanes(e Elem) int { return max(1, t.VectorBytes/e.Size()) }

// Has reports whether the kernel's target has an operation, for its element type.
func (k *Kernel) Has(op Op) bool {
	switch t := k.Target; op {
	case Min, Max:
		return t.ExactMinMax
	case PseudoMin, PseudoMax, MulSub:
		return !t.ExactMinMax
	case StoreNonTemporal:
		return t.NonTemporalStores
	case MulAddLane:
		return t.LaneMulAdd
	case Scale, Exponent, Mantissa:
		return t.Exponents
	case Lookup:
		return t.LookupLanes[k.Elem] > 0
	case LoadPartial, StorePartial, UnzipLanes:
		return k.Lanes() > 1
	case UnzipBlocks:
		return t.VectorBytes > 16
	case LoadWiden, StoreNarrow:
		return k.Elem == F64
	case IntToFloat, FloatToInt:
		return k.Elem == F32
	case LoadHalf, StoreHalf:
		return k.Elem == F32 && t.Halves
	case DotBytes:
		return k.Elem == F32 && t.Dot == MixedDot
	case DotSigned, DotLane:
		return k.Elem == F32 && t.Dot == SignedDot
	case ExtendBytes, MulPairs:
		return k.Elem == F32 && t.Dot == NoDot
	case MulBytePairs:
		return k.Elem == F32 && t.Dot == NoDot && t.BytePairs
	case BitsMul:
		return k.Elem == F32 || t.Mul64
	case BitsMulWide:
		return k.Elem == F64 && !t.Mul64
	}
	return true
}
