// Package compiler turns a plan into kernels. A build tool needs two calls: [Compile] gives a [Program], and
// [Program.Kernels] gives its machine code, with the marks. Package codegen writes a program as a Go package, and
// package jit loads one.
//
// All else that this package exports is for opcc alone, and may change in any release.
//
// The passes are in passes.go, and each is a package under internal.
package compiler

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/front/check"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/front/trace"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/tensor"
)

// Program is a compiled plan, before machine code generation. Its fields are for opcc alone.
type Program struct {
	Graph   *graph.Program // as it was checked, but the cells of an array from a file may have been packed in place
	Funcs   []*host.Func
	Savings Savings
}

// Compile compiles a plan. The name is the file name in errors, and the paths given to read are relative to it. Every
// error is a *status.Error.
func Compile(name, src string, o Options) (_ *Program, err error) {
	defer recoverAs(&err)
	file, err := syntax.Parse(name, src, syntax.Plan)
	if err != nil {
		return nil, err
	}
	var files datafile.Cache
	defer files.Close()
	b := newBudget(o)
	b.ownsConstants = true
	defer b.closeModels()
	checking := b.checking()
	checking.Read, checking.Model = b.reader(name, &files), b.modelLoader(name)
	return b.compile(check.Plan(file, checking))
}

// CompileExpr compiles one formula over a list of parameters, such as "X: f32[n, d], a: f32".
func CompileExpr(expr, params string, o Options) (*Program, error) {
	declared, err := syntax.ParseParams(strings.TrimSpace(o.Name+" parameters"), params)
	if err != nil {
		return nil, err
	}
	formula, err := syntax.ParseExpr(cmp.Or(o.Name, "formula"), expr)
	if err != nil {
		return nil, err
	}
	o.Files, o.HostFiles = nil, false
	b := newBudget(o)
	checked, err := check.Expr(formula, declared, b.checking())
	if err == nil && o.Name != "" {
		checked.Funcs[0].Name = o.Name
	}
	return b.compile(checked, err)
}

// CompileTrace compiles the first steps of a script's trace, as a program with one function.
func CompileTrace(t *trace.Trace, o Options) (*Program, *trace.Checked, error) {
	b := newBudget(o)
	checked, err := check.Trace(t, b.checking())
	if err != nil {
		return nil, nil, err
	}
	p, err := b.compileFunc(checked.Func)
	return p, checked, err
}

// CompileFunc compiles a function that has been checked, and leaves its constants as they are.
func CompileFunc(f *graph.Func, o Options) (_ *Program, err error) {
	defer recoverAs(&err)
	return newBudget(o).compileFunc(f)
}

// CheckFunc returns the last function of a plan that touches no file: its read gives the array that a path names.
func CheckFunc(name, src string, arrays map[string]tensor.Tensor, o Options) (_ *graph.Func, err error) {
	defer recoverAs(&err)
	file, err := syntax.Parse(name, src, syntax.Plan)
	if err != nil {
		return nil, err
	}
	checking := newBudget(o).checking()
	checking.Read = func(path string, _ map[string]tensor.Tensor) (tensor.Tensor, error) {
		return arrays[path], arrays[path].Validate()
	}
	checked, err := check.Plan(file, checking)
	if err != nil {
		return nil, err
	}
	return checked.Funcs[len(checked.Funcs)-1], nil
}

func (b *budget) compileFunc(f *graph.Func) (*Program, error) {
	return b.compile(&graph.Program{File: f.Pos.File, Funcs: []*graph.Func{f}}, nil)
}

// Ops returns the checked graph as a plan of one opcode a line, which compiles to the same code.
func (p *Program) Ops() string { return check.Print(p.Graph) }

func (b *budget) compile(checked *graph.Program, err error) (*Program, error) {
	if err != nil {
		return nil, err
	}
	if err := b.chooseWeights(); err != nil {
		return nil, err
	}
	p := &Program{Graph: checked}
	if b.CheckOnly {
		return p, nil
	}
	if b.ownsConstants && len(checked.Funcs) == 1 {
		b.filters.Disposable = fromFiles(checked.Funcs[0])
	}
	for _, f := range checked.Funcs {
		s, err := b.schedule(f, false)
		if err == nil {
			err = b.hold(s)
		}
		if err != nil {
			return nil, err
		}
		p.Funcs = append(p.Funcs, s)
	}
	p.Savings = Savings{b.weights.Before, b.weights.After}
	var overwrite map[constantUse]bool
	if b.ownsConstants {
		overwrite = exclusiveUses(p)
	}
	// Packing pads, copies and drops constants, so they are counted again.
	b.bytes = b.constBytes()
	clear(b.held)
	pack(p.Funcs, overwrite)
	for _, s := range p.Funcs {
		if err := b.hold(s); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (b *budget) checking() check.Options {
	return check.Options{CheckRoutine: checkRoutine, Evaluate: b.compute, Stopped: b.Stopped, MaxNodes: b.MaxNodes, MaxConstBytes: b.constBytes()}
}

// reader returns what loads the files of a plan, or nil if it may touch none.
func (o Options) reader(plan string, files *datafile.Cache) func(string, map[string]tensor.Tensor) (tensor.Tensor, error) {
	if o.Files == nil && !o.HostFiles {
		return nil
	}
	return func(name string, args map[string]tensor.Tensor) (tensor.Tensor, error) {
		reading, err := datafile.ReadOptions(args)
		if err != nil {
			return tensor.Tensor{}, err
		}
		reading.MaxBytes, reading.Context = int64(o.MemoryLimit), o.Context
		if !o.HostFiles {
			reading.FS = o.Files
		}
		array, err := files.Read(o.resolve(plan, name), reading)
		return array.Tensor, err
	}
}

// resolve returns the path of a file that a plan names.
func (o Options) resolve(plan, name string) string {
	switch {
	case !o.HostFiles:
		return path.Join(path.Dir(plan), name)
	case filepath.IsAbs(name):
		return name
	}
	return filepath.Join(filepath.Dir(plan), name)
}
