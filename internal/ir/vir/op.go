package vir

import "iter"

// Op is an operation. In its comment a, b and c are Instr.Args, and mem is the memory at Instr.Mem.
type Op uint8

// The operations. Where an integer operation lacks b, it takes Imm, which fits in 32 bits.
const (
	Invalid Op = iota
	Move       // a, of any class

	IntConst  // Imm, of 64 bits
	IntAdd    // a + b
	IntSub    // a - b
	IntMul    // a * b
	IntAnd    // a & b
	IntShl    // a << Imm
	IntShr    // a >> Imm, keeping the sign
	IntMin    // min(a, b); b is never absent
	IntMax    // max(a, b); b is never absent
	IntArg    // the eight bytes of mem, an argument that never changes
	IntLoad   // the Imm bytes of mem, 1, 2, 4 or 8, extended with zeros
	IntStore  // the Imm bytes of mem, 1, 2, 4 or 8, become the low bytes of a
	TableAddr // the address of Kernel.Tables[Imm]

	Const            // the bits Imm in each lane
	TableVec         // Kernel.Tables[Imm], which is one vector long
	Splat            // the low bits of the integer a in each lane
	ScalarArg        // the element at mem in each lane: an argument that never changes
	Broadcast        // the element at mem in each lane
	Load             // the vector at mem
	LoadPartial      // the first n elements at mem, then zeros; the rest of mem is not touched
	LoadWiden        // in an f64 kernel, one f32 at mem for each lane
	LoadSigned       // one integer of Imm bytes at mem for each lane, which is wider, extended with its sign
	LoadUnsigned     // the same, extended with zeros
	LoadHalf         // in an f32 kernel, one f16 at mem for each lane
	Store            // mem = a
	StoreNonTemporal // mem = a, past the cache; mem is aligned to a vector. Other threads see it once the kernel has returned
	StorePartial     // the first n elements of mem = a. In both, Imm is n, or 0 if unknown; b is the mask or, if Imm is 0, n
	StoreFirst       // the element at mem = lane 0 of a
	StoreNarrow      // in an f64 kernel, one f32 at mem for each lane = a; Dst is a spare register for the back end
	StoreUnsigned    // one integer of Imm bytes at mem for each lane = the low bytes of a; Dst is a spare
	StoreHalf        // in an f32 kernel, one f16 at mem for each lane = a, rounded to even; Dst is a spare
	Prefetch         // hints that mem will be read; any address will do
	PrefetchFar      // the same, but brings it no nearer than the second-level cache

	Add        // a + b
	Sub        // a - b
	Mul        // a * b
	Div        // a / b
	Sqrt       // the square root of a
	MulAdd     // a*b + c, rounded once
	NegMulAdd  // c - a*b, rounded once
	MulSub     // a*b - c, rounded once
	MulAddLane // a*(lane Imm of b) + c, rounded once
	Min        // as Go's min: NaN wins, and -0 is below +0
	Max        // as Go's max
	PseudoMin  // a if a < b, else b, as x86's MINPS
	PseudoMax  // a if a > b, else b
	Round      // a, rounded to an integer in the Rounding Imm
	Scale      // a * 2^floor(b), as VSCALEF
	Exponent   // floor(log2 |a|), as VGETEXP
	Mantissa   // a, scaled by a power of two into an interval, as VGETMANT with the control byte Imm

	And         // the bits a & b
	Or          // the bits a | b
	Xor         // the bits a ^ b
	AndNot      // the bits a &^ b
	BitsAdd     // a + b, with the lanes read as integers
	BitsSub     // a - b, likewise
	BitsMul     // the low half of a * b, likewise
	BitsMulWide // in an f64 kernel, the product of the low halves of a and b, read as unsigned integers
	BitsShl     // a << Imm in each lane
	BitsShr     // a >> Imm in each lane, filling with zeros

	// Products of bytes, in an f32 kernel.

	DotBytes     // c + the products of the four unsigned bytes of a with the four signed bytes of b
	DotSigned    // the same, with the bytes of a signed too
	DotLane      // DotSigned with lane Imm of b
	ExtendBytes  // the even (Imm 0) or odd (Imm 1) bytes of a, each extended with its sign to 16 bits
	MulPairs     // the sum of the products of the two 16-bit integers of a and of b; each product must fit in 16 bits
	MulBytePairs // in each 16 bits, the sum of the products of two unsigned bytes of a and signed ones of b, saturated

	IntToFloat // in an f32 kernel, the float nearest to the signed integer a
	FloatToInt // in an f32 kernel, a without its fraction as a signed integer; unspecified if that does not fit

	Compare     // the mask of a Cond b, where Cond is Equal, NotEqual, Less or LessEqual
	BitsGreater // the mask of a > b, with the lanes read as signed integers
	BitsEqual   // the mask of the lanes in which a and b have the same bits
	MaskAnd     // a and b
	MaskOr      // a or b
	MaskAndNot  // a and not b
	Select      // b where the mask a holds, else c

	Lookup      // each lane of a, read as an integer modulo twice the lanes, picks from the lanes of b, then c
	UnzipLanes  // within each 16 bytes: the even (Imm 0) or odd (Imm 1) elements of a, then those of b
	UnzipBlocks // the even (Imm 0) or odd (Imm 1) runs of 16 bytes of a, then those of b

	Bind       // places Label here
	Jump       // goes to Label
	Branch     // goes to Label if the integers compare as a Cond b
	BranchNone // goes to Label if no lane of the mask a holds
	Poll       // spends a (or, without it, Imm) of the fuel; if that overdraws it, the kernel yields, to resume from here

	// NumOps is the length of a table that is indexed by Op.
	NumOps
)

// Rounding is a direction to round in, numbered as x86 does.
type Rounding uint8

// The directions.
const (
	ToEven Rounding = iota
	Down
	Up
	ToZero
)

type trait uint8

const (
	pure      trait = 1 << iota // the result depends on the operands alone, so it may be shared, moved or dropped
	commutes                    // a and b may be exchanged
	reads                       // it reads Mem
	writes                      // it writes Mem
	immediate                   // Imm always counts
	jumps                       // it goes to Label
)

var ops = [NumOps]struct {
	name   string
	result Class
	traits trait
}{
	Move: {"move", NoClass, 0},

	IntConst:  {"int.const", IntClass, pure | immediate},
	IntAdd:    {"int.add", IntClass, pure | commutes},
	IntSub:    {"int.sub", IntClass, pure},
	IntMul:    {"int.mul", IntClass, pure | commutes},
	IntAnd:    {"int.and", IntClass, pure | commutes},
	IntShl:    {"int.shl", IntClass, pure | immediate},
	IntShr:    {"int.shr", IntClass, pure | immediate},
	IntMin:    {"int.min", IntClass, pure | commutes},
	IntMax:    {"int.max", IntClass, pure | commutes},
	IntArg:    {"int.arg", IntClass, pure | reads},
	IntLoad:   {"int.load", IntClass, reads | immediate},
	IntStore:  {"int.store", NoClass, writes | immediate},
	TableAddr: {"table.addr", IntClass, pure | immediate},

	Const:            {"const", VecClass, pure | immediate},
	TableVec:         {"table.vec", VecClass, pure | immediate},
	Splat:            {"splat", VecClass, pure},
	ScalarArg:        {"arg", VecClass, pure | reads},
	Broadcast:        {"broadcast", VecClass, reads},
	Load:             {"load", VecClass, reads},
	LoadPartial:      {"load.part", VecClass, reads},
	LoadWiden:        {"load.widen", VecClass, reads},
	LoadSigned:       {"load.signed", VecClass, reads | immediate},
	LoadUnsigned:     {"load.unsigned", VecClass, reads | immediate},
	LoadHalf:         {"load.half", VecClass, reads},
	Store:            {"store", NoClass, writes},
	StoreNonTemporal: {"store.stream", NoClass, writes},
	StorePartial:     {"store.part", NoClass, writes},
	StoreFirst:       {"store.first", NoClass, writes},
	StoreNarrow:      {"store.narrow", VecClass, writes},
	StoreUnsigned:    {"store.unsigned", VecClass, writes | immediate},
	StoreHalf:        {"store.half", VecClass, writes},
	Prefetch:         {"prefetch", NoClass, reads},
	PrefetchFar:      {"prefetch.far", NoClass, reads},

	Add:        {"add", VecClass, pure | commutes},
	Sub:        {"sub", VecClass, pure},
	Mul:        {"mul", VecClass, pure | commutes},
	Div:        {"div", VecClass, pure},
	Sqrt:       {"sqrt", VecClass, pure},
	MulAdd:     {"muladd", VecClass, pure | commutes},
	NegMulAdd:  {"negmuladd", VecClass, pure | commutes},
	MulSub:     {"mulsub", VecClass, pure | commutes},
	MulAddLane: {"muladd.lane", VecClass, pure | immediate},
	Min:        {"min", VecClass, pure | commutes},
	Max:        {"max", VecClass, pure | commutes},
	PseudoMin:  {"pick.less", VecClass, pure},
	PseudoMax:  {"pick.greater", VecClass, pure},
	Round:      {"round", VecClass, pure | immediate},
	Scale:      {"scale", VecClass, pure},
	Exponent:   {"exponent", VecClass, pure},
	Mantissa:   {"mantissa", VecClass, pure | immediate},

	And:         {"and", VecClass, pure | commutes},
	Or:          {"or", VecClass, pure | commutes},
	Xor:         {"xor", VecClass, pure | commutes},
	AndNot:      {"andnot", VecClass, pure},
	BitsAdd:     {"bits.add", VecClass, pure | commutes},
	BitsSub:     {"bits.sub", VecClass, pure},
	BitsMul:     {"bits.mul", VecClass, pure | commutes},
	BitsMulWide: {"bits.mul.wide", VecClass, pure | commutes},
	BitsShl:     {"bits.shl", VecClass, pure | immediate},
	BitsShr:     {"bits.shr", VecClass, pure | immediate},

	DotBytes:     {"dot.bytes", VecClass, pure},
	DotSigned:    {"dot.signed", VecClass, pure | commutes},
	DotLane:      {"dot.lane", VecClass, pure | immediate},
	ExtendBytes:  {"extend.bytes", VecClass, pure | immediate},
	MulPairs:     {"mul.pairs", VecClass, pure | commutes},
	MulBytePairs: {"mul.bytepairs", VecClass, pure},

	IntToFloat: {"to.float", VecClass, pure},
	FloatToInt: {"to.int", VecClass, pure},

	Compare:     {"compare", MaskClass, pure},
	BitsGreater: {"bits.greater", MaskClass, pure},
	BitsEqual:   {"bits.equal", MaskClass, pure | commutes},
	MaskAnd:     {"mask.and", MaskClass, pure | commutes},
	MaskOr:      {"mask.or", MaskClass, pure | commutes},
	MaskAndNot:  {"mask.andnot", MaskClass, pure},
	Select:      {"select", VecClass, pure},

	Lookup:      {"lookup", VecClass, pure},
	UnzipLanes:  {"unzip.lanes", VecClass, pure | immediate},
	UnzipBlocks: {"unzip.blocks", VecClass, pure | immediate},

	Bind:       {"label", NoClass, 0},
	Jump:       {"jump", NoClass, jumps},
	Branch:     {"branch", NoClass, jumps},
	BranchNone: {"branch.none", NoClass, jumps},
	Poll:       {"poll", NoClass, 0},
}

// Ops yields every operation.
func Ops() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		for op := range NumOps {
			if op != Invalid && !yield(op) {
				return
			}
		}
	}
}

func (op Op) String() string { return ops[op].name }

// Pure reports whether the result depends on the operands alone. One that has no operand but [Block] can be
// computed again wherever it is needed, and never takes a spill slot.
func (op Op) Pure() bool { return ops[op].traits&pure != 0 }

// Commutes reports whether a and b may be exchanged.
func (op Op) Commutes() bool { return ops[op].traits&commutes != 0 }

// Reads reports whether the operation reads Mem.
func (op Op) Reads() bool { return ops[op].traits&reads != 0 }

// Writes reports whether the operation writes Mem.
func (op Op) Writes() bool { return ops[op].traits&writes != 0 }

// Jumps reports whether the operation may go to Label.
func (op Op) Jumps() bool { return ops[op].traits&jumps != 0 }

// IsControl reports whether the operation is a label, a jump or a poll.
func (op Op) IsControl() bool { return op == Bind || op == Poll || op.Jumps() }
