package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/marks"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts under testdata")

func TestMain(m *testing.M) {
	compiler.Verify = true
	testscript.Main(m, map[string]func(){"opcc": main})
}

func TestCommands(t *testing.T) { runScripts(t, "cli") }
func TestFusion(t *testing.T)   { runScripts(t, "fusion") }
func TestMarks(t *testing.T)    { runScripts(t, "marks") }
func TestScripts(t *testing.T)  { runScripts(t, "scripts") }

func runScripts(t *testing.T, folder string) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("if the new output is right, run: go test ./cmd/opcc -update")
		}
	})
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("..", "..", "testdata", folder),
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "keep": keep, "frames": frames, "model": model, "worker": worker},
		Condition: func(name string) (bool, error) {
			if name != "native" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return vir.Host() != vir.Go, nil
		},
	})
}

// exits runs "exits STATUS opcc ARGS...", which must end with that status and no sign of a panic.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
	if !failed || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("want the exit status %s, not %v", args[0], exit)
	}
	if regexp.MustCompile(`panic|goroutine|internal error`).MatchString(ts.ReadFile("stderr")) {
		ts.Fatalf("opcc panicked")
	}
}

// model runs "model NAME...", which writes each NAME.onnx from the text in NAME.txt.
func model(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		ts.Check(os.WriteFile(ts.MkAbs(name+".onnx"), onnxtest.Bytes(ts.ReadFile(name+".txt")), 0o600))
	}
}

// keep runs "keep REGEXP", which drops the other lines of the last output.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		if pattern.MatchString(line) {
			fmt.Fprint(ts.Stdout(), line)
		}
	}
}

// frames rewrites the output of opcc marks --json without what depends on the length of a kernel's body.
func frames(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		var k kernelMarks
		ts.Check(json.Unmarshal([]byte(line), &k))
		if end := k.Marks[marks.EpilogueEnd].Offset; 2*end != len(k.Code) {
			ts.Fatalf("the code has %d digits, but ends at %d", len(k.Code), end)
		}
		fmt.Fprintf(ts.Stdout(), "%s %s %s %s, frame %d\n", k.Func, k.Kernel, k.Template, k.ISA, k.FrameSize)
		for _, m := range k.Marks[:marks.EpilogueStart] {
			fmt.Fprintf(ts.Stdout(), "  %v %d\n", m.ID, m.Offset)
		}
		for _, m := range k.Marks[marks.EpilogueStart:] {
			fmt.Fprintf(ts.Stdout(), "  %v body+%d\n", m.ID, m.Offset-k.Marks[marks.EpilogueStart].Offset)
		}
	}
}
