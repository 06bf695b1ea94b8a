package asm

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/twitchyliquid64/golang-asm/obj"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/marks"
)

func (a *Assembler) listing() []object.Instr {
	labels := a.nameLabels()
	list := make([]object.Instr, 0, len(a.code))
	for _, in := range a.code {
		if in.As == obj.ANOP {
			continue
		}
		text := in.text
		if text == "" {
			text = a.format(in.Prog)
		}
		if in.target != 0 { // golang-asm prints the target's offset
			text = strings.TrimRight(text, "0123456789") + labels[in.resolved]
		}
		text = strings.Replace(text, "\t", " ", 1)
		list = append(list, object.Instr{Offset: int(in.Pc), Label: labels[&in.Prog], Text: text, Line: int(in.line)})
	}
	return list
}

// format returns an instruction in the syntax of Go's assembler, whatever the host.
func (a *Assembler) format(p obj.Prog) string {
	suffix := a.arch.Suffixes[p.Scond]
	p.Scond = 0
	return strings.Replace(p.InstructionString(), "\t", suffix+"\t", 1)
}

// nameLabels numbers, in order, the instructions that some branch goes to.
func (a *Assembler) nameLabels() map[*obj.Prog]string {
	labels := map[*obj.Prog]string{}
	for _, in := range a.code {
		if in.target != 0 {
			labels[in.resolved] = ""
		}
	}
	count := 0
	for _, in := range a.code {
		if _, ok := labels[&in.Prog]; ok {
			count++
			labels[&in.Prog] = "label" + strconv.Itoa(count)
		}
	}
	return labels
}

// Source returns a kernel, which must have its listing, as Go assembly for a file that includes textflag.h.
// It defines func symbol(block *uint64), with exactly the kernel's bytes, and maps each instruction to its line of
// the plan's file. The symbol must be a Go identifier.
func Source(k *object.Kernel, symbol, planFile string) string {
	var text strings.Builder
	pool := symbol + "_" + poolName + "<>"
	writePool(&text, pool, k.Pool)
	fmt.Fprintf(&text, "// func %s(block *uint64)\n", symbol)
	file := quote(planFile)
	at := func(line int) {
		// A directive holds for one line only, and Go's assembler counts that as the line before the one named.
		fmt.Fprintf(&text, "#line %d %s\n", max(line, 1)+1, file)
	}
	at(k.FirstLine())
	fmt.Fprintf(&text, "TEXT ·%s(SB), NOSPLIT|NOFRAME, $0-8\n", symbol)
	pending := k.Frame.Marks()
	for rest := k.Listing; len(rest) > 0; {
		first := rest[0]
		for ; pending[0].Offset <= first.Offset; pending = pending[1:] {
			writeMark(&text, pending[0])
		}
		if first.Label != "" {
			fmt.Fprintf(&text, "\n%s:\n", first.Label)
		}
		at(first.Line)
		count := 1
		if pending[0].ID == marks.EpilogueStart {
			count = sharingLine(rest, pending[0].Offset)
		}
		separator := "\t"
		for _, in := range rest[:count] {
			code, comment, commented := strings.Cut(in.Text, " // ")
			text.WriteString(separator + strings.Replace(code, poolName+"<>", pool, 1))
			if separator = "; "; commented {
				text.WriteString(" /* " + comment + " */")
			}
		}
		text.WriteString("\n")
		rest = rest[count:]
	}
	writeMark(&text, pending[0])
	return text.String()
}

// sharingLine returns how many of the first instructions, before an offset, go on one line of source and so need one
// directive. One that names an argument stands alone, since vet takes a line for one instruction.
func sharingLine(list []object.Instr, end int) int {
	const most = 6
	for i, in := range list[:min(most, len(list))] {
		if in.Offset >= end || in.Line != list[0].Line || i > 0 && in.Label != "" || strings.Contains(in.Text, "(FP)") {
			return max(i, 1)
		}
	}
	return min(most, len(list))
}

func writeMark(text *strings.Builder, m marks.Mark) {
	fmt.Fprintf(text, "\t// %s, at offset %d\n", m.ID, m.Offset)
}

func writePool(text *strings.Builder, symbol string, pool []byte) {
	if len(pool) == 0 {
		return
	}
	// The linker aligns a symbol by its size.
	padded := make([]byte, roundUp(len(pool), object.Align))
	copy(padded, pool)
	for offset := 0; offset < len(pool); offset += 8 {
		fmt.Fprintf(text, "DATA %s+%d(SB)/8, $0x%016x\n", symbol, offset, binary.LittleEndian.Uint64(padded[offset:]))
	}
	fmt.Fprintf(text, "GLOBL %s(SB), RODATA|NOPTR, $%d\n\n", symbol, len(padded))
}

// quote returns a string literal with all but the plainest characters escaped: vet looks for operands even in strings.
func quote(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/"
	quoted := []byte{'"'}
	for _, c := range []byte(s) {
		if strings.IndexByte(plain, c) >= 0 {
			quoted = append(quoted, c)
		} else {
			quoted = fmt.Appendf(quoted, `\x%02x`, c)
		}
	}
	return string(append(quoted, '"'))
}
