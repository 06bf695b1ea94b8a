package onnxsuite

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/testing/onnxref"
	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/tensor"
)

// leftOut matches the tests of random results, training steps and image codecs.
var leftOut = regexp.MustCompile(`bernoulli|training_dropout|adagrad|adam|momentum|gradient_of|image_decoder`)

type backendCase struct {
	file       []byte
	model      *onnxpb.Model
	args, want []tensor.Tensor
}

// eachCase runs a subtest for each backend test whose inputs and outputs are all tensors of numbers or bools.
func eachCase(t *testing.T, test func(t *testing.T, name string, c backendCase)) {
	data := filepath.Join(testenv.ONNX(t), "onnx", "backend", "test", "data")
	for _, suite := range []string{"node", "simple", "pytorch-converted", "pytorch-operator"} {
		folders, err := os.ReadDir(filepath.Join(data, suite))
		require.NoError(t, err)
		for _, entry := range folders {
			folder, c := filepath.Join(data, suite, entry.Name()), backendCase{model: &onnxpb.Model{}}
			c.file = readMessage(t, filepath.Join(folder, "model.onnx"), c.model)
			g := c.model.Graph
			inputs := slices.DeleteFunc(slices.Clone(g.Input), func(v *onnxpb.ValueInfo) bool {
				return slices.ContainsFunc(g.Initializer, func(t *onnxpb.Tensor) bool { return t.Name == v.Name })
			})
			if leftOut.MatchString(entry.Name()) || slices.ContainsFunc(slices.Concat(inputs, g.Output), isExotic) {
				continue
			}
			t.Run(entry.Name(), func(t *testing.T) {
				c.args, c.want = readTensors(t, folder, "input", len(inputs)), readTensors(t, folder, "output", len(g.Output))
				test(t, entry.Name(), c)
			})
		}
	}
}

func isExotic(v *onnxpb.ValueInfo) bool {
	return onnxref.Bits(v.Type.GetTensorType().GetElemType()) == 0
}

func readMessage(t *testing.T, path string, m proto.Message) []byte {
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, proto.Unmarshal(file, m))
	return file
}

func readTensors(t *testing.T, folder, role string, count int) (list []tensor.Tensor) {
	for i := range count {
		message := &onnxpb.Tensor{}
		readMessage(t, filepath.Join(folder, "test_data_set_0", fmt.Sprintf("%s_%d.pb", role, i)), message)
		cells, err := onnxref.Decode(message)
		require.NoError(t, err)
		list = append(list, cells)
	}
	return list
}
