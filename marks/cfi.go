package marks

import (
	"encoding/binary"
	"math"
)

// Call frame instructions, from section 6.4.2 of DWARF 4.
const (
	cfaNop          = 0x00
	cfaAdvanceLoc4  = 0x04
	cfaSameValue    = 0x08
	cfaDefCFA       = 0x0c
	cfaDefCFAOffset = 0x0e
	cfaOffset       = 0x80 // the register is in the low six bits
)

// AppendCFI appends the call frame information of a kernel loaded at entry to a .debug_frame section,
// in 32-bit DWARF: a CIE with the rule at the first instruction, and an FDE with each change to it.
func (f Frame) AppendCFI(section []byte, entry uint64) []byte {
	common := len(section)
	section = appendRecord(section, f.cie())
	return appendRecord(section, f.fde(common, entry))
}

func (f Frame) cie() []byte {
	const version, noAugmentation, codeAlignment = 3, 0, 1
	const dataAlignment = -wordSize & 0x7f // as a signed LEB128
	c, rule := f.Arch.convention(), f.RuleAt(0)
	b := binary.LittleEndian.AppendUint32(nil, math.MaxUint32) // the CIE id, which tells it from an FDE
	b = append(b, version, noAugmentation, codeAlignment, dataAlignment, c.dwarfReturn)
	b = append(b, cfaDefCFA, c.dwarfSP, byte(rule.CFA))
	b = appendSlot(b, c.dwarfReturn, rule.ReturnAddress)
	return appendSlot(b, c.dwarfFP, rule.FramePointer)
}

func (f Frame) fde(common int, entry uint64) []byte {
	le := binary.LittleEndian
	b := le.AppendUint32(nil, uint32(common))
	b = le.AppendUint64(b, entry)
	b = le.AppendUint64(b, uint64(f.Offsets[EpilogueEnd]))
	c, at := f.Arch.convention(), 0
	for _, id := range [...]ID{PrologueDecdRSP, PrologueSavedRegs, EpilogueIncdRSP} {
		offset := f.Offsets[id]
		b = le.AppendUint32(append(b, cfaAdvanceLoc4), uint32(offset-at))
		b = c.appendChange(b, f.RuleAt(at), f.RuleAt(offset))
		at = offset
	}
	return b
}

func (c convention) appendChange(b []byte, from, to Rule) []byte {
	if to.CFA != from.CFA {
		b = binary.AppendUvarint(append(b, cfaDefCFAOffset), uint64(to.CFA))
	}
	if to.ReturnAddress != from.ReturnAddress {
		b = appendSlot(b, c.dwarfReturn, to.ReturnAddress)
	}
	if to.FramePointer != from.FramePointer {
		b = appendSlot(b, c.dwarfFP, to.FramePointer)
	}
	return b
}

func appendSlot(b []byte, register byte, slot Slot) []byte {
	if slot == InRegister {
		return append(b, cfaSameValue, register)
	}
	return binary.AppendUvarint(append(b, cfaOffset|register), uint64(slot/-wordSize))
}

// appendRecord appends the length of body and then body, padded to keep the next record aligned.
func appendRecord(section, body []byte) []byte {
	const lengthSize = 4
	for (lengthSize+len(body))%wordSize != 0 {
		body = append(body, cfaNop)
	}
	return append(binary.LittleEndian.AppendUint32(section, uint32(len(body))), body...)
}
