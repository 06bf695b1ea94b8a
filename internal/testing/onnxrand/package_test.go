package onnxrand_test

import (
	_ "embed"
	"encoding/gob"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/onnxrand"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

//go:embed testdata/main.go
var mainFile string

// encoded is a tensor as that program has it.
type encoded struct {
	Memory []byte
	Shape  []int
}

func TestGeneratedPackagesGiveTheBitsOfTheJIT(t *testing.T) {
	if !testenv.Long() {
		t.Skip("set OPCC_LONG=1")
	}
	const count = 60
	seed, err := strconv.Atoi(flag.Lookup("rapid.seed").Value.String())
	require.NoError(t, err)
	m, cases, calls := gentest.New(t), make([]onnxrand.Case, count), make([][][]encoded, count)
	var imports, runs string
	for i := range cases {
		cases[i] = onnxrand.Generator(onnxrand.All).Example(seed*count + i)
		prog, err := compiler.CompileModel("test.onnx", onnxtest.Bytes(cases[i].Model), compiler.Options{})
		require.NoError(t, err, cases[i].Model)
		m.Generate(fmt.Sprint("m", i), prog)
		imports, runs = imports+fmt.Sprintf("import \"user/m%d\"\n", i), runs+fmt.Sprintf("m%d.Run, ", i)
		for _, call := range cases[i].Calls {
			var args []encoded
			for _, arg := range onnxtest.Tensors(call) {
				args = append(args, encoded{arg.Bytes(), arg.Shape()})
			}
			calls[i] = append(calls[i], args)
		}
	}
	var file strings.Builder
	require.NoError(t, gob.NewEncoder(&file).Encode(calls))
	m.WriteFile("calls.gob", file.String())
	m.WriteFile("main.go", mainFile)
	m.WriteFile("runs.go", "package main\n"+imports+"var runs = []any{"+runs+"}\n")
	var results [][][]encoded
	require.NoError(t, gob.NewDecoder(strings.NewReader(m.Run(m.Build()))).Decode(&results))
	for i, c := range cases {
		f := onnxtest.Compile(t, plantest.Native()[0], onnxtest.Bytes(c.Model))
		for k, call := range c.Calls {
			for j, want := range f.Run(t, onnxtest.Tensors(call)...) {
				got := tensor.FromBytes(want.Type(), results[i][k][j].Memory, results[i][k][j].Shape...)
				require.NoError(t, onnxtest.Same(got, want), "result %d of call %d of %#v", j, k, c)
			}
		}
	}
}
