package gdbjit

import (
	"debug/elf"
	"encoding/binary"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/marks"
)

var machines = map[marks.Arch]elf.Machine{marks.AMD64: elf.EM_X86_64, marks.ARM64: elf.EM_AARCH64}

// The numbers of the sections to which others refer.
const (
	textSection    = 1
	stringsSection = 2
)

// objectFile returns an ELF file with the kernels' names, lines and call frame information.
// It holds no code: gdb reads that from the process.
func objectFile(symbols []object.Symbol, start uint64, offsets []int) []byte {
	w := elfWriter{file: make([]byte, binary.Size(elf.Header64{})), names: []byte{0}, sections: make([]elf.Section64, 3)}
	var debug debugSections
	table := make([]elf.Sym64, 1, 1+len(symbols))
	var end uint64
	for i, s := range symbols {
		entry, size := start+uint64(offsets[i]), uint64(len(s.Kernel.Code))
		table = append(table, elf.Sym64{
			Name: w.name(s.Name), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: textSection, Value: entry, Size: size,
		})
		debug.add(s, entry)
		end = entry + size
	}
	w.sections[textSection] = elf.Section64{
		Name: w.name(".text"), Type: uint32(elf.SHT_NOBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR),
		Addr: start, Size: end - start, Addralign: 1,
	}
	w.add(".symtab", appendStruct(nil, table),
		elf.Section64{Type: uint32(elf.SHT_SYMTAB), Link: stringsSection, Info: 1, Entsize: elf.Sym64Size})
	plain := elf.Section64{Type: uint32(elf.SHT_PROGBITS)}
	w.add(".debug_abbrev", abbreviations, plain)
	w.add(".debug_info", debug.info, plain)
	w.add(".debug_line", debug.line, plain)
	w.add(".debug_frame", debug.frame, plain)
	return w.finish(machines[symbols[0].Kernel.Arch()])
}

type elfWriter struct {
	file     []byte // starts with room for the header
	names    []byte // of sections and of symbols
	sections []elf.Section64
}

func (w *elfWriter) name(s string) uint32 {
	offset := len(w.names)
	w.names = appendString(w.names, s)
	return uint32(offset)
}

func (w *elfWriter) add(name string, content []byte, header elf.Section64) {
	header.Name = w.name(name)
	w.sections = append(w.sections, w.place(content, header))
}

// place appends a section's content and records its place in the header.
func (w *elfWriter) place(content []byte, header elf.Section64) elf.Section64 {
	header.Off, header.Size, header.Addralign = uint64(len(w.file)), uint64(len(content)), 1
	w.file = append(w.file, content...)
	w.file = append(w.file, make([]byte, -len(w.file)&7)...)
	return header
}

func (w *elfWriter) finish(machine elf.Machine) []byte {
	names := elf.Section64{Name: w.name(".strtab"), Type: uint32(elf.SHT_STRTAB)}
	w.sections[stringsSection] = w.place(w.names, names)
	header := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_EXEC), Machine: uint16(machine), Version: uint32(elf.EV_CURRENT),
		Ehsize: uint16(binary.Size(elf.Header64{})), Shentsize: uint16(binary.Size(elf.Section64{})),
		Shoff: uint64(len(w.file)), Shnum: uint16(len(w.sections)), Shstrndx: stringsSection,
	}
	copy(w.file, appendStruct(nil, header))
	return appendStruct(w.file, w.sections)
}

func appendStruct(b []byte, v any) []byte {
	b, _ = binary.Append(b, binary.LittleEndian, v) // fails only for a type of no fixed size
	return b
}

func appendString(b []byte, s string) []byte { return append(append(b, s...), 0) }
