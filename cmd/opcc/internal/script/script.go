// Package script is the interpreter that runs DML scripts, and compiles their matrix operations lazily.
//
// It interprets control flow, calls, scalars, lists and frames. Work on matrices is only recorded, as a trace, and gives pending
// values. When one of those is needed, the trace goes through the compiler as one function, whose results are the values
// that are still referenced, so all others fuse away. A variable releases its value at its last use, and values are
// reference-counted: that tells which results are live, which memory is free again, and which matrix may change in place.
package script

import (
	"context"
	"errors"
	"io"

	"github.com/opcc/opcc/cmd/opcc/internal/federated"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/cmd/opcc/internal/spark"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/status"
)

// Options are the environment of a script.
type Options struct {
	Args        map[string]string // the texts of $1 and $name, by what follows the $
	Libs        []string          // folders of library scripts
	Output      io.Writer         // takes what the script prints; may be nil
	MemoryLimit int               // in bytes; the memory of the host if 0
	Threads     int               // for compressed matrices; GOMAXPROCS if 0
	Target      *vir.Target       // for those too; the best if nil
	JIT         []jit.Option
	Spark       *spark.Cluster    // reads Parquet and CSV; may be nil
	Workers     *federated.Client // may be nil
	Explain     func(string)      // takes a description of each pass over a tall matrix; may be nil
	Loaded      func(jit.Backend) // is told how each compiled trace runs; may be nil
}

// Stats says what a run took.
type Stats struct {
	Compiled, Launched int // traces
	AllocatedBytes     int // for the matrices that the script held, not counting reuse
	HeldBytes          int // at the end, when no variable is live
}

const (
	maxCallDepth = 10_000
	// maxDepth bounds the Go stack: it counts the expressions and blocks in progress, through all calls.
	maxDepth = 4 * syntax.MaxHeight
)

// Run runs the text of the script at a path. The script can read and write any file that the process can.
// The error is a *status.Error.
func Run(ctx context.Context, path, text string, options Options) (stats Stats, err error) {
	in := newInterpreter(ctx, options)
	defer func() {
		in.close()
		stats = in.stats
		stats.HeldBytes = in.heap.liveBytes
		if cause := recover(); cause != nil {
			err = in.errorOf(cause)
		}
	}()
	main := in.prepare(in.loadMain(path, text))
	in.activation = newActivation(main)
	in.block(main.body)
	in.flush()
	return in.stats, nil
}

func (in *interpreter) close() {
	in.cache.clear()
	if in.files.Close(); in.engine != nil {
		in.engine.Close()
	}
}

// loadMain loads the script, and returns its statements as a function.
func (in *interpreter) loadMain(path, text string) *function {
	file, err := syntax.Parse(path, text, syntax.Script)
	if e, ok := errors.AsType[*status.Error](err); ok {
		panic(e)
	}
	in.main, in.mainFile = in.newModule(file), file.Source
	return &function{Func: &syntax.Func{Body: file.Body}, module: in.main}
}

// interpreter is the state of one run. An error ends it by a panic with a *status.Error.
type interpreter struct {
	Options
	ctx   context.Context
	stats Stats

	main     *module
	mainFile *source.File
	modules  map[string]*module // by absolute path
	library  []*module
	sites    int

	activation
	calls    *call
	pos      source.Pos // where errors point
	applying *expr
	depth    int
	stack    []value // the operands of the operations in progress

	heap     heap
	recorder recorder
	cache    cache
	files    datafile.Cache
	engine   *partition.Engine // nil until a matrix is tall

	lineage *lineage // nil unless a script asks for it
	secrets []string // that no error may show
}

func newInterpreter(ctx context.Context, options Options) *interpreter {
	if options.Output == nil {
		options.Output = io.Discard
	}
	in := &interpreter{Options: options, ctx: ctx, modules: map[string]*module{}}
	in.heap.limit.Limit = options.MemoryLimit
	return in
}

// enter counts a level of recursion. The caller lowers depth again.
func (in *interpreter) enter() {
	if in.depth++; in.depth > maxDepth {
		in.failWith(status.OutOfMemory, "expressions and blocks nest more than %d deep, through all calls", maxDepth)
	}
}

func (in *interpreter) stopIfCancelled() {
	if err := in.ctx.Err(); err != nil {
		in.failWith(status.RuntimeError, "%w", err)
	}
}
