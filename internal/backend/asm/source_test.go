package asm_test

import (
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
	"github.com/twitchyliquid64/golang-asm/objabi"

	"github.com/opcc/opcc/amd64"
	"github.com/opcc/opcc/arm64"
	"github.com/opcc/opcc/internal/backend/asm"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/virtest"
)

var backEnds = []struct {
	target   *vir.Target
	assemble func(k *vir.Kernel, listing bool) (*object.Kernel, error)
}{
	{vir.AVX2, amd64.Assemble},
	{vir.AVX512, amd64.Assemble},
	{vir.NEON, arm64.Assemble},
}

// planFile would break the source, or upset vet, if it did not stay text.
const planFile = "é \"plan\" x+8(FP) */ \\ pool<>.ir"

func TestGoAssemblesSourceToTheSameKernel(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	for _, backEnd := range backEnds {
		t.Run(backEnd.target.Name, func(t *testing.T) {
			var kernels []*object.Kernel
			var source, declarations strings.Builder
			for i, c := range sample(virtest.Cases(backEnd.target)) {
				for j := range c.Kernel.Code {
					c.Kernel.Code[j].Line = int32(1 + j/3%50)
				}
				k, err := backEnd.assemble(c.Kernel, true)
				require.NoError(t, err)
				kernels = append(kernels, k)
				source.WriteString(asm.Source(k, fmt.Sprint("kernel", i), planFile))
				fmt.Fprintf(&declarations, "\n//go:noescape\nfunc kernel%d(block *uint64)\n", i)
			}
			symbols := parseSymbols(t, build(t, kernels[0], source.String(), declarations.String()))
			for i, k := range kernels {
				symbols[fmt.Sprint("p.kernel", i)].requireCode(t, k)
				if pool := symbols[fmt.Sprintf("kernel%d_pool", i)]; len(k.Pool) > 0 {
					require.Equal(t, k.Pool, pool.bytes[:len(k.Pool)])
				}
			}
		})
	}
}

// sample keeps a few of the cases, since vet is slow on long files.
func sample(cases []virtest.Case) (few []virtest.Case) {
	for i := 0; i < len(cases); i += 13 {
		few = append(few, cases[i])
	}
	return few
}

// build vets a package of kernels, and returns the listing that Go's assembler makes of it.
func build(t *testing.T, like *object.Kernel, source, declarations string) string {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module p\n\ngo 1.21\n", "p.go": "package p\n" + declarations, "p.s": "#include \"textflag.h\"\n\n" + source,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	run := func(args ...string) string {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS=linux", "GOARCH="+string(like.Arch()), "GOWORK=off")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%.2000s", out)
		return string(out)
	}
	run("vet")
	include := filepath.Join(strings.TrimSpace(run("env", "GOROOT")), "pkg", "include")
	return run("tool", "asm", "-S", "-p", "p", "-I", include, "-o", "p.o", "p.s")
}

// symbol is what the assembler lists for a function or for data.
type symbol struct {
	bytes       []byte
	lines       map[int]int // by offset
	relocations [][2]int    // the offset and size of each
}

var relocation = regexp.MustCompile(`^\trel (\d+)\+(\d+) `)

func parseSymbols(t *testing.T, listing string) map[string]*symbol {
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		if err != nil {
			require.NoError(t, err)
		}
		return n
	}
	symbols := map[string]*symbol{}
	var s *symbol
	for line := range strings.Lines(listing) {
		head, tail, isInstruction := strings.Cut(line, " ("+planFile+":")
		switch m := relocation.FindStringSubmatch(line); {
		case line[0] != '\t':
			s = &symbol{lines: map[int]int{}}
			symbols[strings.Fields(line)[0]] = s
		case m != nil:
			s.relocations = append(s.relocations, [2]int{number(m[1]), number(m[2])})
		case isInstruction:
			s.lines[number(strings.Fields(head)[1])] = number(tail[:strings.IndexAny(tail, "[)")])
		default: // an offset, then up to 16 bytes
			_, row, _ := strings.Cut(line, " ")
			bytes, err := hex.DecodeString(strings.ReplaceAll(row[:16*3], " ", ""))
			require.NoError(t, err, line)
			s.bytes = append(s.bytes, bytes...)
		}
	}
	return symbols
}

func (s *symbol) requireCode(t *testing.T, k *object.Kernel) {
	for _, r := range s.relocations { // the linker's business
		copy(s.bytes[r[0]:][:r[1]], k.Code[r[0]:])
	}
	require.Equal(t, k.Code, s.bytes[:len(k.Code)])
	want, got := make([]int, len(k.Listing)), make([]int, len(k.Listing))
	for i, in := range k.Listing {
		want[i], got[i] = k.LineAt(in.Offset), s.lines[in.Offset]
	}
	require.Equal(t, want, got)
}

func TestSourceShowsEachMarkWhereItLies(t *testing.T) {
	k, err := amd64.Assemble(vir.NewBuilder(vir.AVX2, vir.F32, 0, 7).Finish(), true)
	require.NoError(t, err)
	require.Equal(t, `// func empty(block *uint64)
TEXT ·empty(SB), NOSPLIT|NOFRAME, $0-8
	ADJSP $8
	// PROLOGUE_DECD_RSP, at offset 4
	MOVQ BP, (SP)
	// PROLOGUE_SAVED_REGS, at offset 8
	LEAQ (SP), BP
	// PROLOGUE_END, at offset 12
	MOVQ block+0(FP), DI
	VZEROUPPER
	// EPILOGUE_START, at offset 20
	MOVQ (SP), BP
	ADJSP $-8
	// EPILOGUE_INCD_RSP, at offset 28
	RET
	// EPILOGUE_END, at offset 29
`, strings.ReplaceAll(asm.Source(k, "empty", "plan.ir"), "#line 8 \"plan.ir\"\n", ""))
}

func TestSourceIsTheSameOnAnyHost(t *testing.T) {
	defer func(host string) { objabi.GOARCH = host }(objabi.GOARCH)
	for _, backEnd := range backEnds {
		sources := map[string]string{}
		for _, objabi.GOARCH = range []string{"amd64", "arm64", "riscv64"} {
			var source strings.Builder
			for _, c := range sample(virtest.Cases(backEnd.target)) {
				k, err := backEnd.assemble(c.Kernel, true)
				require.NoError(t, err)
				source.WriteString(asm.Source(k, "kernel", "plan.ir"))
			}
			sources[source.String()] = objabi.GOARCH
		}
		require.Equal(t, 1, len(sources), "%s has that many spellings", backEnd.target.Name)
	}
}

func TestTheEnvironmentEndsNoProcessAndIsKept(t *testing.T) {
	const inChild = "OPCC_TEST_ENVIRONMENT"
	if os.Getenv(inChild) != "" {
		_, err := amd64.Assemble(vir.NewBuilder(vir.AVX2, vir.F32, 0, 1).Finish(), false)
		require.NoError(t, err)
		require.Equal(t, "7,softfloat", os.Getenv("GOARM"))
		return
	}
	if exec.Command(os.Args[0], "-test.list=none").Run() != nil {
		t.Skip("this test's binary cannot be started directly")
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inChild+"=1", "GOARM=7,softfloat", "GOPPC64=power10", "GOOS=wasip1", "GOWASM=new", "GOMIPS=new")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
