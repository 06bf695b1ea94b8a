package symtab

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/marks"
)

const (
	host           = marks.Arch(runtime.GOARCH)
	funcRecordSize = int(unsafe.Sizeof(funcRecord{}))
	recordAlign    = 4
	initialValue   = -1 // of every table that maps a pc to a value
)

// Program is the encoded description of some kernels, which does not yet depend on where they are.
type Program struct {
	functions []span
	tables    []byte // a funcRecord for each function, then all that these refer to
}

// span is the place of a function's code, from the start of the program's.
type span struct{ start, end int }

// Span returns how many addresses must belong to a kernel. A profile records the one after the interrupted pc,
// and looks up the function before it steps back.
func Span(k *object.Kernel) int { return len(k.Code) + 1 }

// Encode describes valid kernels of this architecture, given at ascending multiples of [Granule].
func Encode(symbols []object.Symbol, offsets []int) *Program {
	p := &Program{tables: make([]byte, len(symbols)*funcRecordSize, len(symbols)*256)}
	var unit uint32
	for i, s := range symbols {
		if i == 0 || s.File != symbols[i-1].File {
			unit = p.addUnit(s.File)
		}
		record := funcRecord{entryOff: uint32(offsets[i]), cuOffset: unit, startLine: int32(s.Kernel.FirstLine()), flag: funcFlagAsm}
		record.nameOff = int32(p.end())
		p.addString(s.Name)
		record.pcsp = p.end()
		p.tables = s.Kernel.Frame.AppendPCSP(p.tables)
		record.pcln = p.end()
		p.tables = appendLines(p.tables, s.Kernel)
		view[funcRecord](p.tables, len(symbols))[i] = record
		p.functions = append(p.functions, span{offsets[i], offsets[i] + Span(s.Kernel)})
	}
	p.align()
	return p
}

// Size returns the room that a module needs for p alone.
func (p *Program) Size() int { return firstRecord + len(p.tables) }

// addUnit adds a compilation unit of one file: a word for the offset of the file's name, then the name.
func (p *Program) addUnit(file string) uint32 {
	p.align()
	unit := p.end()
	p.tables = append(p.tables, make([]byte, unitSize)...)
	p.addString(file)
	return unit
}

// unitSize is the size of an entry of cutab.
const unitSize = 4

func (p *Program) addString(s string) { p.tables = append(append(p.tables, s...), 0) }

func (p *Program) align() {
	p.tables = append(p.tables, make([]byte, -len(p.tables)&(recordAlign-1))...)
}

func (p *Program) end() uint32 { return uint32(len(p.tables)) }

// relocate adjusts a copy of the tables that lies at base in a module, for code that lies at text.
func (p *Program) relocate(tables []byte, base, text, fileTable uint32) {
	records := view[funcRecord](tables, len(p.functions))
	for i := range records {
		r := &records[i]
		binary.NativeEndian.PutUint32(tables[r.cuOffset:], base+r.cuOffset+unitSize)
		r.cuOffset = (base + r.cuOffset) / unitSize
		r.entryOff += text
		r.nameOff += int32(base)
		r.pcsp += base
		r.pcln += base
		r.pcfile = fileTable
	}
}

// appendLines appends the pc-to-line table, in the encoding of [marks.Frame.AppendPCSP].
// A change of zero would end the table, so runs of one line are joined.
func appendLines(table []byte, k *object.Kernel) []byte {
	start, line, previous := 0, k.LineAt(0), initialValue
	flush := func(end int) {
		table = binary.AppendVarint(table, int64(line-previous))
		table = binary.AppendUvarint(table, uint64((end-start)/k.Arch().Quantum()))
	}
	for _, l := range k.Lines {
		if l.Line != line {
			flush(l.Offset)
			start, line, previous = l.Offset, l.Line, line
		}
	}
	flush(len(k.Code))
	return append(table, 0)
}
