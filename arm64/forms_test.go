package arm64

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	a64 "github.com/twitchyliquid64/golang-asm/obj/arm64"
	"golang.org/x/arch/arm64/arm64asm"

	"github.com/opcc/opcc/internal/ir/vir"
)

func allForms(elem vir.Elem) []form {
	all := slices.Concat(vectorForms[:], roundForms[:], unzipForms[:], extendSigned[:], extendUnsigned[:], truncate[:], []form{
		setLowHalf, setHighHalf, fromF16, toF16, lowByteUp, highByteDown, multiply16, addPairs,
		equal, greater, greaterEqual, move, not, selectByResult, insertIfTrue, insertIfFalse,
		fillMask, fillByte, fillInverted, fillFloat, widen, narrow, lowHalf, highHalf, loadBroadcast,
		prefetch.scaled, prefetch.unscaled, prefetch.indexed,
	})
	for _, t := range []*transfer{&loads, &stores} {
		all = append(all, t.pair, t.postIndexedPair, t.postIndexedLane[elem])
		for _, a := range t.low {
			all = append(all, a.scaled, a.unscaled, a.indexed, a.postIndexed)
		}
	}
	return slices.DeleteFunc(all, func(f form) bool { return f.syntax == "" || strings.HasPrefix(f.syntax, "sdot") }) // arm64asm lacks that
}

// immediates returns every value that a field holds, among others, and how many it holds by the Arm manual.
func immediates(f field, elem vir.Elem) (values []int64, held int) {
	switch f {
	case byteMask:
		for choice := range 256 {
			var mask int64
			for i := range 8 {
				mask |= int64(choice>>i&1) * 0xff << (8 * i)
			}
			values = append(values, mask, mask^0x10, mask^1<<56)
		}
		return values, 256
	case shiftedByte:
		for v := int64(1); v < 256; v++ {
			values = append(values, v, v<<8, v<<16, v<<24, v<<8|1, v<<32)
		}
		return values, 4 * 255
	case smallFloat:
		for x := 1.0 / 64; x < 128; x += math.Ldexp(1, math.Ilogb(x)-5) {
			values = append(values, int64(elem.BitsOf(x)), int64(elem.BitsOf(-x)))
		}
		return append(values, 0, int64(elem.BitsOf(math.NaN()))), 256
	}
	for v := int64(-1100); v < 66000; v++ {
		values = append(values, v)
	}
	lanes, width := vir.NEON.Lanes(elem), 8*elem.Size()
	return values, map[field]int{
		noImm: 1, factorLane: lanes, memoryLane: lanes, leftShift: width, rightShift: width,
		bytesOffset: 512, scaledBy2: 4096, scaledBy4: 4096, scaledBy8: 4096, scaledBy16: 4096, pairOffset: 128,
	}[f]
}

func TestEveryFormDecodesAsSpelledOverAllItsFields(t *testing.T) {
	for _, elem := range []vir.Elem{vir.F32, vir.F64} {
		for _, f := range allForms(elem) {
			values, held := immediates(f.field, elem)
			values = slices.DeleteFunc(values, func(v int64) bool {
				_, fits := f.field.encode(elem, v)
				return !fits
			})
			require.Len(t, values, held, f.syntax)
			for i := range max(32, held) {
				o := withRegisters(f.syntax, i)
				o.imm = values[i%held]
				if word, _ := f.encode(elem, o); !decodesAs(word, f.text(elem, o)) {
					require.Failf(t, "wrong encoding", "%s is %#08x, which is %s", f.text(elem, o), word, disassemble(word))
				}
			}
		}
	}
}

// withRegisters fills the fields that a syntax names. As i counts up, each takes every register, and no two the same.
func withRegisters(syntax string, i int) (o operands) {
	for j, r := range []*vir.Reg{&o.d, &o.n, &o.m, &o.u} {
		if at := strings.IndexByte(syntax, "DNMU"[j]); at >= 0 {
			*r = a64.REG_V0 + vir.Reg(i+7*j)%32
			if strings.IndexByte("xR", syntax[at-1]) >= 0 {
				*r = a64.REG_R0 + vir.Reg(i+7*j)%31 // 31 is SP or zero
			}
		}
	}
	if syntax == move.syntax {
		o.m = o.n
	}
	return o
}

func disassemble(word uint32) string {
	in, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
	if err != nil {
		return err.Error()
	}
	return arm64asm.GNUSyntax(in)
}

func decodesAs(word uint32, text string) bool {
	got, want := tighten.Replace(disassemble(word)), tighten.Replace(text)
	return got == want || normalise(got) == normalise(want)
}

var (
	tighten   = strings.NewReplacer(", lsl #0", "", ", #0]", "]", ",#0]", "]", ", ", ",")
	immediate = regexp.MustCompile(`#[-+.0-9a-fx]+`)
)

func normalise(text string) string {
	return immediate.ReplaceAllStringFunc(text, func(s string) string {
		if n, err := strconv.ParseUint(s[1:], 0, 64); err == nil {
			return fmt.Sprint(n)
		}
		if x, err := strconv.ParseFloat(s[1:], 64); err == nil {
			return fmt.Sprint(x)
		}
		return s
	})
}
