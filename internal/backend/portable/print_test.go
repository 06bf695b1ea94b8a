package portable_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dave/jennifer/jen"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/internal/testing/guard"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/internal/testing/virtest"
)

func render(t *testing.T, code ...jen.Code) []byte {
	file := jen.NewFile("main")
	for _, c := range code {
		file.Add(c)
	}
	var source bytes.Buffer
	require.NoError(t, file.Render(&source))
	formatted, err := format.Source(source.Bytes())
	require.NoError(t, err)
	require.True(t, bytes.Equal(formatted, source.Bytes()), "gofmt would change the file")
	return formatted
}

// writeProgram makes a module for Go 1.21 of the cases' kernels and testdata/main.go.
func writeProgram(t *testing.T, cases []virtest.Case) (dir string) {
	var names, kernels []jen.Code
	for i, c := range cases {
		name := fmt.Sprint("kernel", i)
		names, kernels = append(names, jen.Id(name)), append(kernels, portable.Print(name, c.Kernel, "plan.ir"))
	}
	main, err := os.ReadFile("testdata/main.go")
	require.NoError(t, err)
	lanes, err := portable.Support.ReadFile("lanes.go")
	require.NoError(t, err)
	dir = t.TempDir()
	for name, text := range map[string][]byte{
		"go.mod": []byte("module printed\n\ngo 1.21\n"), "main.go": main, "kernels.go": render(t, kernels...),
		"list.go":  render(t, jen.Var().Id("kernels").Op("=").Index().Func().Params(jen.Op("*").Uint64()).Values(names...)),
		"lanes.go": []byte(strings.Replace(string(lanes), "package portable", "package main", 1)),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	return dir
}

func TestPrintedKernelsGiveTheInterpretersBits(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	long := testenv.Long()
	// Go takes most of a minute to compile all the cases.
	cases := slices.DeleteFunc(virtest.Cases(vir.Go), func(c virtest.Case) bool {
		farOff := strings.Contains(c.Name, "/at") && !strings.HasSuffix(c.Name, "at-2147483648")
		return !long && (len(c.Kernel.Code) > 500 || farOff)
	})
	var jobs []map[string]any
	for _, c := range cases {
		block := make([]uint64, (c.Kernel.BlockBytes+7)/8)
		copy(block[4:], c.Args)
		jobs = append(jobs, map[string]any{"Input": c.Input, "Output": bytes.Repeat([]byte{virtest.Poison}, c.OutputBytes), "Block": block})
	}
	input, err := json.Marshal(jobs)
	require.NoError(t, err)
	dir := writeProgram(t, cases)
	goTool := func(args ...string) []byte {
		var complaints strings.Builder
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, append(os.Environ(), "GOWORK=off"), bytes.NewReader(input), &complaints
		out, err := cmd.Output()
		require.NoError(t, err, "%.2000s", complaints.String())
		return out
	}
	if !long { // on the largest cases vet takes more than 20 GB
		goTool("vet")
	}
	run := []string{"run", "."}
	if emulator, err := exec.LookPath("qemu-aarch64"); err == nil && runtime.GOARCH == "arm64" {
		run = []string{"run", "-exec", emulator, "."} // this test may itself be emulated
	}
	var outputs [][]byte
	require.NoError(t, json.Unmarshal(goTool(run...), &outputs))
	for i, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			code, blockBytes := virtest.Interpret(t, c.Kernel)
			virtest.RequireSame(t, c.Kernel.Elem, c.Run(t, code, blockBytes, rt.UnlimitedFuel, guard.End).Output, outputs[i])
		})
	}
}

func TestStatementsAreReportedAtTheirPlanLines(t *testing.T) {
	b := vir.NewBuilder(vir.Go, vir.F64, 1, 3)
	b.Line = 40
	x := b.ScalarArg(0)
	b.Line = 7
	b.StoreFirst(vir.ArgAddr(0), x)
	k := b.Finish()
	for plan, safe := range map[string]bool{"plan.ir": true, "é x:12": true, "a*/b": false, "a\nb": false, "\xff": false, "": false} {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, "kernels.go", render(t, portable.Print("kernel", k, plan)), 0)
		require.NoError(t, err)
		function := file.Decls[len(file.Decls)-1].(*ast.FuncDecl)
		statements := function.Body.List[1:]
		for i, node := range []ast.Node{function.Name, statements[0], statements[1], statements[2]} {
			if at := positions.Position(node.Pos()); safe {
				require.Equal(t, fmt.Sprint(plan, []int{3, 40, 7, 3}[i]), fmt.Sprint(at.Filename, at.Line))
			} else {
				require.Equal(t, "kernels.go", at.Filename)
			}
		}
	}
}

func TestValuesNestUnlessSomethingChangesThem(t *testing.T) {
	statements := func(between func(b *vir.Builder, at vir.Int)) int {
		b := vir.NewBuilder(vir.Go, vir.F64, 1, 1)
		at := b.IntVar(b.IntArg(0))
		x := b.Load(b.At(at), vir.AllLanes)
		between(b, at)
		b.Store(b.At(at), b.Sqrt(b.Sqrt(x)), vir.AllLanes)
		return bytes.Count(render(t, portable.Print("kernel", b.Finish(), "")), []byte(" = "))
	}
	require.Equal(t, 2, statements(func(*vir.Builder, vir.Int) {}))
	// The load keeps its own statement.
	require.Equal(t, 3, statements(func(b *vir.Builder, _ vir.Int) { b.Line = 9 }))
	require.Equal(t, 4, statements(func(b *vir.Builder, at vir.Int) { b.Advance(at, vir.N(8)) }))
	require.Equal(t, 4, statements(func(b *vir.Builder, at vir.Int) { b.IntStore(b.At(at), at, 8) }))
}
