package jit

import (
	"os"
	"slices"

	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/tensor"
)

// Port is an input or an output of a model, as its file declares it.
type Port struct {
	Name  string
	Type  tensor.Type // of the cells; Invalid if it is no tensor, or one of a type that opcc lacks
	Shape []int       // -1 for a dynamic size; nil if the rank is not declared
}

// ModelPorts lists the inputs and outputs of an ONNX file without compiling it, so that a program can fit a plan to
// its user's model. [Func.Params] and [Func.Results] describe what was compiled.
func ModelPorts(path string) (inputs, outputs []Port, err error) {
	g, err := readGraph(path)
	if err != nil {
		return nil, nil, fileerr.At(path, err)
	}
	isWeight := map[string]bool{} // old exporters list the weights among the inputs
	for _, w := range g.GetInitializer() {
		isWeight[w.GetName()] = true
	}
	for _, w := range g.GetSparseInitializer() {
		isWeight[w.GetValues().GetName()] = true
	}
	return slices.DeleteFunc(portsOf(g.GetInput()), func(p Port) bool { return isWeight[p.Name] }), portsOf(g.GetOutput()), nil
}

// readGraph reads a model's graph, but not its large weights.
func readGraph(path string) (*onnxpb.Graph, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	file, err := onnxfile.Section(f, 0)
	if err != nil {
		return nil, err
	}
	model, err := onnxfile.Open(file, 0)
	return model.GetGraph(), err
}

func portsOf(values []*onnxpb.ValueInfo) []Port {
	ports := make([]Port, len(values))
	for i, v := range values {
		p, declared := &ports[i], v.GetType().GetTensorType()
		p.Name = v.GetName()
		if elem, err := onnxfile.ElemType(declared.GetElemType()); err == nil {
			p.Type = elem
		}
		if declared.GetShape() != nil {
			p.Shape = []int{}
		}
		for _, d := range declared.GetShape().GetDim() {
			size := -1
			if d.DimValue != nil {
				size = max(tensor.Scalar(d.GetDimValue()).Int(), -1)
			}
			p.Shape = append(p.Shape, size)
		}
	}
	return ports
}
