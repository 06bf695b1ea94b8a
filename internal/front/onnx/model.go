// Package onnx is the front end for ONNX models. [Load] checks the structure of one, and [Model.Func] builds its graph,
// by the definitions in package operator.
package onnx

import (
	"errors"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Model is a model whose nodes are in order, and whose operators are all supported.
type Model struct {
	File *source.File
	// Path is how a printed plan names the file, to read its weights.
	Path string

	proto     *onnxpb.Model
	opsets    opsets
	functions map[functionID]*onnxpb.Function
	lines     map[any]int32 // of each node, initializer, and input and output of the main graph

	external onnxfile.Folder
	maxBytes int64
	decoded  map[any]tensor.Tensor // by message
	keys     map[any]string        // of the messages that a plan can read
}

// Load reads a model, whose file has the name and must stay open while functions are built from it. The limit
// is on the memory of the model, and of any one tensor.
func Load(name string, file *io.SectionReader, external onnxfile.Folder, maxBytes int64) (_ *Model, err error) {
	defer infer.Catch(&err)
	proto, err := onnxfile.Open(file, maxBytes)
	if err != nil {
		return nil, status.Errorf(statusOf(err), "%s: %w", name, err)
	}
	m := &Model{
		proto: proto, opsets: opsetsOf(proto.GetOpsetImport()), functions: map[functionID]*onnxpb.Function{},
		external: onnxfile.Beside(file, external, maxBytes), maxBytes: maxBytes, decoded: map[any]tensor.Tensor{},
	}
	for _, f := range proto.GetFunctions() {
		m.functions[functionID{domainName(f.GetDomain()), f.GetName(), f.GetOverload()}] = f
	}
	m.Path, m.keys = source.BaseName(name), weightKeys(proto)
	m.list(name)
	m.checkSupport()
	m.sortNodes()
	return m, nil
}

// statusOf returns the kind of an error, which is InvalidArguments unless it says otherwise.
func statusOf(err error) status.Status {
	if known, ok := errors.AsType[*status.Error](err); ok {
		return known.Status
	}
	return status.InvalidArguments
}

// pos returns the line that lists a part of the model.
func (m *Model) pos(part any) source.Pos {
	return source.Pos{File: m.File, Line: m.lines[part], Column: 1}
}

// fail stops with an error at a part of the model, for [infer.Catch].
func (m *Model) fail(part any, code status.Status, format string, args ...any) {
	panic(m.pos(part).Errorf(code, format, args...))
}

// decode returns the value of a Tensor or a SparseTensor message, made dense.
func (m *Model) decode(message any) (tensor.Tensor, error) {
	if t, found := m.decoded[message]; found {
		return t, nil
	}
	var cells elem.Slice
	var shape []int
	var err error
	switch t := message.(type) {
	case *onnxpb.Tensor:
		cells, shape, err = onnxfile.Decode(t, m.external)
	case *onnxpb.SparseTensor:
		cells, shape, err = onnxfile.DecodeSparse(t, m.external, m.maxBytes)
		m.maxBytes = max(m.maxBytes-int64(len(cells.Bytes())), 1)
	}
	if err != nil {
		return tensor.Tensor{}, err
	}
	m.decoded[message] = datafile.Wrap(cells, shape)
	return m.decoded[message], nil
}

// opsets gives the version of each domain.
type opsets map[string]int

func opsetsOf(imports []*onnxpb.Opset) opsets {
	versions := opsets{}
	for _, o := range imports {
		versions[domainName(o.GetDomain())] = tensor.Scalar(o.GetVersion()).Int()
	}
	return versions
}

// domainName returns the one spelling of a domain.
func domainName(domain string) string {
	if domain == "ai.onnx" {
		return ""
	}
	return domain
}

type functionID struct{ domain, name, overload string }

// function returns the local function that a node calls, or nil.
func (m *Model) function(n *onnxpb.Node) *onnxpb.Function {
	return m.functions[functionID{domainName(n.GetDomain()), n.GetOpType(), n.GetOverload()}]
}

// opsetsIn returns the versions that hold in a function: its own, and otherwise the model's.
func (m *Model) opsetsIn(f *onnxpb.Function) opsets {
	versions := maps.Clone(m.opsets)
	maps.Copy(versions, opsetsOf(f.GetOpsetImport()))
	return versions
}

// subgraphs yields the graphs in a node's attributes.
func subgraphs(n *onnxpb.Node) iter.Seq[*onnxpb.Graph] {
	return func(yield func(*onnxpb.Graph) bool) {
		for _, a := range n.GetAttribute() {
			if a.GetG() != nil && !yield(a.GetG()) {
				return
			}
		}
	}
}

// initializers yields the name and the message of each constant of a graph.
func initializers(g *onnxpb.Graph) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, t := range g.GetInitializer() {
			if !yield(t.GetName(), t) {
				return
			}
		}
		for _, t := range g.GetSparseInitializer() {
			if !yield(t.GetValues().GetName(), t) {
				return
			}
		}
	}
}

// inputs returns those of a graph that have no initializer.
func inputs(g *onnxpb.Graph) []*onnxpb.ValueInfo {
	constants := maps.Collect(initializers(g))
	return slices.DeleteFunc(slices.Clone(g.GetInput()), func(v *onnxpb.ValueInfo) bool { return constants[v.GetName()] != nil })
}

func names(values []*onnxpb.ValueInfo) []string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = v.GetName()
	}
	return list
}
