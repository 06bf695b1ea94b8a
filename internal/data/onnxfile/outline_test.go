package onnxfile_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
)

func TestOpenLeavesLargeTensorsInTheFile(t *testing.T) {
	filled := func(value byte, count int) *onnxpb.Tensor {
		return &onnxpb.Tensor{DataType: onnxpb.DataType_UINT8, Dims: []int64{int64(count)}, RawData: bytes.Repeat([]byte{value}, count)}
	}
	tensorsOf := func(m *onnxpb.Model) []*onnxpb.Tensor {
		return append(m.GetGraph().GetInitializer(), m.GetGraph().GetNode()[0].GetAttribute()[0].GetT())
	}
	whole := &onnxpb.Model{ProducerName: "before", OpsetImport: []*onnxpb.Opset{{Version: 17}}, Graph: &onnxpb.Graph{
		Node:        []*onnxpb.Node{{Attribute: []*onnxpb.Attribute{{T: filled(1, 1<<16)}}, Domain: "after"}},
		Initializer: []*onnxpb.Tensor{filled(2, 100_000), filled(3, 10), filled(4, 200_000)},
	}}
	data, err := proto.Marshal(whole)
	require.NoError(t, err)
	file := onnxfile.InMemory(data)
	outline, err := onnxfile.Open(file, 10_000)
	require.NoError(t, err)
	assert.Equal(t, "after", outline.GetGraph().GetNode()[0].GetDomain())
	for i, stored := range tensorsOf(outline) {
		cells, _, err := onnxfile.Decode(stored, onnxfile.Beside(file, nil, 0))
		require.NoError(t, err)
		assert.Equal(t, tensorsOf(whole)[i].GetRawData(), cells.Bytes())
	}
	_, _, err = onnxfile.Decode(tensorsOf(outline)[0], onnxfile.Beside(file, nil, 99_999))
	require.ErrorContains(t, err, "limit of 99999 bytes")
	_, err = onnxfile.Open(onnxfile.InMemory(data[:len(data)/2]), 0)
	assert.ErrorContains(t, err, "cut short")
}
