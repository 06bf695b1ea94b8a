package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

type model struct {
	plan, expected string
	right          int // of the 1,797 images, in PyTorch
}

var models = []model{{"digits.ir", "mlp_expected.npy", 1790}, {"cnn.ir", "cnn_expected.npy", 1788}, {"lstm.ir", "lstm_expected.npy", 1789}}

func read(t testing.TB, path string, options ...tensor.FileOption) tensor.Tensor {
	array, err := tensor.ReadFile(path, options...)
	require.NoError(t, err)
	return array
}

// images returns all the images, or under an emulator the first few.
func images(t testing.TB) tensor.Tensor {
	all := read(t, "digits_x.npy")
	if testenv.Emulated() {
		return tensor.Of(all.Float32s()[:61*64], 61, 64)
	}
	return all
}

func (m model) check(t *testing.T, got []float32) {
	want := read(t, m.expected).Float32s()[:10*images(t).Rows()]
	require.Len(t, got, len(want))
	require.InDeltaSlice(t, want, got, 1e-5)
	if !testenv.Emulated() {
		require.Equal(t, m.right, countRight(got, read(t, "digits_y.npy").Float64s()))
	}
}

func TestJIT(t *testing.T) {
	for _, m := range models {
		for _, e := range plantest.Native() {
			t.Run(m.plan+"/"+e.String(), func(t *testing.T) {
				t.Parallel()
				got, err := classify(m.plan, images(t), jit.ISA(e.Target.Name))
				require.NoError(t, err)
				m.check(t, got)
			})
		}
	}
}

func TestWeightsFromNumPy(t *testing.T) {
	src, err := os.ReadFile("digits.ir")
	require.NoError(t, err)
	prog, err := jit.Compile("digits.ir", strings.ReplaceAll(string(src), "mlp.pt", "mlp.npz"), jit.HostFiles())
	require.NoError(t, err)
	defer prog.Close()
	f, err := prog.Func("classify")
	require.NoError(t, err)
	models[0].check(t, plantest.Of(t, f).Run(t, images(t))[0].Float32s())
}

func TestTheONNXModelIsThePerceptron(t *testing.T) {
	prog, err := jit.CompileFile("digits.onnx")
	require.NoError(t, err)
	defer prog.Close()
	results, err := prog.Run(t.Context(), "run", images(t))
	require.NoError(t, err)
	models[0].check(t, results[1].Float32s())

	results, err = prog.Run(t.Context(), "run", read(t, "images.npy"))
	require.NoError(t, err)
	require.Equal(t, []int64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, tensor.Cells[int64](results[0]))
}

func TestCommandLine(t *testing.T) {
	if testenv.Emulated() {
		t.Skip("the command would not run under the emulator")
	}
	opcc, out := filepath.Join(t.TempDir(), "opcc.exe"), filepath.Join(t.TempDir(), "p.npy")
	run := func(name string, args ...string) {
		output, err := exec.Command(name, args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	run("go", "build", "-o", opcc, "../../cmd/opcc")
	for i, m := range models {
		for j, e := range plantest.Native() {
			if i == 0 || j == 0 {
				run(opcc, "run", m.plan, "--isa", e.Target.Name, "--in", "X=digits_x.npy", "--out", "P="+out)
				m.check(t, read(t, out).Float32s())
			}
		}
	}
}

const driver = `package main

import (
	"fmt"
	"testing"

	"user/model0"
	"user/model1"
	"user/model2"
)

var x = %#v

func main() {
	for _, classify := range []func(p, x []float32) error{model0.Classify, model1.Classify, model2.Classify} {
		p := make([]float32, len(x)/64*10)
		fmt.Print(testing.AllocsPerRun(2, func() {
			if err := classify(p, x); err != nil {
				panic(err)
			}
		}))
		for _, v := range p {
			fmt.Print(" ", v)
		}
		fmt.Println()
	}
}
`

func TestGeneratedPackages(t *testing.T) {
	module := gentest.New(t)
	for i, m := range models {
		src, err := os.ReadFile(m.plan)
		require.NoError(t, err)
		prog, err := compiler.Compile(m.plan, string(src), compiler.Options{HostFiles: true})
		require.NoError(t, err)
		module.Generate(fmt.Sprint("model", i), prog)
	}
	module.WriteFile("main.go", fmt.Sprintf(driver, images(t).Float32s()))
	module.Vet()
	lines := slices.Collect(strings.Lines(module.Run(module.Build())))
	require.Len(t, lines, len(models))
	for i, line := range lines {
		var numbers []float32
		for field := range strings.FieldsSeq(line) {
			v, err := strconv.ParseFloat(field, 32)
			require.NoError(t, err)
			numbers = append(numbers, float32(v))
		}
		require.Zero(t, numbers[0], "allocations in a call of %s", models[i].plan)
		models[i].check(t, numbers[1:])
	}
}

func TestTheCommandRuns(t *testing.T) {
	plantest.NeedSpeed(t)
	output, err := exec.Command("go", "run", ".").CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, m := range models {
		require.Contains(t, string(output), fmt.Sprintf("%d of 1797 right", m.right))
	}
}
