package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/tensor"
)

const checkout = "../.."

var (
	codeBlock   = regexp.MustCompile("(?ms)(.*?)^```(\\w*)\n(.*?)^```$") // the prose before it, its language, its text
	planStart   = regexp.MustCompile(`\A(#.*\n|\n)*(func|const) `)
	planName    = regexp.MustCompile("(?s).*`(\\w+\\.ir)`")
	opccCommand = regexp.MustCompile(`(?m)^(?:\$ |//go:generate )?(?:opcc|go tool opcc|go run \./cmd/opcc) (.*)\n`)
	link        = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
	goPackage   = regexp.MustCompile(` \./((?:amd64|arm64|bench|cmd|codegen|compiler|examples|internal|jit)(?:/[a-z0-9]+)*)`)
)

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	paths, err := filepath.Glob(checkout + "/docs/*.md")
	require.NoError(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, checkout+"/README.md", checkout+"/CONTRIBUTING.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pages[path] = string(text)
	}
	return pages
}

func TestTheManualNamesFilesThatExist(t *testing.T) {
	for path, text := range manual(t) {
		for folder, pattern := range map[string]*regexp.Regexp{filepath.Dir(path): link, checkout: goPackage} {
			for _, match := range pattern.FindAllStringSubmatch(text, -1) {
				_, err := os.Stat(filepath.Join(folder, match[1]))
				require.NoError(t, err, path)
			}
		}
	}
}

// TestTheManualRuns checks each plan of each page, and runs its opcc commands. The Go programs are in scripts/test-install.
func TestTheManualRuns(t *testing.T) {
	scripts := t.TempDir()
	for path, text := range manual(t) {
		if script := pageScript(text); script != "" {
			require.NoError(t, os.WriteFile(filepath.Join(scripts, filepath.Base(path)+".txtar"), []byte(script), 0o600))
		}
	}
	require.FileExists(t, filepath.Join(scripts, "README.md.txtar"))
	testscript.Run(t, testscript.Params{Dir: scripts, Setup: func(env *testscript.Env) error { return writeReadersFiles(env.WorkDir) }})
}

// pageScript turns a page into a test script. A plan takes the name that the prose before it gave last, and a console
// block that starts with an opcc command holds just what that prints.
func pageScript(page string) string {
	var commands, files strings.Builder
	for i, match := range codeBlock.FindAllStringSubmatch(page, -1) {
		prose, language, text := match[1], match[2], match[3]
		block := fmt.Sprint("block", i)
		if language == "" && planStart.MatchString(text) {
			name := "plan.ir"
			if named := planName.FindStringSubmatch(prose); named != nil {
				name = named[1]
			}
			fmt.Fprintf(&files, "-- %s --\n%s", block, text)
			fmt.Fprintf(&commands, "cp %s %s\nexec opcc check %[2]s\nexec opcc fmt --check %[2]s\n", block, name)
		}
		for _, command := range opccCommand.FindAllStringSubmatch(text, -1) {
			args, _, _ := strings.Cut(command[1], " #")
			if strings.HasPrefix(args, "worker ") || strings.Contains(args, " --spark ") {
				continue // these have tests of their own, which start the servers
			} else if strings.HasPrefix(args, "bench ") {
				args += " --time 20ms"
			}
			fmt.Fprintf(&commands, "exec opcc %s\n", args)
			if output, first := strings.CutPrefix(text, command[0]); first && language == "console" {
				fmt.Fprintf(&files, "-- %s --\n%s", block, output)
				fmt.Fprintf(&commands, "cmp stdout %s\n", block)
			}
		}
	}
	return commands.String() + files.String()
}

// The models that the pages take their reader to have.
const (
	readersEncoder = `(int64[batch, length] input_ids, int64[batch, length] attention_mask) => (embedding) <float[16, 8] W = random> {
		embedding = ReduceSum<keepdims=0>(Gather(W, Mul(input_ids, attention_mask)), [1])
	}`
	readersPipeline = `(float[n, 1] age, string[n, 1] city) => (label, probabilities) {
		probabilities = Softmax(Concat<axis=1>(age, Cast<to=float>(Equal(city, string {"Oslo"}))))
		label = ArgMax<axis=1, keepdims=0>(probabilities)
	}`
)

// writeReadersFiles fills a folder with the files that the pages take their reader to have.
func writeReadersFiles(folder string) error {
	for _, to := range []string{".", "examples/digits"} {
		if err := os.CopyFS(filepath.Join(folder, to), os.DirFS(checkout+"/examples/digits")); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(folder, "systemds/scripts/builtin"), 0o700); err != nil {
		return err
	}
	for name, text := range map[string]string{
		"x.csv": "1,2,3\n4,5,6\n", "train.dml": "write(read($X) * $k, $1)\n", "people.csv": "id,age,city\n1,34,Oslo\n2,,Lima\n",
		"model.onnx": string(onnxtest.Bytes(readersEncoder)), "pipeline.onnx": string(onnxtest.Bytes(readersPipeline)),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	for _, name := range []string{"ids.npy", "mask.npy"} {
		if err := tensor.WriteFile(filepath.Join(folder, name), tensor.Of([]int64{1, 1, 1}, 1, 3)); err != nil {
			return err
		}
	}
	for layer := range 12 {
		key := tensor.Key(fmt.Sprintf("layer.%d.weight", layer))
		if err := tensor.WriteFile(filepath.Join(folder, "model.safetensors"), tensor.Of(make([]float32, 64*64), 64, 64), key); err != nil {
			return err
		}
	}
	return tensor.WriteFile(filepath.Join(folder, "model.npz"), tensor.Of(make([]float32, 10*64), 10, 64), tensor.Key("weight"))
}
