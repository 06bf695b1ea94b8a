package compiler

import (
	"fmt"
	"io/fs"
	"os"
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

// modelLoader returns what loads the models of a plan, or nil if it may touch no file.
func (b *budget) modelLoader(plan string) func(string) (*onnx.Model, error) {
	if b.Files == nil && !b.HostFiles {
		return nil
	}
	return func(name string) (*onnx.Model, error) {
		name = b.resolve(plan, name)
		data, err := b.readModel(name)
		if err != nil {
			return nil, err
		}
		b.distinct = distinctConstants{}
		return onnx.Load(name, data, b.folderOf(name), b.constBytes())
	}
}

func (o Options) readModel(name string) (data []byte, err error) {
	var f fs.File
	if o.HostFiles {
		f, err = os.Open(name)
	} else {
		f, err = o.Files.Open(name)
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if data, err = onnxfile.ReadAll(f, o.constBytes()); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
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
