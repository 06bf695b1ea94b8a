package amd64

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twitchyliquid64/golang-asm/obj"
	"golang.org/x/arch/x86/x86asm"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/virtest"
)

func mustAssemble(t testing.TB, k *vir.Kernel) *object.Kernel {
	t.Helper()
	assembled, err := Assemble(k, true)
	require.NoError(t, err)
	return assembled
}

func TestEveryFormDecodesAsListed(t *testing.T) {
	for target, forms := range map[*vir.Target]*forms{vir.AVX2: &avx2Forms, vir.AVX512: &avx512Forms} {
		texts := map[string]string{} // by encoding
		cases := virtest.Cases(target)
		if target == vir.AVX512 {
			cases = append(cases, virtest.Cases(vir.AVX512VNNI)...)
		}
		for _, c := range cases {
			k := mustAssemble(t, c.Kernel)
			labels := map[string]int{}
			for _, in := range k.Listing {
				labels[in.Label] = in.Offset
			}
			end := len(k.Code)
			for _, in := range slices.Backward(k.Listing) {
				if code := k.Code[in.Offset:end]; texts[string(code)] != in.Text {
					texts[string(code)] = in.Text
					requireDecodes(t, code, in.Offset, asDisassembled(in.Text, labels, k.PoolOffset-end))
				}
				end = in.Offset
			}
			require.Zero(t, end)
		}
		seen := map[string]bool{}
		for code, text := range texts {
			require.False(t, target == vir.AVX2 && code[0] == evexPrefix, "AVX2 code has the EVEX instruction %s", text)
			seen[strings.Fields(strings.Replace(text, ".", " ", 1))[0]] = true
		}
		for _, as := range tabled(forms) {
			require.True(t, as == obj.AXXX || seen[as.String()], "no %s case has %v", target.Name, as)
		}
	}
}

func requireDecodes(t *testing.T, code []byte, offset int, want string) {
	decoded, err := x86asm.Decode(code, 64)
	require.NoError(t, err, want)
	require.Len(t, code, decoded.Len, want)
	if value, ok := decoded.Args[1].(x86asm.Imm); ok && decoded.Op == x86asm.MOV && decoded.DataSize == 32 {
		decoded.Args[1], decoded.DataSize = x86asm.Imm(uint32(value)), 64 // it clears the upper half
	}
	require.Equal(t, want, normalise(x86asm.GoSyntax(decoded, uint64(offset), nil)))
}

const evexPrefix = 0x62

func tabled(forms *forms) []obj.As {
	all := slices.Concat(intForms[:], jumps[:], signJumps[:3])
	for _, f := range forms {
		all = append(all, f.as[:]...)
	}
	for _, f := range fmaForms {
		all = slices.Concat(all, f.addend[:], f.factorWithAddend[:], f.factorWithFactor[:])
	}
	return all
}

var (
	// respell turns the assembler's names into the disassembler's.
	respell = strings.NewReplacer(
		"ADJSP $8", "SUBQ $8, SP", "ADJSP $-8", "ADDQ $8, SP", "block+0(FP)", "16(SP)", " (", " 0(",
		"JEQ", "JE", "JLT", "JL", "JGT", "JG", "JMI", "JS", "JPL", "JNS", "IMUL3Q", "IMULQ",
		"MOVBLZX", "MOVZX", "MOVWLZX", "MOVZX", "B, (", ", 0(", "B, ", ", ",
	)
	place  = regexp.MustCompile(`label\d+|pool<>(\+\d+)?\(SB\)`)
	number = regexp.MustCompile(`-?0x[0-9a-f]+`)
)

// asDisassembled gives labels as offsets in the code, and places in the pool as distances from the instruction's end.
func asDisassembled(text string, labels map[string]int, toPool int) string {
	return place.ReplaceAllStringFunc(respell.Replace(text), func(name string) string {
		offset, isLabel := labels[name]
		if !isLabel {
			offset, _ = strconv.Atoi(strings.Trim(name, "pol<>+(SB)"))
			offset += toPool
		}
		return strconv.Itoa(offset)
	})
}

func normalise(text string) string {
	return number.ReplaceAllStringFunc(strings.ReplaceAll(text, "(IP)", ""), func(hex string) string {
		n, _ := strconv.ParseUint(strings.TrimPrefix(hex, "-"), 0, 64)
		if hex[0] == '-' {
			n = -n
		}
		return strconv.FormatInt(int64(n), 10)
	})
}

func TestAssemblingIsRepeatableAndLeavesTheKernel(t *testing.T) {
	for _, c := range virtest.Cases(vir.AVX2) {
		before := *c.Kernel
		before.Code, before.Classes = slices.Clone(before.Code), slices.Clone(before.Classes)
		first, err := Assemble(c.Kernel, false)
		require.NoError(t, err)
		second, err := Assemble(c.Kernel, false)
		require.NoError(t, err)
		require.Equal(t, first, second)
		require.Equal(t, &before, c.Kernel)
	}
}

func TestWhatX86LacksIsAnError(t *testing.T) {
	_, err := Assemble(vir.NewBuilder(vir.NEON, vir.F32, 0, 1).Finish(), false)
	require.ErrorContains(t, err, "cannot assemble for neon")

	b := vir.NewBuilder(vir.AVX2, vir.F32, 1, 1)
	b.Store(b.At(b.IntArg(0)), b.Exponent(b.Const(3)), vir.AllLanes)
	_, err = Assemble(b.Finish(), false)
	require.ErrorContains(t, err, "no instruction for exponent")
}

func BenchmarkAssemble3000Instructions(b *testing.B) {
	w := vir.NewBuilder(vir.AVX2, vir.F32, 3, 1)
	for w.Line < 25 {
		w.Line++
		w.Scope(func() {
			w.For(vir.N(0), w.IntArg(2), vir.N(128), func(i vir.Int) {
				var x vir.Vec
				for j := range 4 {
					x = append(x, w.Load(w.At(w.IntArg(0), i, vir.N(32*j)), vir.AllLanes)...)
				}
				p := x
				for j := range 22 {
					p = w.MulAdd(p, x, w.Const(float64(j+1)))
				}
				for j := range p {
					w.Store(w.At(w.IntArg(1), i, vir.N(32*j)), p.At(j), vir.AllLanes)
				}
			})
			w.Poll(w.IntArg(2))
		})
	}
	k := w.Finish()
	for b.Loop() {
		_, err := Assemble(k, false)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(len(k.Code)), "instructions")
}
