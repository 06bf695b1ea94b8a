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

	costs []float64 // by node of the group, in its first run
}

// Step is the part in a call of work that the host does for one node, outside kernels.
type Step struct {
	Node    *graph.Node
	Seconds float64
}

// Timing describes a call.
type Timing struct {
	Call    Work
	Kernels []Kernel // those that ran, in the order of their first runs
	Steps   []Step   // likewise
}

// parts yields the group of each kernel and the node of each step, with its time.
func (t *Timing) parts(yield func(any, *float64) bool) {
	for i := range t.Kernels {
		if !yield(t.Kernels[i].Group, &t.Kernels[i].Seconds) {
			return
		}
	}
	for i := range t.Steps {
		if !yield(t.Steps[i].Node, &t.Steps[i].Seconds) {
			return
		}
	}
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
	samples := map[any][]float64{} // by group or by node
	t, err := medianRound(budget, func(share time.Duration) (*Timing, error) {
		t, err := observe(ctx, call, share)
		for part, seconds := range t.parts {
			samples[part] = append(samples[part], *seconds)
		}
		return t, err
	})
	if err != nil {
		return nil, err
	}
	// A pause falls on one kernel of many, and so on some kernel in every round. Each takes its own median.
	for part, seconds := range t.parts {
		slices.Sort(samples[part])
		*seconds = samples[part][(len(samples[part])-1)/2]
	}
	return t, nil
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
			i, t.Kernels = len(t.Kernels), append(t.Kernels, Kernel{Func: run.Func, Group: run.Group, costs: costs(run)})
			position[run.Group] = i
		}
		k := &t.Kernels[i]
		k.Runs++
		k.Seconds += run.Elapsed.Seconds()
		k.Bytes += float64(run.Bytes)
		for _, n := range run.Group.Nodes {
			k.Flops += flops(run, n)
		}
	})
	stepOf := map[*graph.Node]int{}
	ctx = execute.WithStepObserver(ctx, func(n *graph.Node, elapsed time.Duration) {
		if _, seen := stepOf[n]; !seen {
			stepOf[n], t.Steps = len(t.Steps), append(t.Steps, Step{Node: n})
		}
		t.Steps[stepOf[n]].Seconds += elapsed.Seconds()
	})
	calls, seconds, err := repeat(ctx, call, budget)
	t.Call.Seconds = seconds
	for i := range t.Kernels {
		k, n := &t.Kernels[i], float64(calls)
		k.Runs, k.Work = k.Runs/n, Work{k.Seconds / n, k.Bytes / n, k.Flops / n}
		t.Call.Bytes += k.Bytes
		t.Call.Flops += k.Flops
	}
	for i := range t.Steps {
		t.Steps[i].Seconds /= float64(calls)
	}
	return t, err
}

// costs estimates the instructions that each node of a kernel takes.
func costs(run execute.KernelRun) []float64 {
	costs := make([]float64, len(run.Group.Nodes))
	for i, n := range run.Group.Nodes {
		if costs[i] = flops(run, n); n.Op.Has(graph.Contraction) {
			costs[i] /= 2 // a multiplication and an addition are one instruction
		} else {
			costs[i] *= float64(max(n.Op.Row().Cost, 1))
		}
	}
	return costs
}

func flops(run execute.KernelRun, n *graph.Node) float64 {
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
	switch {
	case n.Op.IsMatMul():
		return 2 * cells(n) * size(n.Args[0].Type.Cols)
	case n.Op == graph.Conv || n.Op == graph.ConvPlanes || n.Op == graph.Depthwise:
		return 2 * cells(n) * size(n.Args[1].Type.Cols)
	case n.Op == graph.ConvGradInput || n.Op == graph.GroupedMatMul:
		return 2 * cells(n.Args[0]) * size(n.Args[1].Type.Cols)
	case n.Op == graph.ConvGradFilter:
		return 2 * cells(n.Args[1]) * size(n.Type.Cols)
	case n.Op == graph.Conv1D:
		return 2 * cells(n) * cells(n.Args[1])
	case n.Op.IsAggregate() || n.Op == graph.Pool:
		return cells(n.Args[0])
	case n.Op.IsCellwise() && n.Op != graph.Broadcast || n.Op == graph.Scan || n.Op == graph.PoolGrad:
		return cells(n)
	}
	return 0
}
