package gdbjit

import (
	"debug/dwarf"
	"encoding/binary"
	"slices"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/marks"
)

// Constants of DWARF 3 that package dwarf does not export.
const (
	dwarfVersion = 3
	addressSize  = 8

	formAddr   = 0x01
	formData4  = 0x06
	formString = 0x08
	formFlag   = 0x0c

	lineExtended    = 0
	lineCopy        = 1
	lineAdvancePC   = 2
	lineAdvanceLine = 3
	linePrologueEnd = 10
	lineEndSequence = 1 // extended
	lineSetAddress  = 2 // extended
)

// The codes of our two abbreviations.
const (
	unitCode = 1 + iota
	functionCode
)

var abbreviations = []byte{
	unitCode, byte(dwarf.TagCompileUnit), 1, // with children
	byte(dwarf.AttrName), formString, byte(dwarf.AttrLowpc), formAddr, byte(dwarf.AttrHighpc), formAddr,
	byte(dwarf.AttrStmtList), formData4, 0, 0,
	functionCode, byte(dwarf.TagSubprogram), 0,
	byte(dwarf.AttrName), formString, byte(dwarf.AttrLowpc), formAddr, byte(dwarf.AttrHighpc), formAddr,
	byte(dwarf.AttrExternal), formFlag, 0, 0,
	0,
}

var le = binary.LittleEndian

// debugSections has one compilation unit for each kernel.
type debugSections struct{ info, line, frame []byte }

func (d *debugSections) add(s object.Symbol, entry uint64) {
	d.info = appendSized(d.info, unit(s, entry, len(d.line)))
	lines := appendSized(le.AppendUint16(nil, dwarfVersion), lineHeader(s.File))
	d.line = appendSized(d.line, appendLineProgram(lines, s.Kernel, entry))
	d.frame = s.Kernel.Frame.AppendCFI(d.frame, entry)
}

func unit(s object.Symbol, entry uint64, lineTable int) []byte {
	bounds := le.AppendUint64(le.AppendUint64(nil, entry), entry+uint64(len(s.Kernel.Code)))
	b := le.AppendUint16(nil, dwarfVersion)
	b = append(le.AppendUint32(b, 0), addressSize) // the abbreviations are at 0
	b = append(appendString(append(b, unitCode), s.File), bounds...)
	b = le.AppendUint32(b, uint32(lineTable))
	b = append(appendString(append(b, functionCode), s.Name), bounds...)
	return append(b, 1, 0) // external; no more children
}

func lineHeader(file string) []byte {
	const instructionSize, isStatement, lineBase, lineRange, opcodeBase = 1, 1, 0, 1, 13
	b := []byte{instructionSize, isStatement, lineBase, lineRange, opcodeBase}
	b = append(b, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1) // the operands of each standard opcode
	b = append(b, 0)                                  // no directories
	return append(appendString(b, file), 0, 0, 0, 0)  // no directory, time or size; no more files
}

// appendLineProgram gives the body a row of its own, where a breakpoint on the kernel then lands.
func appendLineProgram(b []byte, k *object.Kernel, entry uint64) []byte {
	b = le.AppendUint64(append(b, lineExtended, 1+addressSize, lineSetAddress), entry)
	body := k.Frame.Offsets[marks.PrologueEnd]
	offsets := []int{0, body}
	for _, l := range k.Lines {
		offsets = append(offsets, l.Offset)
	}
	slices.Sort(offsets)
	at, line := 0, 1
	for _, offset := range slices.Compact(offsets) {
		b = binary.AppendUvarint(append(b, lineAdvancePC), uint64(offset-at))
		b = appendSLEB128(append(b, lineAdvanceLine), k.LineAt(offset)-line)
		if offset == body {
			b = append(b, linePrologueEnd)
		}
		b = append(b, lineCopy)
		at, line = offset, k.LineAt(offset)
	}
	b = binary.AppendUvarint(append(b, lineAdvancePC), uint64(len(k.Code)-at))
	return append(b, lineExtended, 1, lineEndSequence)
}

func appendSized(b, body []byte) []byte {
	return append(le.AppendUint32(b, uint32(len(body))), body...)
}

func appendSLEB128(b []byte, v int) []byte {
	for ; v < -64 || v >= 64; v >>= 7 {
		b = append(b, byte(v)|0x80)
	}
	return append(b, byte(v)&0x7f)
}
