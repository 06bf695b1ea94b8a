//go:build linux && (amd64 || arm64)

package unwindtest

import (
	"cmp"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/marks"
)

var targets = map[string][]*vir.Target{"amd64": {vir.AVX512, vir.AVX2}, "arm64": {vir.NEON}}

// framesOf returns the frames of the package's kernels for an architecture, by symbol.
func framesOf(t *testing.T, compiled *compiler.Program, arch string) map[string]marks.Frame {
	frames := map[string]marks.Frame{}
	for _, g := range compiled.Funcs[0].Fused.Groups {
		for _, target := range targets[arch] {
			code, err := compiler.Assemble(compiler.Lower(g, target), false)
			require.NoError(t, err)
			frames["user/score.score_"+g.Name()+"_"+target.Name] = code.Frame
		}
	}
	require.NotEmpty(t, frames)
	return frames
}

// checkPCSP compares the tables that Go's assembler makes of the .s files with those that the marks give.
func checkPCSP(t *testing.T, m *gentest.Module, compiled *compiler.Program) {
	include := filepath.Join(strings.TrimSpace(m.Go(nil, "env", "GOROOT")), "pkg", "include")
	for arch := range targets {
		dump := m.Go([]string{"GOARCH=" + arch}, "tool", "asm", "-p=user/score", "-I", include, "-d=pctab=pctospadj",
			"-o", filepath.Join(t.TempDir(), "kernels.o"), "score/kernels_"+arch+".s")
		for symbol, frame := range framesOf(t, compiled, arch) {
			table := regexp.MustCompile(`(?s)funcpctab ` + symbol + ` .*?wrote \d+ bytes[^\n]*\n([^\n]*)`).FindStringSubmatch(dump)
			require.NotNil(t, table, "%s in %.2000s", symbol, dump)
			if frame.Arch == marks.ARM64 { // the assembler pads a function there
				frame.Offsets[marks.EpilogueEnd] = (frame.Offsets[marks.EpilogueEnd] + 15) &^ 15
			}
			require.Equal(t, hex.EncodeToString(frame.AppendPCSP(nil)), strings.ReplaceAll(table[1], " ", ""), symbol)
		}
	}
}

// checkDWARF has LLVM read the call frame information that Go's linker wrote, and compares the frame address at
// each byte of each kernel with the marks' rule.
func checkDWARF(t *testing.T, program string, compiled *compiler.Program) {
	reader := exec.Command("llvm-dwarfdump", "--debug-frame", program)
	if reader.Err != nil {
		t.Skip(reader.Err)
	}
	dump, err := reader.Output()
	require.NoError(t, err)
	file, err := elf.Open(program)
	require.NoError(t, err)
	defer file.Close()
	symbols, err := file.Symbols()
	require.NoError(t, err)

	for symbol, frame := range framesOf(t, compiled, runtime.GOARCH) {
		i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return strings.TrimSuffix(s.Name, ".abi0") == symbol })
		require.GreaterOrEqual(t, i, 0, symbol)
		_, description, found := strings.Cut(string(dump), fmt.Sprintf(" pc=%08x...", symbols[i].Value))
		require.True(t, found, symbol)
		description, _, _ = strings.Cut(description, " FDE ")
		rows := map[string]string{}
		for _, row := range regexp.MustCompile(`(?m)^ +(0x\w+): CFA=\w+\+?(\d*)`).FindAllStringSubmatch(description, -1) {
			rows[row[1]] = cmp.Or(row[2], "0")
		}
		var cfa string
		for offset := range frame.Offsets[marks.EpilogueEnd] {
			cfa = cmp.Or(rows[fmt.Sprintf("%#x", symbols[i].Value+uint64(offset))], cfa)
			require.Equal(t, strconv.Itoa(frame.RuleAt(offset).CFA), cfa, "%s+%d", symbol, offset)
		}
	}
}
