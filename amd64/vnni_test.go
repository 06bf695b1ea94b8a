package amd64

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/arch/x86/x86asm"

	"github.com/opcc/opcc/internal/ir/vir"
)

// The disassembler lacks AVX-VNNI. VPMULLD has the same encoding but for its opcode, and so stands in for it.
func TestTheVEXFormOfVPDPBUSDNamesItsRegisters(t *testing.T) {
	const vpdpbusd, vpmulld = 0x50, 0x40
	b := vir.NewBuilder(vir.AVXVNNI, vir.F32, 1, 1)
	at := func(i int) vir.Addr { return b.At(b.IntArg(0), vir.N(32*i)) }
	var values []vir.Vec
	for i := range 15 {
		values = append(values, b.Load(at(i), vir.AllLanes))
	}
	for i := range 2 * len(values) {
		values[i%15] = b.DotBytes(values[(i+4)%15], values[(i+9)%15], values[i%15])
	}
	for i, v := range values {
		b.Store(at(i), v, vir.AllLanes)
	}
	k, found := mustAssemble(t, b.Finish()), 0
	for _, in := range k.Listing {
		var word, signed, unsigned, sum uint32
		if _, err := fmt.Sscanf(in.Text, "LONG $%v // {vex} VPDPBUSD Y%d, Y%d, Y%d", &word, &signed, &unsigned, &sum); err != nil {
			continue
		}
		code := k.Code[in.Offset:][:5]
		require.Equal(t, word, binary.LittleEndian.Uint32(code))
		require.EqualValues(t, vpdpbusd, code[3])
		decoded, err := x86asm.Decode([]byte{code[0], code[1], code[2], vpmulld, code[4]}, 64)
		require.NoError(t, err)
		require.Equal(t, fmt.Sprintf("VPMULLD Y%d, Y%d, Y%d", signed, unsigned, sum), x86asm.GoSyntax(decoded, 0, nil))
		found++
	}
	require.Equal(t, 2*len(values), found)
}
