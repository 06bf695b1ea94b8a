package jit

import (
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
)

// CompileModel compiles an ONNX model. The program has one function, "run", whose parameters and results are the
// graph's inputs and outputs, in order and of exactly their ranks and types. It keeps no reference to model.
//
// The name is that of the model's file, for errors and profiles. External data is read from beside it, and only if
// [Files] or [HostFiles] allows that.
func CompileModel(name string, model []byte, options ...Option) (*Program, error) {
	return compile(options, func(o compiler.Options) (*compiler.Program, error) {
		if err := refuseName(o); err != nil {
			return nil, err
		}
		return compiler.CompileModel(name, model, o)
	})
}

// CompileFile compiles a file: an ONNX model if its name ends in .onnx, and else a plan. A model may read the external
// data in its folder. A plan may read any file that it names, but may write only with [HostFiles].
// With [Files], the path and all that is read are in that file system instead.
func CompileFile(path string, options ...Option) (*Program, error) {
	mayRead := func(c *config) {
		if c.compile.Files == nil {
			c.compile.HostFiles, c.execute.Files = true, hostPaths{}
		}
	}
	return compile(append(slices.Clip(options), mayRead), func(o compiler.Options) (*compiler.Program, error) {
		if onnxfile.IsModelName(path) {
			if err := refuseName(o); err != nil {
				return nil, err
			}
			return compiler.CompileModelFile(path, o)
		}
		content, err := readPlan(path, o)
		if err != nil {
			return nil, fileerr.At(path, err)
		}
		return compilePlan(path, string(content), o)
	})
}

func refuseName(o compiler.Options) error {
	if o.Name != "" {
		return status.Errorf(status.InvalidArguments, `the option Name is for a formula; the function of a model is "run"`)
	}
	return nil
}

// hostPaths opens the operating system's paths, for reading alone.
type hostPaths struct{}

func (hostPaths) Open(name string) (fs.File, error) { return os.Open(name) }

func readPlan(path string, o compiler.Options) ([]byte, error) {
	files := o.Files
	if o.HostFiles {
		files = hostPaths{}
	}
	f, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, syntax.MaxSourceBytes+1)) // enough for the parser to refuse a huge one
}
