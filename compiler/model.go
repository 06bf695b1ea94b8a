package compiler

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/front/onnx"
	"github.com/opcc/opcc/internal/ir/graph"
)

// CompileModel compiles the bytes of an ONNX file, to a program with the one function run. The name is the file name in
// errors, and external data is read from its folder. Every error is a *status.Error.
func CompileModel(name string, model []byte, o Options) (*Program, error) {
	return newBudget(o).compileModel(name, onnxfile.InMemory(model))
}

// CompileModelFile is [CompileModel] for a file in the options' Files or HostFiles. It never holds all of it in memory.
func CompileModelFile(name string, o Options) (*Program, error) {
	b := newBudget(o)
	defer b.closeModels()
	file, err := b.openModel(name)
	if err != nil {
		return nil, err
	}
	return b.compileModel(name, file)
}

func (b *budget) compileModel(name string, file *io.SectionReader) (_ *Program, err error) {
	defer recoverAs(&err)
	b.ownsConstants = true
	m, err := onnx.Load(name, file, b.folderOf(name), b.constBytes())
	if err != nil {
		return nil, err
	}
	f, err := m.Func(onnx.Options{Sizes: b.Sizes, MaxNodes: b.MaxNodes, Stopped: b.Stopped})
	return b.compile(&graph.Program{File: m.File, Funcs: []*graph.Func{f}}, err)
}

// modelLoader returns what loads the models of a plan, or nil if it may touch no file.
func (b *budget) modelLoader(plan string) func(string) (*onnx.Model, error) {
	if b.Files == nil && !b.HostFiles {
		return nil
	}
	return func(name string) (*onnx.Model, error) {
		name = b.resolve(plan, name)
		file, err := b.openModel(name)
		if err != nil {
			return nil, err
		}
		b.distinct = distinctConstants{}
		return onnx.Load(name, file, b.folderOf(name), b.constBytes())
	}
}

// openModel opens a file until closeModels.
func (b *budget) openModel(name string) (section *io.SectionReader, err error) {
	var f fs.File
	switch {
	case b.HostFiles:
		f, err = os.Open(name)
	case b.Files != nil:
		f, err = b.Files.Open(name)
	default:
		err = errors.New("reading files is not allowed here")
	}
	if err == nil {
		b.models = append(b.models, f)
		section, err = onnxfile.Section(f, b.constBytes())
	}
	if err != nil {
		return nil, fileerr.At(name, err)
	}
	return section, nil
}

func (b *budget) closeModels() {
	for _, f := range b.models {
		_ = f.Close() // it was only read
	}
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
