package gentest

import (
	_ "embed"
	"encoding/gob"
	"encoding/json"
	"go/ast"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/plantest"
	"github.com/opcc/opcc/internal/testing/typetest"
	"github.com/opcc/opcc/tensor"
)

//go:embed testdata/exact.go
var exactCaller string

// JudgeExactly generates one package from the cases, and checks its results on each of the native engines.
func (m *Module) JudgeExactly(engines []plantest.Engine, cases []typetest.Case) {
	m.t.Helper()
	sources, calls := make([]Case, len(cases)), make([][][]byte, len(cases))
	for i, c := range cases {
		sources[i].Source = c.Source
	}
	funcs, signatures := m.generateCases(sources)
	m.WriteFile("main.go", exactCaller)
	for i, c := range cases {
		for j, r := range funcs[i].Results {
			if r.Matrix {
				calls[i] = append(calls[i], m.encode(zeros(c.Want[j])))
			}
		}
		sizes := map[string]int{}
		for j, p := range funcs[i].Params {
			if calls[i] = append(calls[i], m.encode(c.Args[j])); p.Matrix {
				for axis, size := range p.Shape() {
					sizes[size.Name] = c.Args[j].Dim(axis)
				}
			}
		}
		for _, name := range paramNames(signatures[i])[len(calls[i]):] {
			calls[i] = append(calls[i], tensor.Scalar(sizes[name]).Bytes())
		}
	}
	var encoded strings.Builder
	require.NoError(m.t, gob.NewEncoder(&encoded).Encode(calls))
	m.WriteFile("calls.gob", encoded.String())
	program := m.Build()
	for _, e := range engines {
		var outcomes [][][]byte
		require.NoError(m.t, gob.NewDecoder(strings.NewReader(m.Run(program, "GODEBUG="+cpuOff[e.Target]))).Decode(&outcomes))
		for i, c := range cases {
			// The slices of the results come first, and the scalars last.
			got, values := make([]tensor.Tensor, len(c.Want)), outcomes[i]
			for j, want := range c.Want {
				if funcs[i].Results[j].Matrix {
					got[j], values = m.decode(values[0], want), values[1:]
				}
			}
			for j := len(got) - 1; j >= 0; j-- {
				if !funcs[i].Results[j].Matrix {
					got[j], values = m.decode(values[len(values)-1], c.Want[j]), values[:len(values)-1]
				}
			}
			c.Require(m.t, got)
		}
	}
}

func zeros(like tensor.Tensor) tensor.Tensor {
	return tensor.Of(make([]int8, like.Rows()*like.Cols()), like.Rows(), like.Cols()).Convert(like.Type())
}

// encode returns the memory of numbers, and strings as a list in JSON.
func (m *Module) encode(t tensor.Tensor) []byte {
	if t.Type() != tensor.String {
		return t.Bytes()
	}
	text, err := json.Marshal(tensor.Cells[string](t))
	require.NoError(m.t, err)
	return text
}

func (m *Module) decode(encoded []byte, like tensor.Tensor) tensor.Tensor {
	if like.Type() != tensor.String {
		return tensor.FromBytes(like.Type(), encoded, like.Shape()...)
	}
	var texts []string
	require.NoError(m.t, json.Unmarshal(encoded, &texts))
	return tensor.Shaped(texts, like.Shape()...)
}

func paramNames(signature *ast.FuncType) (names []string) {
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			names = append(names, strings.TrimRight(name.Name, "_"))
		}
	}
	return names
}
