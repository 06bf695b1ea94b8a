package onnxtest_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/tensor"
)

func TestParse(t *testing.T) {
	got := onnxtest.Parse(`<opset: 17> (float[n, ?, 3] X, seq(bool[]) "a/b") => (Y) <int4[3] W = {1, -1, 2}> {
		[first] Y, , Z = Op<i=-1, to=int64, f=1e-3, s="x", fs=[1, 0.5], none: ints = [], g = () => (A) {}>(local.F(X), , [2])
	}
	local.F<by=2.0, axis>(A) => (B) { B = Op<alpha: float = @by>(A) } // a comment`)
	want := &onnxpb.Model{}
	require.NoError(t, prototext.Unmarshal([]byte(`
		ir_version: 10 opset_import {version: 17} opset_import {domain: "local" version: 1}
		graph {
			name: "graph"
			input {name: "X" type {tensor_type {elem_type: FLOAT shape {dim {dim_param: "n"} dim {} dim {dim_value: 3}}}}}
			input {name: "a/b" type {sequence_type {elem_type {tensor_type {elem_type: BOOL}}}}}
			output {name: "Y"}
			initializer {name: "W" dims: 3 data_type: INT4 raw_data: "\xf1\x02"}
			node {op_type: "F" domain: "local" input: "X" output: "_1"}
			node {op_type: "Constant" output: "_2"
				attribute {name: "value" type: TENSOR t {dims: 1 data_type: INT64 raw_data: "\2\0\0\0\0\0\0\0"}}}
			node {name: "first" op_type: "Op" input: ["_1", "", "_2"] output: ["Y", "", "Z"]
				attribute {name: "i" type: INT i: -1} attribute {name: "to" type: INT i: 7}
				attribute {name: "f" type: FLOAT f: 0.001} attribute {name: "s" type: STRING s: "x"}
				attribute {name: "fs" type: FLOATS floats: [1, 0.5]} attribute {name: "none" type: INTS}
				attribute {name: "g" type: GRAPH g {name: "graph" output {name: "A"}}}}
		}
		functions {
			name: "F" domain: "local" input: "A" output: "B" attribute: "axis" attribute_proto {name: "by" type: FLOAT f: 2}
			opset_import {version: 17} opset_import {domain: "local" version: 1}
			node {op_type: "Op" input: "A" output: "B" attribute {name: "alpha" type: FLOAT ref_attr_name: "by"}}
		}`), want))
	assert.True(t, proto.Equal(want, got), prototext.Format(got))
	assert.PanicsWithValue(t, `onnxtest: line 2, before "X) }": expected ")"`, func() { onnxtest.Parse("() => () {\nY = F(X X) }") })
}

func TestTensors(t *testing.T) {
	list := onnxtest.Tensors(`float[1, 2] {0.5, -inf}, 3, [true, false], string[2] {"a,"}, int4[3] {-8, 7, 1}, int32[99] random(2, 3)`)
	assert.Equal(t, []int{1, 2}, list[0].Shape())
	assert.Equal(t, []float32{0.5, float32(math.Inf(-1))}, list[0].Float32s())
	assert.True(t, list[1].IsScalar())
	assert.Equal(t, []int64{3}, tensor.Cells[int64](list[1]))
	assert.Equal(t, []bool{true, false}, tensor.Cells[bool](list[2]))
	assert.Equal(t, []string{"a,", "a,"}, tensor.Cells[string](list[3]))
	assert.Equal(t, []int8{-8, 7, 1}, tensor.Cells[int8](list[4].Convert(tensor.Int8)))
	assert.Subset(t, []int32{2, 3}, tensor.Cells[int32](list[5]))
	assert.Subset(t, tensor.Cells[int32](list[5]), []int32{2, 3})
}
