// Package check is the type checker: it turns the syntax tree of a plan, or a script's trace, into a typed graph of
// primitives for each function. [Print] writes such graphs back as a plan.
//
// It interprets each function symbolically: a variable holds a node, a call is inlined, and an opcode is replaced by
// its definition until only primitives remain. Package infer gives those their types and shapes.
package check

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/onnx"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Options holds the checker's callbacks and limits.
type Options struct {
	// Read loads the array for a read(path, name=value, ...); the values are scalars. If nil, no file may be read.
	Read func(path string, args map[string]tensor.Tensor) (tensor.Tensor, error)
	// Model loads the model for a model(path). If nil, no file may be read.
	Model func(path string) (*onnx.Model, error)
	// CheckRoutine returns an error unless ROUTINE may make a call, for so many results. If nil, it may make none.
	CheckRoutine func(routine string, args []*graph.Node, results int) error
	// Evaluate runs a function without parameters, to compute a const. The results must stay valid.
	Evaluate func(*graph.Func) ([]tensor.Tensor, error)
	// Stopped, unless it is nil, is polled with the current position. If it returns an error, checking ends with that.
	Stopped func(source.Pos) error

	MaxNodes      int   // made for the whole plan, with its calls inlined; a default if 0
	MaxConstBytes int64 // of all constants together; unlimited if 0
}

// Plan checks every declaration of a plan. Its error is a *status.Error for the first mistake in the plan.
func Plan(file *syntax.File, opts Options) (program *graph.Program, err error) {
	defer infer.Catch(&err)
	p := newPlan(opts)
	if p.declare(file); slices.ContainsFunc(file.Consts, p.isModel) {
		p.MaxNodes = cmp.Or(opts.MaxNodes, onnx.DefaultMaxNodes)
	}
	for _, decl := range file.Consts {
		p.evalConstant(p.consts[decl.Name])
	}
	return &graph.Program{File: file.Source, Funcs: p.functions(file.Funcs)}, nil
}

// Expr checks a formula over parameters. The program has one function, "expr", with one result, "result".
func Expr(x syntax.Expr, params []*syntax.Param, opts Options) (program *graph.Program, err error) {
	defer infer.Catch(&err)
	c := newPlan(opts).newChecker()
	f := &graph.Func{Name: "expr", Pos: x.Position()}
	c.declareParams(f, params)
	c.watchFormula(x, params)
	v := c.operand(x)
	f.Results = []graph.Decl{resultOf("result", f.Pos, v)}
	f.Results[0].Open = openSizes(v.Node.Type, infer.DependsOnData)
	return &graph.Program{File: f.Pos.File, Funcs: []*graph.Func{c.finish(f, v.Result())}}, nil
}

// resultOf declares a result that has whatever type its value has.
func resultOf(name string, pos source.Pos, v infer.Value) graph.Decl {
	d := graph.Decl{Name: name, Pos: pos, Matrix: v.Matrix, Type: v.Node.Type, External: v.External()}
	d.Text = d.Elem().String() + strings.TrimPrefix(v.String(), v.Elem().String())
	return d
}

// plan is what the declarations of a file share.
type plan struct {
	Options
	funcs      map[string]*syntax.Func
	consts     map[string]*constant
	watchlists map[*syntax.Func]*watchlist

	written      writtenFiles
	arrays       map[string]tensor.Tensor // those read at compile time, by the text of the call
	inlinedReads map[readSite]bool        // the reads that happened at compile time where a function was inlined
	unrolled     map[*syntax.For]bool     // the loops to unroll wherever their bounds are constant
	repacked     infer.Repacked
	models       map[string]*onnx.Model // by path

	nodes, steps, depth int // spent so far; nodes counts finished functions only
	constBytes          int64
	constDepth          int // the constants in progress
}

func newPlan(opts Options) *plan {
	opts.MaxNodes = cmp.Or(opts.MaxNodes, defaultMaxNodes)
	opts.MaxConstBytes = cmp.Or(opts.MaxConstBytes, math.MaxInt64)
	return &plan{
		Options: opts, funcs: map[string]*syntax.Func{}, consts: map[string]*constant{}, watchlists: map[*syntax.Func]*watchlist{},
		arrays: map[string]tensor.Tensor{}, inlinedReads: map[readSite]bool{}, unrolled: map[*syntax.For]bool{},
		repacked: infer.Repacked{}, models: map[string]*onnx.Model{},
	}
}

func (p *plan) declare(file *syntax.File) {
	p.written = findWrittenFiles(file)
	for _, decl := range file.Consts {
		if earlier := p.consts[decl.Name]; earlier != nil {
			panic(decl.Pos.Errorf(status.InvalidArguments, "const %s is already declared on line %d", decl.Name, earlier.Pos.Line))
		}
		p.consts[decl.Name] = &constant{Const: decl}
	}
	for _, decl := range file.Funcs {
		if earlier := p.funcs[decl.Name]; earlier != nil {
			panic(decl.Pos.Errorf(status.InvalidArguments, "func %s is already declared on line %d", decl.Name, earlier.Pos.Line))
		}
		p.funcs[decl.Name] = decl
	}
}

// checker builds the graph of one function or one const. Its builder holds the position that errors report.
type checker struct {
	*plan
	*infer.Builder
	b     *graph.Builder // the same as Graph
	scope scope

	calls     []inlinedCall // the inlined calls in progress
	callDepth int           // the most that there have been
	inConst   bool
	gradients *gradients // nil unless the function calls grad
	constants map[*constant]infer.Value
	inliners  map[*onnx.Model]*onnx.Inliner

	reads       map[string]infer.Value      // the arrays read at compile time, by the text of the call
	loops       map[*graph.Node]countedLoop // by their index
	params      map[*graph.Node]bool        // the function's own scalar parameters
	mayPostpone bool                        // the function may turn out to be only inlined
}

// scope holds the variables of a function, or of an opcode's definition.
type scope struct {
	vars       map[string]value
	watched    map[string]watchReason
	definition bool
	passed     []value // in a definition, the arguments as the call has them
}

type inlinedCall struct {
	name string
	pos  source.Pos
}

func (p *plan) newChecker() *checker {
	c := &checker{plan: p, scope: scope{vars: map[string]value{}}, constants: map[*constant]infer.Value{}}
	c.reads, c.params, c.loops = map[string]infer.Value{}, map[*graph.Node]bool{}, map[*graph.Node]countedLoop{}
	c.Builder, c.inliners = infer.NewBuilder(c), map[*onnx.Model]*onnx.Inliner{}
	c.b, c.Repacked = c.Graph, p.repacked
	return c
}

func (c *checker) finish(f *graph.Func, results ...*graph.Node) *graph.Func {
	if f.Dictionary = c.Dictionary(); c.gradients != nil {
		return c.gradients.finish(f, results)
	}
	c.nodes += c.b.Len()
	return c.b.Finish(f, results...)
}

// at sets the position of new nodes and of errors. Inside a definition it stays at the opcode that the plan wrote.
func (c *checker) at(n syntax.Node) {
	if !c.scope.definition {
		c.b.Pos, c.b.Opcode, c.Spelling = n.Position(), "", ""
	}
}
