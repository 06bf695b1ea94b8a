package script

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/jit"
	"github.com/opcc/opcc/tensor"
)

// An interpreter serves one goroutine, and counts references without locks. To call a script's functions in parallel,
// each goroutine gets an interpreter of its own, and values go between those as parcels.

// parcel is an immutable copy of a value. It belongs to no interpreter, so goroutines may share it.
type parcel struct {
	kind  kind
	cells tensor.Tensor // of a scalar or a matrix
	lazy  *partition.Value
	items []parcel
	names []string
}

func (in *interpreter) pack(v *value) parcel {
	switch in.settle(v); v.kind {
	case list:
		p := parcel{kind: list, names: slices.Clone(v.names)}
		for i := range v.items {
			p.items = append(p.items, in.pack(&v.items[i]))
		}
		return p
	case dataFrame, storedFrame:
		in.fail("a frame cannot go to or from the workers of paramserv")
	}
	if in.force(v); v.kind == matrix {
		return parcel{kind: matrix, cells: tensor.Of(slices.Clone(v.tensor().Dense().Float64s()), v.rows, v.cols)}
	}
	return parcel{kind: v.kind, cells: v.tensor()}
}

func (in *interpreter) unpack(p parcel) value {
	switch p.kind {
	case list:
		l := in.newList(slices.Clone(p.names))
		for _, item := range p.items {
			in.add(l, in.unpack(item))
		}
		return l
	case matrix:
		return in.importMatrix(p.cells)
	case tall:
		return tallValue(p.lazy)
	}
	return scalarValue(&p.cells)
}

// fork is an interpreter for the functions of another's script.
type fork struct {
	*interpreter
	parent *interpreter
}

// forks returns count interpreters, which share equally the memory that this one does not hold. Each runs on the given
// number of threads. The caller must close them.
func (in *interpreter) forks(ctx context.Context, count, threads int) []fork {
	options := in.Options
	options.Output, options.Loaded, options.Threads = &lockedWriter{w: in.Output}, nil, threads
	options.JIT = slices.Concat(in.JIT, []jit.Option{jit.Threads(threads)})
	if options.MemoryLimit == 0 {
		options.MemoryLimit = sysmem.AvailableBytes()
	}
	options.MemoryLimit = max((options.MemoryLimit-in.heap.liveBytes)/count, 1)
	forks := make([]fork, count)
	for i := range forks {
		forks[i] = fork{newInterpreter(ctx, options), in}
		forks[i].activation = newActivation(forks[i].loadMain(in.mainFile.Name, in.mainFile.Text))
		forks[i].pos, forks[i].calls = in.pos, in.calls
	}
	return forks
}

// try returns the error that work fails with.
func (f fork) try(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = f.errorOf(cause)
		}
	}()
	work()
	return nil
}

// call calls one of the parent's functions with those of the arguments that it has parameters for, and returns its results.
func (f fork) call(callee *function, named map[string]parcel) []parcel {
	own := f.embedded(callee.Pos.File.Name, callee.Pos.File.Text)
	if slices.Contains(f.parent.library, callee.module) && !slices.Contains(f.library, own) {
		f.library = append(f.library, own)
	}
	var labels []string
	var args []value
	for _, param := range callee.Params {
		if p, ok := named[param.Name]; ok {
			labels, args = append(labels, param.Name), append(args, f.unpack(p))
		}
	}
	results := f.invoke(own.funcs[callee.Name], callee.Name, labels, args, len(callee.Results))
	defer f.heap.release(results)
	return f.pack(&results).items
}

type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
