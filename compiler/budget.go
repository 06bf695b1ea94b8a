package compiler

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/opcc/opcc/compiler/internal/nhwc"
	"github.com/opcc/opcc/compiler/internal/quant"
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/internal/front/check"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// constTime is how long the constants of a plan may take to compute, unless the context has a deadline of its own.
const constTime = time.Minute

// budget is what one compilation has left to spend on constants.
type budget struct {
	Options
	time  time.Duration
	bytes int64
	held  map[unsafe.Pointer]bool // the constants already counted, by the address of their cells

	filters nhwc.Filters
	weights quant.Store
	models  []fs.File // that are open

	ownsConstants bool              // none is the memory of a caller, such as a script
	distinct      distinctConstants // nil unless a plan calls a model
}

func newBudget(o Options) *budget {
	o.Context = cmp.Or(o.Context, context.Background())
	if o.Host == nil {
		o.Host = vir.Targets[slices.IndexFunc(vir.Targets, (*vir.Target).RunsHere)]
	}
	if o.MemoryLimit == 0 {
		o.machineBytes = sysmem.AvailableBytes()
	}
	return &budget{Options: o, time: constTime, bytes: o.constBytes(), held: map[unsafe.Pointer]bool{}}
}

func (o Options) constBytes() int64 { return int64(cmp.Or(o.MemoryLimit, o.machineBytes)) }

// compute runs a function without parameters, in the time that is left.
func (b *budget) compute(f *graph.Func) ([]tensor.Tensor, error) {
	if n := b.oversized(f); n != nil {
		return nil, n.Pos.Errorf(status.OutOfMemory, "a constant of %s is past the memory limit of %d bytes", shapeText(n.Type), b.constBytes())
	}
	if _, ok := b.Context.Deadline(); ok {
		return b.evaluate(b.Context, f)
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(b.Context, b.time)
	defer cancel()
	results, err := b.evaluate(ctx, f)
	if b.time -= time.Since(start); errors.Is(err, context.DeadlineExceeded) {
		return nil, f.Pos.Errorf(status.OutOfMemory, "computing the constants is past the limit of %v", constTime)
	}
	return results, err
}

// oversized returns the first node that is known to exceed the memory limit, so that evaluation can fail before it
// allocates.
func (b *budget) oversized(f *graph.Func) (first *graph.Node) {
	if slices.ContainsFunc(f.Body.Nodes, (*graph.Node).IsSparseConst) {
		return nil // most of its nodes are never made
	}
	f.Body.Walk(func(n *graph.Node) {
		if first == nil && n.Type.IsKnown() && knownBytes(n.Type) > float64(b.constBytes()) {
			first = n
		}
	})
	return first
}

func knownBytes(t graph.Type) float64 {
	bytes := check.Bytes(1, 1, t.Elem)
	for _, s := range t.Sizes() {
		bytes *= float64(s.N)
	}
	return bytes
}

func shapeText(t graph.Type) string {
	var sizes []string
	for _, s := range t.Sizes() {
		sizes = append(sizes, s.String())
	}
	return strings.Join(sizes, " x ")
}

// hold charges the budget for the constants that a function keeps. Folding and packing give each function some of its
// own.
func (b *budget) hold(s *host.Func) error {
	for _, v := range s.Vars {
		if v.Const == nil || !v.Matrix {
			continue
		}
		if cells := address(v.Const); !b.held[cells] {
			b.held[cells] = true
			b.bytes -= int64(check.Bytes(v.Const.Rows(), v.Const.Cols(), v.Elem))
		}
	}
	if b.bytes < 0 {
		return s.Fused.Pos.Errorf(status.OutOfMemory, "the constants of %s are past the memory limit of %d bytes", s.Fused.Name, b.constBytes())
	}
	return nil
}

func address(t *tensor.Tensor) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(t.Bytes())) }
