package arm64

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/opcc/opcc/internal/ir/vir"
)

// form is one encoding of an instruction.
type form struct {
	// syntax is the Arm manual's. D, N, M and U stand for the numbers of the registers, I for the immediate,
	// T for the arrangement of a vector, E for the letter of an element, and R for that of an integer of its size.
	syntax string
	bits   byElem
	field  field
}

// byElem holds the bits for f32 and for f64.
type byElem [2]uint32

// operands fill the fields of a form. A field that the form lacks must be zero.
type operands struct {
	d, n, m vir.Reg
	u       vir.Reg // the second of a pair
	imm     int64
}

// field is a way to hold an immediate.
type field uint8

const (
	noImm       field = iota
	factorLane        // the lane of a multiplier
	memoryLane        // the lane that is loaded or stored
	leftShift         // a count of bits
	rightShift        // a count of bits
	bytesOffset       // nine signed bits
	scaledBy1         // twelve unsigned bits, times the size of the access
	scaledBy2
	scaledBy4
	scaledBy8
	scaledBy16
	pairOffset  // seven signed bits, times 16
	byteMask    // 64 bits, of which each byte is all ones or all zeros
	shiftedByte // 32 bits, of which one byte is not zero
	smallFloat  // the bits of an element that has four bits of mantissa and three of exponent
)

func number(r vir.Reg) uint32 { return uint32(r) % 32 }

// encode returns the instruction, if the immediate fits.
func (f *form) encode(elem vir.Elem, o operands) (word uint32, fits bool) {
	placed, fits := f.field.encode(elem, o.imm)
	return f.bits[elem] | number(o.d) | number(o.n)<<5 | number(o.u)<<10 | number(o.m)<<16 | placed, fits
}

func (f field) encode(elem vir.Elem, imm int64) (placed uint32, fits bool) {
	v, width := uint32(imm), uint32(8*elem.Size())
	switch f {
	case factorLane:
		v <<= elem
		return v>>1<<11 | v&1<<21, 0 <= imm && imm < 4>>elem
	case memoryLane:
		v <<= elem
		return v>>1<<30 | v&1<<12, 0 <= imm && imm < 4>>elem
	case leftShift:
		return (width + v) << 16, 0 <= imm && imm < int64(width)
	case rightShift:
		return (2*width - v) << 16, 0 < imm && imm <= int64(width)
	case bytesOffset:
		return v & 0x1ff << 12, -256 <= imm && imm < 256
	case scaledBy1, scaledBy2, scaledBy4, scaledBy8, scaledBy16:
		size := int64(1) << (f - scaledBy1)
		return uint32(imm/size) << 10, imm%size == 0 && 0 <= imm && imm/size < 1<<12
	case pairOffset:
		return v >> 4 & 0x7f << 15, imm%16 == 0 && -1024 <= imm && imm < 1024
	case byteMask:
		lowBits := uint64(imm) & 0x0101010101010101
		return placeByte(uint32(lowBits * 0x0102040810204080 >> 56)), lowBits*0xff == uint64(imm)
	case shiftedByte:
		shift := byteShift(imm)
		return placeByte(v>>shift) | shift/8<<13, uint64(imm)>>shift < 256
	case smallFloat:
		x := elem.ValueOf(uint64(imm))
		wide := math.Float64bits(x)
		return placeByte(uint32(wide>>63<<7 | wide>>48&0x7f)), wide<<16 == 0 && 0.125 <= math.Abs(x) && math.Abs(x) < 32
	}
	return 0, imm == 0
}

// placeByte splits an eight-bit immediate into its two fields.
func placeByte(b uint32) uint32 { return b>>5<<16 | b&31<<5 }

// byteShift returns the position of the lowest byte that is not zero, of four.
func byteShift(imm int64) uint32 { return uint32(bits.TrailingZeros32(uint32(imm))) % 32 &^ 7 }

// text returns the instruction in the Arm manual's syntax.
func (f *form) text(elem vir.Elem, o operands) string {
	text := make([]byte, 0, 2*len(f.syntax))
	for _, c := range []byte(f.syntax) {
		switch c {
		case 'D', 'N', 'M', 'U':
			r := [...]vir.Reg{'D': o.d, 'N': o.n, 'M': o.m, 'U': o.u}[c]
			text = strconv.AppendUint(text, uint64(number(r)), 10)
		case 'T':
			text = append(text, [...]string{"4s", "2d"}[elem]...)
		case 'E':
			text = append(text, "sd"[elem])
		case 'R':
			text = append(text, "wx"[elem])
		case 'I':
			text = append(text, f.field.text(elem, o.imm)...)
		default:
			text = append(text, c)
		}
	}
	return string(text)
}

func (f field) text(elem vir.Elem, imm int64) string {
	switch f {
	case byteMask:
		return fmt.Sprintf("%#x", uint64(imm))
	case shiftedByte:
		return fmt.Sprintf("%#x, lsl #%d", imm>>byteShift(imm), byteShift(imm))
	case smallFloat:
		return strconv.FormatFloat(elem.ValueOf(uint64(imm)), 'e', -1, 64)
	}
	return strconv.FormatInt(imm, 10)
}
