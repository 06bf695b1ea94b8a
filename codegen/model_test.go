package codegen_test

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/codegen"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

//go:embed testdata/model.go
var modelMain string

const (
	decoderModel = `(float[batch, length] "past.0", float[batch, 1] token_ids) => ("present.0", sum) {
		"present.0" = Concat<axis=1>("past.0", token_ids)
		sum = ReduceSum<keepdims=0>("present.0", [1])
	}`

	// portsModel has scalars, strings and 4-bit integers, outputs whose sizes depend on the data, and a loop.
	portsModel = `(int64 x, int64[1] index, string[n] text, int4[3] small) => (count, range, picked, wide, same) {
		count = Loop<body = (int64 i, bool go, int64 a) => (more, b) { more = Identity(go)  b = Add(a, i) }>(x, true, x)
		range = Range(0, Add(count, 1), 1)
		[pick] picked = Gather(text, index)
		wide = Cast<to=int32>(small)
		same = Identity(small)
	}`

	modelOutput = `{[] [2 0]} {{[1 -1] [2 1]} {[1 -1] [2]}} <nil>
{[1 -1] [2 1]} {{[1 2 -1 -2] [2 2]} {[3 -3] [2]}} <nil>
{[1 2 -1 -2] [2 2]} {{[1 2 3 -1 -2 -3] [2 3]} {[6 -6] [2]}} <nil>
[2 500] [498 499 -1 -1] true
<nil> {{[5 1 -5 -1] [2 2]} {[6 -6] [2]}} true
InvalidArguments input "past.0" has the shape [], but must be f32[batch, length] true
InvalidArguments input "past.0" has the shape [2, 1], but its Data has length 1 true
InvalidArguments input "past.0" has the shape [-2, -1], but a size cannot be negative true
InvalidArguments input "past.0" has the shape [65536, 65536], but its Data has length 0 true
InvalidArguments input "token_ids" has the shape [2, 1], but must be f32[batch, 1], here [3, 1] true
in and out must not be nil
<nil> {{[3] []} {[0 1 2 3] [4]} {[b] [1]} {[1 2 -1] [3]} {[33 15] [3]}}
m.onnx: Gather "pick": the index 2 is outside an axis of size 2
true
`
)

func compileModel(t *testing.T, model []byte) *compiler.Program {
	t.Helper()
	prog, err := compiler.CompileModel("m.onnx", model, compiler.Options{})
	require.NoError(t, err)
	return prog
}

func generateModel(t *testing.T, model []byte) map[string]string {
	t.Helper()
	files, err := codegen.Generate(compileModel(t, model), "m")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, f := range files {
		texts[f.Name] = string(f.Data)
	}
	return texts
}

func TestAModelRunsOnTensors(t *testing.T) {
	t.Parallel()
	m := gentest.New(t)
	m.Generate("decoder", compileModel(t, onnxtest.Bytes(decoderModel)))
	m.Generate("ports", compileModel(t, onnxtest.Bytes(portsModel)), codegen.InPartsOf(4))
	m.WriteFile("main.go", modelMain)
	require.Equal(t, modelOutput, m.Run(m.Build()))
}

// layers returns a model with nodes and weights of its own for each layer.
func layers(count int) []byte {
	var weights []string
	var nodes strings.Builder
	for i := range count {
		weights = append(weights, fmt.Sprintf("float[16, 16] w%d = random", i))
		fmt.Fprintf(&nodes, "[\"/layer.%d/dense\"] p%[1]d = MatMul(x%[1]d, w%[1]d)\nx%[2]d = Div(p%[1]d, ReduceL1(p%[1]d))\n", i, i+1)
	}
	return onnxtest.Bytes(fmt.Sprintf("(float[n, 16] x0) => (x%d) <%s> {\n%s}", count, strings.Join(weights, ", "), &nodes))
}

func TestAModelsLayersShareKernelsThatNameTheirNodes(t *testing.T) {
	few, many := generateModel(t, layers(3)), generateModel(t, layers(9))
	require.Equal(t, strings.Count(few["kernels_amd64.s"], "\nTEXT "), strings.Count(many["kernels_amd64.s"], "\nTEXT "))
	require.Contains(t, many["marks.go"], `"run_product0_MatMul_layer_0_dense_avx2"`)
	require.Contains(t, many["plan.go"], `m.onnx: MatMul \"/layer.8/dense\"`)

	// The header, the input and nine initializers come first. A directive names the line after the one that it means.
	require.Equal(t, `MatMul "/layer.0/dense"`, strings.Split(many["nodes.txt"], "\n")[11])
	require.Contains(t, many["kernels_amd64.s"], "\n#line 13 \"nodes.txt\"\nTEXT ·run_product0_MatMul_layer_0_dense_avx2(SB)")
}

func TestAModelsPackageGivesTheBitsOfTheJIT(t *testing.T) {
	t.Parallel()
	model, x := layers(20), onnxtest.Tensor("float[3, 16] random")
	prog, err := jit.CompileModel("m.onnx", model)
	require.NoError(t, err)
	defer prog.Close()
	want, err := prog.Funcs()[0].Run(t.Context(), x)
	require.NoError(t, err)
	m := gentest.New(t)
	m.Generate("m", compileModel(t, model), codegen.WeightsFile(m.Dir+"/weights"))
	m.WriteFile("main.go", fmt.Sprintf(`package main

import (
	"context"
	"fmt"

	"user/m"
)

func main() {
	in, out := m.Inputs{X0: m.Tensor[float32]{Data: %#v, Shape: []int{3, 16}}}, m.Outputs{}
	fmt.Println(m.Run(context.Background(), &in, &out))
	fmt.Println(m.LoadWeights("weights"), m.Run(context.Background(), &in, &out))
	fmt.Println(out.X20.Data)
}
`, x.Float32s()))
	require.Equal(t, fmt.Sprintln("the weights are not loaded: call LoadWeights first\n<nil> <nil>")+fmt.Sprintln(tensor.Cells[float32](want[0])),
		m.Run(m.Build()))
}

// named returns a model with an input and an output for each name, which is also that of its size and its node.
func named(names []string) []byte {
	model := onnxtest.Parse(fmt.Sprintf("(%s) => (%s) {\n%s\n}", numbered(len(names), "float[n] x%d", ", "),
		numbered(len(names), "y%d", ", "), numbered(len(names), "y%[1]d = Add(x%[1]d, [%[1]d.5])", "\n")))
	for i, name := range names {
		g, result := model.Graph, name+"'"
		g.Input[i].Name, g.Output[i].Name = name, result
		g.Input[i].Type.TensorType.Shape.Dim[0].DimParam = name
		for _, node := range g.Node {
			if node.Output[0] == fmt.Sprint("y", i) {
				node.Name, node.Input[0], node.Output[0] = name, name, result
			}
		}
	}
	return onnxtest.Marshal(model)
}

func TestFieldsAreNamedAfterThePorts(t *testing.T) {
	names, want := []string{}, []string{}
	for _, pair := range [][2]string{
		{"input_ids", "InputIDs"}, {"input.ids", "InputIDs_2"}, {"InputIDs_2", "InputIDs2"}, {"pixelValues", "PixelValues"},
		{"serving_default:0", "ServingDefault0"}, {"818", "X818"}, {"/", "X"}, {"x", "X_2"}, {"größe", "Größe"}, {"入力", "X入力"},
		{"type", "Type"}, {"in", "In"}, {"out", "Out"}, {"ctx", "Ctx"}, {"w", "W"}, {"frame", "Frame"}, {"context", "Context"},
	} {
		names, want = append(names, pair[0]), append(want, pair[1])
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", generateModel(t, named(names))["plan.go"], 0)
	require.NoError(t, err)
	var got []string
	ast.Inspect(file, func(n ast.Node) bool {
		if spec, ok := n.(*ast.TypeSpec); ok && spec.Name.Name == "Inputs" {
			for _, field := range spec.Type.(*ast.StructType).Fields.List {
				got = append(got, field.Names[0].Name)
			}
		}
		return true
	})
	require.Equal(t, want, got)
}

func TestTextFromAModelStaysText(t *testing.T) {
	t.Parallel()
	names := []string{"in", "out", "ctx", "w", "err", "frame", "len", "rtCopy", "x(SB)", "入力", "\x00"}
	for _, text := range awkwardTexts {
		names = append(names, "x"+text) // so that no variable is rightly named leak
	}
	model := named(names)
	for name, text := range generateModel(t, model) {
		requireTextStaysText(t, name, []byte(text))
	}
	m := gentest.New(t)
	m.Generate("m", compileModel(t, model))
	m.Vet()
}

func TestSizesAreCheckedBeforeOutputsGetMemory(t *testing.T) {
	run := generateModel(t, onnxtest.Bytes(`(float[1, 1, n] X) => (Y) { Y = MaxPool<kernel_shape=[5]>(X) }`))["plan.go"]
	before, _, found := strings.Cut(run, `"output \"Y\""`)
	require.True(t, found)
	require.Contains(t, before, "does not fit")
}
