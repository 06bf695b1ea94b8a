package arm64

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/virtest"
	"github.com/opcc/opcc/marks"
)

func mustAssemble(t *testing.T, k *vir.Kernel) *object.Kernel {
	t.Helper()
	assembled, err := Assemble(k, true)
	require.NoError(t, err)
	return assembled
}

func wordAt(k *object.Kernel, offset int) uint32 { return binary.LittleEndian.Uint32(k.Code[offset:]) }

func TestTheFrameIsAsPackageMarksDrawsIt(t *testing.T) {
	k := mustAssemble(t, vir.NewBuilder(vir.NEON, vir.F32, 0, 1).Finish())
	var code []string
	for offset := 0; offset < len(k.Code); offset += 4 {
		code = append(code, disassemble(wordAt(k, offset)))
	}
	require.Equal(t, []string{
		"ldr x0, [sp,#8]", "stur x30, [sp,#-16]", "sub sp, sp, #0x10", "stur x29, [sp,#-8]", "sub x29, sp, #0x8",
		"ldur x29, [sp,#-8]", "add sp, sp, #0x10", "ret",
	}, code)
	require.Equal(t, marks.Frame{Arch: marks.ARM64, Size: 16, Offsets: [...]int{12, 16, 20, 20, 28, 32}}, k.Frame)
}

func TestBodiesMatchTheirMnemonicsAndKeepOffReservedRegisters(t *testing.T) {
	reserved, decoded := regexp.MustCompile(`\b([xw](18|28|29|30)|sp)\b`), map[uint32]bool{}
	for _, c := range virtest.Cases(vir.NEON) {
		k := mustAssemble(t, c.Kernel)
		for _, in := range k.Listing {
			word := wordAt(k, in.Offset)
			if decoded[word] || in.Offset < k.Frame.Offsets[marks.PrologueEnd] || in.Offset >= k.Frame.Offsets[marks.EpilogueStart] {
				continue
			}
			decoded[word] = true
			require.NotRegexp(t, reserved, disassemble(word))
			if directive, mnemonic, _ := strings.Cut(in.Text, " // "); strings.HasPrefix(directive, "WORD") {
				require.Equal(t, fmt.Sprintf("WORD $0x%08x", word), directive)
				if !decodesAs(word, mnemonic) { // an OR of a register with itself is a move
					require.Regexp(t, `^orr .*; mov `, mnemonic+"; "+disassemble(word))
				}
			}
		}
	}
}

func TestWhatNEONLacksIsAnError(t *testing.T) {
	_, err := Assemble(vir.NewBuilder(vir.AVX2, vir.F32, 0, 1).Finish(), false)
	require.ErrorContains(t, err, "cannot assemble for avx2")

	b := vir.NewBuilder(vir.NEON, vir.F32, 1, 1)
	b.Store(b.At(b.IntArg(0)), b.Exponent(b.Const(3)), vir.AllLanes)
	_, err = Assemble(b.Finish(), false)
	require.ErrorContains(t, err, "no instruction for exponent")
}

func TestABranchOutOfReachKeepsItsLabel(t *testing.T) {
	const reach = 1 << 20
	b := vir.NewBuilder(vir.NEON, vir.F32, 1, 1)
	b.If(b.IntArg(0).Is(vir.Less, vir.N(5)), func() {
		for i := range reach / 16 {
			b.IntStore(vir.ArgAddr(0), vir.N(0x1111<<32|0x10001+int64(i)<<16), 8)
		}
		b.StoreFirst(vir.ArgAddr(0), b.Const(0.1))
	})
	k := mustAssemble(t, b.Finish())
	require.Greater(t, len(k.Code), reach)
	require.Equal(t, "BGE label1", k.Listing[8].Text)
	require.Equal(t, "label1", k.Listing[len(k.Listing)-3].Label)

	distance := k.PoolOffset - k.Frame.Offsets[marks.PrologueEnd]
	require.Equal(t, fmt.Sprintf("adr x26, .+%#x", distance%4096), disassemble(wordAt(k, 20)))
	require.Equal(t, fmt.Sprintf("add x26, x26, #%#x, lsl #12", distance/4096), disassemble(wordAt(k, 24)))
}
