// Package measure times a function and its kernels, generates arguments for that, and reads profiles.
package measure

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/runtime/execute"
)

// Work is what one call spends and does.
type Work struct {
	Seconds float64
	Bytes   float64 // of the matrices that kernels read and write, each counted once a run
	Flops   float64 // one for each cell of an operation, maths functions too, and two for each term of a product
}

// Rate returns an amount of the work for each second, or 0 if the clock saw no time pass.
func (w Work) Rate(amount float64) float64 {
	if w.Seconds == 0 {
		return 0
	}
	return amount / w.Seconds
}

// Kernel is one kernel's part in a call.
type Kernel struct {
	Func  *fused.Func
	Group *fused.Group
	Runs  float64 // more than 1 in a loop
	Work
}

// Timing describes a call.
type Timing struct {
	Call    Work
	Kernels []Kernel // those that ran, in the order of their first runs
}

// rounds is how many times each thing is measured. The median round counts.
const rounds = 9

// Call is what is measured.
type Call func(context.Context) error

// Kernels times the kernels of a call, for about the given time. Reading the clock around each slows a small call.
func Kernels(ctx context.Context, call Call, budget time.Duration) (*Timing, error) {
	if err := call(ctx); err != nil { // warm up: the first call allocates
		return nil, err
	}
	return medianRound(budget, func(share time.Duration) (*Timing, error) { return observe(ctx, call, share) })
}

// Seconds times undisturbed calls, for about the given time.
func Seconds(ctx context.Context, call Call, budget time.Duration) (float64, error) {
	t, err := medianRound(budget, func(share time.Duration) (*Timing, error) {
		_, seconds, err := repeat(ctx, call, share)
		return &Timing{Call: Work{Seconds: seconds}}, err
	})
	if err != nil {
		return 0, err
	}
	return t.Call.Seconds, nil
}

func medianRound(budget time.Duration, round func(share time.Duration) (*Timing, error)) (*Timing, error) {
	var all []*Timing
	for start := time.Now(); len(all) == 0 || len(all) < rounds && time.Since(start) < budget; {
		t, err := round(budget / rounds)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	slices.SortFunc(all, func(a, b *Timing) int { return cmp.Compare(a.Call.Seconds, b.Call.Seconds) })
	return all[(len(all)-1)/2], nil
}

// repeat calls until the time is up, and returns the seconds for each call. It reads the clock between batches only.
func repeat(ctx context.Context, call Call, budget time.Duration) (calls int, seconds float64, err error) {
	for start := time.Now(); ; {
		for range calls/8 + 1 {
			if err := call(ctx); err != nil {
				return 0, 0, err
			}
			calls++
		}
		if elapsed := time.Since(start); elapsed >= budget || ctx.Err() != nil {
			return calls, elapsed.Seconds() / float64(calls), ctx.Err()
		}
	}
}

// observe is one round in which each kernel is timed.
func observe(ctx context.Context, call Call, budget time.Duration) (*Timing, error) {
	t, position := &Timing{}, map[*fused.Group]int{}
	ctx = execute.WithObserver(ctx, func(run execute.KernelRun) {
		i, seen := position[run.Group]
		if !seen {
			i, t.Kernels = len(t.Kernels), append(t.Kernels, Kernel{Func: run.Func, Group: run.Group})
			position[run.Group] = i
		}
		k := &t.Kernels[i]
		k.Runs++
		k.Seconds += run.Elapsed.Seconds()
		k.Bytes += float64(run.Bytes)
		k.Flops += flops(run)
	})
	calls, seconds, err := repeat(ctx, call, budget)
	t.Call.Seconds = seconds
	for i := range t.Kernels {
		k, n := &t.Kernels[i], float64(calls)
		k.Runs, k.Work = k.Runs/n, Work{k.Seconds / n, k.Bytes / n, k.Flops / n}
		t.Call.Bytes += k.Bytes
		t.Call.Flops += k.Flops
	}
	return t, err
}

func flops(run execute.KernelRun) (total float64) {
	size := func(s graph.Size) float64 {
		if s.Known() {
			return float64(s.N)
		}
		return float64(run.Ints[s.Node.ID])
	}
	cells := func(n *graph.Node) float64 {
		product := float64(run.Items)
		for _, s := range run.Group.Factors(n.Type.Rows, n.Type.Cols) {
			product *= size(s)
		}
		return product
	}
	for _, n := range run.Group.Nodes {
		switch {
		case n.Op == graph.MatMul:
			total += 2 * cells(n) * size(n.Args[0].Type.Cols)
		case n.Op == graph.Conv || n.Op == graph.ConvPlanes || n.Op == graph.Depthwise:
			total += 2 * cells(n) * size(n.Args[1].Type.Cols)
		case n.Op == graph.ConvGradInput:
			total += 2 * cells(n.Args[0]) * size(n.Args[1].Type.Cols)
		case n.Op == graph.ConvGradFilter:
			total += 2 * cells(n.Args[1]) * size(n.Type.Cols)
		case n.Op == graph.Conv1D:
			total += 2 * cells(n) * cells(n.Args[1])
		case n.Op.IsAggregate() || n.Op == graph.Pool:
			total += cells(n.Args[0])
		case n.Op.IsCellwise() && n.Op != graph.Broadcast || n.Op == graph.Scan || n.Op == graph.PoolGrad:
			total += cells(n)
		}
	}
	return total
}
