package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/jit"
)

// callOptions are the flags of the commands that run a function.
type callOptions struct {
	source       compileFlags
	function     funcFlag
	isa          isaFlag
	in           []string
	read         readFlag
	threads      int
	memory       memoryFlag
	cpuProfile   string
	perfMap, gdb bool
	warned       bool // of a fallback
}

func (o *callOptions) register(cmd *cobra.Command) {
	o.function.register(cmd, "the `function` to call (default: the last)")
	o.isa.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&o.in, "in", nil, "an argument, as `NAME=VALUE`: a file, file:key, or a scalar; for a model also a FILE of named columns or arrays")
	o.read.register(cmd, "the files of --in")
	flags.IntVar(&o.threads, "threads", 0, "the most threads to use (default: GOMAXPROCS)")
	flags.StringVar(&o.cpuProfile, "cpuprofile", "", "write a profile for go tool pprof to this `file`")
	flags.BoolVar(&o.perfMap, "perf-map", false, "name the kernels to Linux's perf")
	flags.BoolVar(&o.gdb, "gdb", false, "give gdb the kernels' names, lines and frames")
	cmd.PreRunE = func(_ *cobra.Command, args []string) error { return o.validate(args[0]) }
}

// requireOnePlan checks the operands of a command that calls a function, whose arguments are flags.
func requireOnePlan(cmd *cobra.Command, args []string) error {
	err := operands("plan", 1, 1)(cmd, args)
	switch {
	case len(args) <= 1:
		return err
	case dialectOf(args[0]) == syntax.Script && cmd.Flags().Lookup("arg") == nil:
		return err
	case dialectOf(args[0]) == syntax.Script:
		return usagef("%w; give a script its arguments with --arg NAME=VALUE", err)
	}
	return usagef("%w; give a function its arguments with --in NAME=VALUE", err)
}

func (o *callOptions) validate(source string) error {
	if o.threads < 0 {
		return usagef("--threads cannot be negative")
	}
	return profileArtifact(o.cpuProfile).try(append(filesIn(o.in), source)...)
}

// callee is the function that a command runs.
type callee struct {
	*jit.Func
	program  *jit.Program
	compiled *compiler.Program
	declared *graph.Func
	options  []jit.Option
}

// title names the function in messages: a plan's by its own name, and a model's by the file.
func (c *callee) title() string {
	if c.declared.IsModel {
		return c.compiled.Graph.File.Name
	}
	return c.Name()
}

// within returns the same function with a limit on the memory of its calls.
func (c *callee) within(memory int) (*callee, error) {
	c.release()
	return newCallee(c.compiled, funcFlag{name: c.Name()}, append(c.options, jit.MemoryLimit(max(memory, 1))))
}

// release frees the code, and keeps only the function's description.
func (c *callee) release() {
	_ = c.program.Close() // at worst, the pages stay mapped
}

// load compiles the plan or the model in a file, in process. What a plan prints goes to output.
func (o *callOptions) load(ctx context.Context, path string, flags compileFlags, output io.Writer) (*callee, error) {
	compiled, err := flags.compile(path, o.compilerOptions(ctx))
	if err != nil {
		return nil, err
	}
	c, err := newCallee(compiled, o.function, o.jitOptions(ctx, output))
	if err == nil {
		o.warnOfFallback(c.program.Backend())
	}
	return c, err
}

// warnOfFallback says, once, that kernels are interpreted though the user did not ask for that.
func (o *callOptions) warnOfFallback(b jit.Backend) {
	if o.warned || b.ISA != vir.Go.Name || b.Reason == "" {
		return
	}
	o.warned = true
	fmt.Fprintf(progressClearingWriter{os.Stderr}, "opcc: warning: %s; interpreting the kernels instead, which can be over 100 times slower\n", b.Reason)
}

func (o *callOptions) compilerOptions(ctx context.Context) compiler.Options {
	options := compiler.Options{Context: ctx, Threads: o.threads, MemoryLimit: int(o.memory), HostFiles: true}
	if o.isa.orHost().RunsHere() { // loading reports one that does not
		options.Host = o.isa.orHost().Family()
	}
	return options
}

func (o *callOptions) jitOptions(ctx context.Context, output io.Writer) []jit.Option {
	options := []jit.Option{
		jit.HostFiles(), jit.CompileContext(ctx), jit.ISA(o.isa.String()), jit.Threads(o.threads), jit.Output(output),
		jit.MemoryLimit(int(o.memory)),
	}
	if o.perfMap {
		options = append(options, jit.PerfMap())
	}
	if o.gdb {
		options = append(options, jit.GDB())
	}
	return options
}

func newCallee(compiled *compiler.Program, function funcFlag, options []jit.Option) (*callee, error) {
	name := compiled.Graph.File.Name
	defer showProgress("compiling " + name)()
	i, err := function.pick(name, mapped(compiled.Funcs, funcName))
	if err != nil {
		return nil, err
	}
	program, err := jit.Load(compiled, options...)
	if err != nil {
		return nil, err
	}
	compiled.Graph.Funcs = nil // which would keep the weights alive beside their packed copies
	return &callee{Func: program.Funcs()[i], program: program, compiled: compiled, declared: compiled.Funcs[i].Fused.Func, options: options}, nil
}
