package compiler

import (
	"path"
	"path/filepath"

	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/front/onnx"
	"github.com/opcc/opcc/internal/ir/graph"
)

// CompileModel compiles the bytes of an ONNX file, to a program with the one function run. The name is the file name in
// errors, and external data is read from its folder. Every error is a *status.Error.
func CompileModel(name string, model []byte, o Options) (_ *Program, err error) {
	defer recoverAs(&err)
	b := newBudget(o)
	b.ownsConstants = true
	m, err := onnx.Load(name, model, b.folderOf(name), b.constBytes())
	if err != nil {
		return nil, err
	}
	f, err := m.Func(onnx.Options{Sizes: o.Sizes, MaxNodes: o.MaxNodes, Stopped: b.Stopped})
	return b.compile(&graph.Program{File: m.File, Funcs: []*graph.Func{f}}, err)
}

// folderOf returns what reads the external data of a model, or nil if it may touch no file.
func (o Options) folderOf(model string) onnxfile.Folder {
	switch {
	case o.HostFiles:
		return onnxfile.HostFolder(filepath.Dir(model), o.constBytes())
	case o.Files != nil:
		return onnxfile.FSFolder(o.Files, path.Dir(model), o.constBytes())
	}
	return nil
}
