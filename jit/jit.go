// Package jit compiles plans and ONNX models to machine code inside the running process, and calls them.
//
// [Compile], [CompileModel] and [CompileFile] give a [Program], whose functions take their arguments from a [CallFrame]
// and leave their results there. [Func.Run] is the short way to make one call, and [Frame.Run] to make many.
// Programs and functions are safe for concurrent use; frames are not. Every error is a [*status.Error].
package jit

import (
	"runtime"
	"slices"
	"sync"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/runtime/loader"
	"github.com/opcc/opcc/status"
)

// Program is a compiled plan or model. If it is dropped without [Program.Close], the collector gives its code back.
type Program struct {
	funcs   []*Func
	backend Backend
	code    *loader.Program // nil on the portable path

	// calls is read-locked by each call, and locked for good by Close.
	calls   sync.RWMutex
	closing sync.Once
	cleanup runtime.Cleanup
}

// Backend says how a program runs.
type Backend struct {
	// ISA is "avx512", "avx2", "neon", or "go" for the portable interpreter.
	ISA string
	// Registered says that the Go runtime knows the code, so that profiles show the lines of the plan under their Go
	// callers, and a fault is an error. Otherwise calls carry the pprof label "opcc".
	Registered bool
	// Reason says why the program fell back to the interpreter, or why its code is not registered. Else it is empty.
	Reason string
}

// Compile compiles the text of a plan. The name is that of its file, for errors and profiles.
func Compile(name, src string, options ...Option) (*Program, error) {
	return compile(options, func(o compiler.Options) (*compiler.Program, error) { return compilePlan(name, src, o) })
}

func compilePlan(name, src string, o compiler.Options) (*compiler.Program, error) {
	switch {
	case o.Name != "":
		return nil, status.Errorf(status.InvalidArguments, "the option Name is for a formula; a plan names its own functions")
	case o.Sizes != nil:
		return nil, errSizeIsForModels()
	}
	return compiler.Compile(name, src, o)
}

func errSizeIsForModels() error {
	return status.Errorf(status.InvalidArguments, "the option Size is for a model; a plan fixes a size by writing its number")
}

const maxNameBytes = 1024

// CompileExpr compiles one formula over parameters that are declared as in a plan, such as "x: f32[n], a: f32".
// The program has one function, with one result. [Name] names it.
func CompileExpr(expr, params string, options ...Option) (*Program, error) {
	noFiles := func(c *config) { c.execute.Files, c.execute.HostFiles = nil, false }
	return compile(append(slices.Clip(options), noFiles), func(o compiler.Options) (*compiler.Program, error) {
		if len(o.Name) > maxNameBytes {
			return nil, status.Errorf(status.InvalidArguments, "the name of a formula is longer than %d bytes", maxNameBytes)
		}
		if o.Sizes != nil {
			return nil, errSizeIsForModels()
		}
		return compiler.CompileExpr(expr, params, o)
	})
}

// Load makes a program that package compiler has compiled callable. The options that bound compiling are ignored,
// since that is already done.
func Load(compiled *compiler.Program, options ...Option) (*Program, error) {
	return compile(options, func(compiler.Options) (*compiler.Program, error) { return compiled, nil })
}

func compile(options []Option, front func(compiler.Options) (*compiler.Program, error)) (p *Program, err error) {
	defer recoverAs(&err, "the compiler")
	var c config
	for _, option := range options {
		option(&c)
	}
	if min(c.execute.Threads, c.execute.MemoryLimit, c.compile.MaxNodes) < 0 {
		return nil, status.Errorf(status.InvalidArguments, "neither the threads nor a limit can be negative")
	}
	target, err := chooseTarget(c.isa)
	if err != nil {
		return nil, err
	}
	c.compile.Host, c.compile.Unregistered = target, c.load.Unregistered
	compiled, err := front(c.compile)
	if err != nil {
		return nil, err
	}
	return load(compiled, target, &c)
}

// recoverAs, when deferred, turns a panic into an error.
func recoverAs(err *error, culprit string) {
	if cause := recover(); cause != nil {
		*err = status.Errorf(status.RuntimeError, "panic in %s: %v", culprit, cause)
	}
}

// Funcs returns the functions, in the order of the plan.
func (p *Program) Funcs() []*Func { return slices.Clone(p.funcs) }

// Func returns the function of the given name.
func (p *Program) Func(name string) (*Func, error) {
	var names []string
	for _, f := range p.funcs {
		if f.Name() == name {
			return f, nil
		}
		names = append(names, f.Name())
	}
	return nil, status.Errorf(status.InvalidArguments, "the plan has no function %q%s", name, suggest.Hint(name, names))
}

// Backend says how the program runs.
func (p *Program) Backend() Backend { return p.backend }

// Close waits for running calls, and gives the code's memory back. Later calls fail with [status.NotReady], while
// earlier results stay valid. Closing again does nothing.
func (p *Program) Close() (err error) {
	p.closing.Do(func() {
		p.calls.Lock()
		if p.code != nil {
			p.cleanup.Stop()
			err = p.code.Close()
		}
	})
	return err
}
