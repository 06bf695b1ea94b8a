package marks_test

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/marks"
)

// runTool returns what a tool prints, or skips the test if it is not installed.
func runTool(t *testing.T, dir string, env []string, tool string, args ...string) string {
	if _, err := exec.LookPath(tool); err != nil {
		t.Skip(err)
	}
	cmd := exec.Command(tool, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// writeSource returns a new directory that holds k.s.
func writeSource(t *testing.T, source string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k.s"), []byte(source), 0o600))
	return dir
}

func TestLLVMReadsTheRulesFromTheCFI(t *testing.T) {
	for _, c := range []struct {
		frame                marks.Frame
		triple, sp, fp, link string
	}{
		{amd64Frame, "x86_64-linux", "RSP", "RBP", "RIP"},
		{arm64Frame, "aarch64-linux", "WSP", "W29", "W30"},
	} {
		large := c.frame
		large.Size = marks.MaxFrameSize
		for id := marks.EpilogueStart; id <= marks.EpilogueEnd; id++ {
			large.Offsets[id] += 70_000
		}
		frames := map[int64]marks.Frame{0x7f0000001000: c.frame, 0x7f0000002000: large}
		var section []byte
		for entry, f := range frames {
			section = f.AppendCFI(section, uint64(entry))
		}
		dir := writeSource(t, ".section .debug_frame\n.byte "+strings.ReplaceAll(fmt.Sprintf("% #x\n", section), " ", ","))
		runTool(t, dir, nil, "llvm-mc", "-triple="+c.triple, "-filetype=obj", "-o", "k.o", "k.s")
		dump := runTool(t, dir, nil, "llvm-dwarfdump", "--debug-frame", "k.o")

		rows := map[int64]string{}
		for _, m := range regexp.MustCompile(`(?m)^ +0x(\w+): (CFA=.*)$`).FindAllStringSubmatch(dump, -1) {
			address, err := strconv.ParseInt(m[1], 16, 64)
			require.NoError(t, err)
			rows[address] = m[2]
		}
		for entry, f := range frames {
			require.Contains(t, dump, fmt.Sprintf("pc=%x...%x", entry, entry+int64(f.Offsets[marks.EpilogueEnd])))
			row := ""
			for offset := range f.Offsets[marks.EpilogueEnd] {
				row = cmp.Or(rows[entry+int64(offset)], row)
				rule := f.RuleAt(offset)
				want := fmt.Sprintf("CFA=%s+%d: %s=%s, %s=%s", c.sp, rule.CFA, c.fp, rule.FramePointer, c.link, rule.ReturnAddress)
				require.Equal(t, llvmSpelling.Replace(want), row, offset)
			}
		}
	}
}

var llvmSpelling = strings.NewReplacer("register", "same", "+0:", ":")

// The sources are the package comment's, with a body of 200 no-ops.
func TestGoAssemblerMakesTheSamePCSPTable(t *testing.T) {
	for _, c := range []struct {
		frame                    marks.Frame
		prologue, noOp, epilogue string
	}{
		{
			marks.Frame{Arch: marks.AMD64, Size: 96, Offsets: [...]int{4, 9, 14, 214, 223, 224}},
			"ADJSP $96; MOVQ BP, 88(SP); LEAQ 88(SP), BP;", "BYTE $0x90;", "MOVQ 88(SP), BP; ADJSP $-96; RET",
		},
		{
			marks.Frame{Arch: marks.ARM64, Size: 96, Offsets: [...]int{12, 16, 20, 820, 828, 832}},
			"MOVD block+0(FP), R0; MOVD R30, -96(RSP); SUB $96, RSP; MOVD R29, -8(RSP); SUB $8, RSP, R29;", "NOOP;",
			"MOVD -8(RSP), R29; ADD $96, RSP; RET",
		},
	} {
		const noSplitNoFrame = 4 | 512
		dir := writeSource(t, fmt.Sprintf("TEXT ·k(SB), %d, $0-8\n%s%s%s\n", noSplitNoFrame, c.prologue, strings.Repeat(c.noOp, 200), c.epilogue))
		out := runTool(t, dir, []string{"GOOS=linux", "GOARCH=" + string(c.frame.Arch)},
			"go", "tool", "asm", "-p=k", "-d=pctab=pctospadj", "-o=k.o", "k.s")
		table := regexp.MustCompile(`wrote \d+ bytes.*\n(.*)`).FindStringSubmatch(out)
		require.NotNil(t, table, out)
		require.Equal(t, strings.ReplaceAll(table[1], " ", ""), hex.EncodeToString(c.frame.AppendPCSP(nil)))
	}
}
