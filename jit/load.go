package jit

import (
	"cmp"
	"errors"
	"runtime"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/backend/portable"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/runtime/execute"
	"github.com/opcc/opcc/internal/runtime/loader"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/status"
)

func chooseTarget(name string) (*vir.Target, error) {
	target := vir.Named(cmp.Or(name, vir.Host().Name))
	switch {
	case target == nil:
		return nil, status.Errorf(status.InvalidArguments, "the instruction set must be avx512, avx2, neon or go, not %q", name)
	case !target.RunsHere():
		return nil, status.Errorf(status.Unimplemented, "this processor cannot run %s code", name)
	}
	return target.OnHost(), nil
}

// load makes the functions of a program callable.
func load(compiled *compiler.Program, target *vir.Target, c *config) (*Program, error) {
	p := &Program{}
	kernels, err := p.kernels(compiled, target, c)
	if err != nil {
		return nil, err
	}
	c.execute.Guard = guard
	for _, s := range compiled.Funcs {
		count := len(s.Fused.Groups)
		f, err := execute.New(s, kernels[:count], c.execute)
		if err != nil {
			_ = p.Close() // the first error is the one that explains
			return nil, err
		}
		p.funcs, kernels = append(p.funcs, newFunc(p, f)), kernels[count:]
	}
	return p, nil
}

// sharedKernel is the first of the groups that have one kernel. Profiles name the kernel after it.
type sharedKernel struct {
	*fused.Group
	function *fused.Func
}

// kernels returns the kernels of all functions, in order. Equal ones are compiled and loaded once.
func (p *Program) kernels(compiled *compiler.Program, target *vir.Target, c *config) ([]rt.Kernel, error) {
	var set compiler.KernelSet
	var shared []sharedKernel
	var indices []int
	for _, s := range compiled.Funcs {
		for _, g := range s.Fused.Groups {
			if err := c.compile.Stopped(g.Pos); err != nil {
				return nil, err
			}
			index, isNew := set.Add(g)
			if indices = append(indices, index); isNew {
				shared = append(shared, sharedKernel{g, s.Fused})
			}
		}
	}
	distinct, err := p.loadKernels(shared, target, c)
	if err != nil {
		return nil, err
	}
	kernels := make([]rt.Kernel, len(indices))
	for i, index := range indices {
		kernels[i] = distinct[index]
	}
	return kernels, nil
}

// loadKernels makes kernels callable: as machine code if possible, else interpreted.
func (p *Program) loadKernels(shared []sharedKernel, target *vir.Target, c *config) ([]rt.Kernel, error) {
	p.backend = Backend{ISA: vir.Go.Name, Registered: true}
	if target != vir.Go {
		kernels, err := p.nativeKernels(shared, target, c)
		if !errors.Is(err, loader.ErrUnavailable) || c.isa != "" {
			return kernels, err
		}
		p.backend.Reason = err.Error()
	} else if c.isa == "" {
		p.backend.Reason = "there is no back end for this processor"
	}
	return interpretedKernels(shared, c)
}

func interpretedKernels(shared []sharedKernel, c *config) (kernels []rt.Kernel, err error) {
	for _, g := range shared {
		if err := c.compile.Stopped(g.Pos); err != nil {
			return nil, err
		}
		code := portable.Compile(compiler.Lower(g.Group, vir.Go))
		kernels = append(kernels, rt.Kernel{Code: code.Run, BlockBytes: code.BlockBytes, LaunchConfig: g.Launch})
	}
	return kernels, nil
}

func (p *Program) nativeKernels(shared []sharedKernel, target *vir.Target, c *config) ([]rt.Kernel, error) {
	var kernels []rt.Kernel
	var symbols []object.Symbol
	for _, g := range shared {
		if err := c.compile.Stopped(g.Pos); err != nil {
			return nil, err
		}
		k, err := compiler.Assemble(compiler.Lower(g.Group, target), false)
		if err != nil {
			return nil, g.Pos.Errorf(status.RuntimeError, "%w", err)
		}
		symbols = append(symbols, object.Symbol{Name: g.function.Symbol(g.Group), File: g.function.Pos.File.Name, Kernel: k})
		kernels = append(kernels, rt.Kernel{BlockBytes: k.BlockBytes, LaunchConfig: g.Launch})
	}
	code, err := loader.Load(symbols, c.load)
	if err != nil {
		return nil, err
	}
	for i := range kernels {
		kernels[i].Code = code.Entry(i).Call
	}
	// A call keeps p reachable until it ends, so the cleanup cannot free running code.
	p.code, p.cleanup = code, runtime.AddCleanup(p, func(code *loader.Program) { _ = code.Close() }, code)
	p.backend = Backend{ISA: target.Family().Name, Registered: code.Unregistered() == nil}
	if !p.backend.Registered {
		p.backend.Reason = code.Unregistered().Error()
	}
	return kernels, nil
}

// guard runs work, and returns a fault or a panic in it as an error.
func guard(work func()) (err error) {
	defer recoverAs(&err, "a call")
	return loader.Guard(work)
}
