package codegen_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

const bytesModel = `(uint8[n, 70] A) => (Y, Z) <int8[70, 21] B = random(-128, 127)> { Y = MatMulInteger(A, B, uint8 {3})  Z = Neg(Cast<to=float>(A)) }`

func TestOnlyProductsOfBytesHaveVersionsWithDotProducts(t *testing.T) {
	files := generateModel(t, onnxtest.Bytes(bytesModel))
	for file, versions := range map[string][]string{"kernels_amd64.s": {"avx512vnni", "avxvnni"}, "kernels_arm64.s": {"neondot"}} {
		for _, version := range versions {
			require.Regexp(t, `\nTEXT ·run_product\w+_`+version+`\(SB\)`, files[file])
			require.NotRegexp(t, `\nTEXT ·run_cell\w+_`+version+`\(SB\)`, files[file])
		}
	}
}

func TestEveryVersionOfAProductOfBytesGivesTheSameSums(t *testing.T) {
	t.Parallel()
	model, x := onnxtest.Bytes(bytesModel), onnxtest.Tensor("uint8[7, 70] random(0, 255)")
	prog, err := jit.CompileModel("m.onnx", model)
	require.NoError(t, err)
	defer prog.Close()
	want, err := prog.Funcs()[0].Run(t.Context(), x)
	require.NoError(t, err)

	m := gentest.New(t)
	m.Generate("m", compileModel(t, model))
	m.WriteFile("main.go", fmt.Sprintf(`package main

import (
	"context"
	"fmt"

	"user/m"
)

func main() {
	in, out := m.Inputs{A: m.Tensor[uint8]{Data: %#v, Shape: []int{7, 70}}}, m.Outputs{}
	err := m.Run(context.Background(), &in, &out)
	fmt.Println(out.Y.Data, err)
}
`, tensor.Cells[uint8](x)))
	m.Vet()
	output, program := fmt.Sprintln(tensor.Cells[int32](want[0]), nil), m.Build()
	for _, features := range []string{"", "cpu.avx512vnni=off", "cpu.avx512f=off", "cpu.asimddp=off", "cpu.all=off"} {
		require.Equal(t, output, m.Run(program, "GODEBUG="+features), features)
	}
	require.Equal(t, output, m.Run(m.Build("-tags", "purego")))
}
