package main

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/status"
)

// readSource returns the text of a plan or a script. It reads just enough of a huge file for the parser to refuse it.
func readSource(path string) (string, error) {
	if onnxfile.IsModelName(path) {
		return "", status.Errorf(status.InvalidArguments, "%s is a model, not a plan or a script", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", fileError(path, err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, syntax.MaxSourceBytes+1))
	if err != nil {
		return "", fileError(path, err)
	}
	if isData(path, text) {
		return "", status.Errorf(status.InvalidArguments,
			"%s is not a plan or a script; if it holds arrays, 'opcc inspect' lists them, and a plan takes them with read()", path)
	}
	return string(text), nil
}

// isData tells a binary file by a zero byte, as Git does. One that is named as a source is left for the parser to reject.
func isData(path string, text []byte) bool {
	return !isSourceName(path) && bytes.IndexByte(text, 0) >= 0
}

func isSourceName(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".ir") || dialectOf(path) == syntax.Script
}

func dialectOf(path string) syntax.Dialect {
	if strings.EqualFold(filepath.Ext(path), ".dml") {
		return syntax.Script
	}
	return syntax.Plan
}

// fileError names the file once, and leaves out the system call.
func fileError(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return status.Errorf(status.InvalidArguments, "%s: %w", path, err)
}

// compileFlags are the flags of every command that compiles a plan or a model.
type compileFlags struct {
	sizes     sizeFlag
	weightsAs weightsFlag
}

func (f *compileFlags) register(cmd *cobra.Command) {
	f.sizes.register(cmd, fixesSize)
	f.weightsAs.register(cmd)
}

// compile takes the plan or the model in a file as far as its fused and scheduled functions.
func (f *compileFlags) compile(path string, o compiler.Options) (_ *compiler.Program, err error) {
	defer showProgress("compiling " + path)()
	if o.HostFiles, o.WeightsAs = true, string(f.weightsAs); onnxfile.IsModelName(path) {
		if o.Sizes, err = f.sizes.values(); err != nil {
			return nil, err
		}
		return compiler.CompileModelFile(path, o)
	}
	if f.sizes.lists != nil {
		return nil, usagef("--size is for a model, whose name ends in .onnx; a plan fixes a size by writing its number")
	}
	text, err := readSource(path)
	if err != nil {
		return nil, err
	}
	return compiler.Compile(path, text, o)
}

// compileFunc compiles a plan, and keeps the chosen function alone if there is one.
func (f *compileFlags) compileFunc(cmd *cobra.Command, path string, function funcFlag) (*compiler.Program, error) {
	prog, err := f.compile(path, compiler.Options{Context: cmd.Context()})
	if err != nil || function.name == "" {
		return prog, err
	}
	i, err := function.pick(path, mapped(prog.Funcs, funcName))
	if err != nil {
		return nil, err
	}
	prog.Funcs, prog.Graph.Funcs = prog.Funcs[i:i+1], prog.Graph.Funcs[i:i+1]
	return prog, nil
}

func funcName(s *host.Func) string { return s.Fused.Name }
