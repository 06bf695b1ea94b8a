package steptest

import (
	"encoding/binary"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/marks"
)

// The lines of a [Sample], as offsets from its first.
const (
	SampleLoopLine  = 1
	SampleStoreLine = 2
)

// SampleConstant is what a [Sample] stores.
const SampleConstant = 0x1122334455667788

// Sample returns a small kernel, assembled by hand, to test what lies below the back ends. It counts block[0],
// which is at least 1, down to 0. Then it stores [SampleConstant], from its pool, at the address in block[1].
// Its frame has the given size, at most 112, and its lines start at the given one.
func Sample(arch marks.Arch, size, line int) *object.Kernel {
	s := sampler{line: line, Kernel: &object.Kernel{
		Frame:      marks.Frame{Arch: arch, Size: size},
		Pool:       binary.LittleEndian.AppendUint64(nil, SampleConstant),
		PoolOffset: object.Align,
	}}
	s.startLine(0)
	if arch == marks.AMD64 {
		s.amd64(byte(size))
	} else {
		s.arm64(uint32(size))
	}
	return s.Kernel
}

type sampler struct {
	*object.Kernel
	line int
}

func (s sampler) amd64(n byte) {
	s.bytes(0x48, 0x83, 0xec, n) // ADJSP $N
	s.mark(marks.PrologueDecdRSP)
	s.bytes(0x48, 0x89, 0x6c, 0x24, n-8) // MOVQ BP, N-8(SP)
	s.mark(marks.PrologueSavedRegs)
	s.bytes(0x48, 0x8d, 0x6c, 0x24, n-8) // LEAQ N-8(SP), BP
	s.mark(marks.PrologueEnd)
	s.bytes(0x48, 0x8b, 0x7c, 0x24, n+8) // MOVQ N+8(SP), DI
	s.bytes(0x4c, 0x8b, 0x37)            // MOVQ (DI), R14: Go's g, which a kernel may clobber
	s.startLine(SampleLoopLine)
	s.bytes(0x49, 0xff, 0xce) // DECQ R14
	s.bytes(0x75, 0xfb)       // JNE -1(PC)
	s.startLine(SampleStoreLine)
	s.bytes(0x48, 0x8b, 0x05, byte(s.PoolOffset-len(s.Code)-7), 0, 0, 0) // MOVQ pool, AX
	s.bytes(0x48, 0x8b, 0x7f, 0x08)                                      // MOVQ 8(DI), DI
	s.bytes(0x48, 0x89, 0x07)                                            // MOVQ AX, (DI)
	s.startLine(0)
	s.mark(marks.EpilogueStart)
	s.bytes(0x48, 0x8b, 0x6c, 0x24, n-8) // MOVQ N-8(SP), BP
	s.bytes(0x48, 0x83, 0xc4, n)         // ADJSP $-N
	s.mark(marks.EpilogueIncdRSP)
	s.bytes(0xc3) // RET
	s.mark(marks.EpilogueEnd)
}

func (s sampler) arm64(n uint32) {
	s.word(0xf94007e0)                // MOVD 8(RSP), R0
	s.word(0xf80003fe | -n&0x1ff<<12) // MOVD R30, -N(RSP)
	s.word(0xd10003ff | n<<10)        // SUB $N, RSP
	s.mark(marks.PrologueDecdRSP)
	s.word(0xf81f83fd) // MOVD R29, -8(RSP)
	s.mark(marks.PrologueSavedRegs)
	s.word(0xd10023fd) // SUB $8, RSP, R29
	s.mark(marks.PrologueEnd)
	s.word(0xa9400801) // LDP (R0), (R1, R2)
	s.startLine(SampleLoopLine)
	s.word(0xf1000421) // SUBS $1, R1
	s.word(0x54ffffe1) // BNE -1(PC)
	s.startLine(SampleStoreLine)
	s.word(0x58000003 | uint32(s.PoolOffset-len(s.Code))/4<<5) // MOVD pool, R3
	s.word(0xf9000043)                                         // MOVD R3, (R2)
	s.startLine(0)
	s.mark(marks.EpilogueStart)
	s.word(0xf85f83fd)         // MOVD -8(RSP), R29
	s.word(0x910003ff | n<<10) // ADD $N, RSP
	s.mark(marks.EpilogueIncdRSP)
	s.word(0xd65f03c0) // RET
	s.mark(marks.EpilogueEnd)
}

func (s sampler) bytes(b ...byte)  { s.Code = append(s.Code, b...) }
func (s sampler) word(w uint32)    { s.Code = binary.LittleEndian.AppendUint32(s.Code, w) }
func (s sampler) mark(id marks.ID) { s.Frame.Offsets[id] = len(s.Code) }

func (s sampler) startLine(offset int) {
	s.Lines = append(s.Lines, object.Line{Offset: len(s.Code), Line: s.line + offset})
}
