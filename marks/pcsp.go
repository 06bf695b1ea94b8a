package marks

import "encoding/binary"

// AppendPCSP appends the table from which Go's runtime learns [Frame.SizeAt], as Go's assembler encodes it:
// pairs of a change in value, starting from -1, and the length of code that has the new value.
func (f Frame) AppendPCSP(table []byte) []byte {
	quantum := f.Arch.Quantum()
	start, previous := 0, -1
	for _, id := range [...]ID{PrologueDecdRSP, EpilogueIncdRSP, EpilogueEnd} {
		size, end := f.SizeAt(start), f.Offsets[id]
		table = binary.AppendVarint(table, int64(size-previous))
		table = binary.AppendUvarint(table, uint64((end-start)/quantum))
		start, previous = end, size
	}
	return append(table, 0)
}
