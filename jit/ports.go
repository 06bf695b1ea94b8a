package jit

import (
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
	model, err := onnxfile.Outline(path)
	g := model.GetGraph()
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
