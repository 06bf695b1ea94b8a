package plantest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/fused"
	"github.com/opcc/opcc/internal/graph"
	"github.com/opcc/opcc/internal/schedule"
)

// verify checks what fusion and scheduling gave, as the compiler does for its other passes: nothing is read before
// it is made, on any path.
func verify(s *schedule.Func) error {
	if err := verifySteps(s.Fused, s.Fused.Body, map[*graph.Node]bool{}); err != nil {
		return fmt.Errorf("after fusion: %w", err)
	}
	v := variables{nil: true}
	for _, x := range s.Vars {
		v[x] = x.Const != nil
	}
	v.set(s.Sizes...)
	for _, p := range s.Params {
		v.set(p.Var, p.Offsets, p.Indices)
	}
	var body []schedule.Stmt
	for _, shape := range s.Shapes {
		body = append(body, shape)
	}
	var results []*schedule.Var
	for _, p := range s.Results {
		if results = append(results, p.Var, p.Rows, p.Cols, p.Offsets, p.Indices); p.IsBuffer() {
			v.set(p.Var)
		}
	}
	if err := v.run(append(body, s.Body...)); err != nil {
		return fmt.Errorf("after scheduling: %w", err)
	}
	return v.read("the end", results)
}

// verifySteps checks a block, given the nodes that Go code holds when it starts.
func verifySteps(f *fused.Func, block *graph.Block, outer map[*graph.Node]bool) error {
	held := maps.Clone(outer)
	for _, p := range block.Params {
		held[p] = true
	}
	for _, step := range f.Steps[block] {
		if i := slices.IndexFunc(step.Inputs(), func(n *graph.Node) bool { return !held[n] }); i >= 0 {
			return fmt.Errorf("a step reads node %d before it is stored", step.Inputs()[i].ID)
		}
		if step.Group != nil {
			for _, o := range step.Group.Operands {
				held[o.Node] = true
			}
			continue
		}
		for _, inner := range step.Node.Blocks {
			if err := verifySteps(f, inner, held); err != nil {
				return err
			}
		}
		held[step.Node] = true
	}
	if i := slices.IndexFunc(block.Results, func(n *graph.Node) bool { return !held[n] }); i >= 0 {
		return fmt.Errorf("no step stores result %d of a block", i)
	}
	return nil
}

// variables holds those that have a value.
type variables map[*schedule.Var]bool

func (v variables) set(list ...*schedule.Var) {
	for _, x := range list {
		v[x] = true
	}
}

func (v variables) read(reader string, list []*schedule.Var) error {
	if i := slices.IndexFunc(list, func(x *schedule.Var) bool { return !v[x] }); i >= 0 {
		return fmt.Errorf("%s reads variable %d before it is set", reader, list[i].ID)
	}
	return nil
}

func (v variables) run(list []schedule.Stmt) error {
	for _, s := range list {
		reads, sets, bodies := effects(s)
		if err := v.read(fmt.Sprintf("a %T", s), reads); err != nil {
			return err
		}
		for _, body := range bodies {
			inner := maps.Clone(v)
			if loop, ok := s.(*schedule.For); ok {
				inner.set(loop.Index)
			}
			if err := inner.run(body); err != nil {
				return err
			}
			if err := inner.read("the end of a branch", sets); err != nil {
				return err
			}
		}
		v.set(sets...)
	}
	return nil
}

// effects returns the variables that a statement reads and sets, some of them nil, and the lists inside it.
func effects(s schedule.Stmt) (reads, sets []*schedule.Var, bodies [][]schedule.Stmt) {
	type vars = []*schedule.Var
	parts := func(values ...schedule.Value) (list vars) {
		for _, x := range values {
			list = append(list, x.Var, x.Rows, x.Cols)
		}
		return list
	}
	switch s := s.(type) {
	case *schedule.Assign:
		return s.Args, vars{s.Dst}, nil
	case *schedule.Move:
		return s.Srcs, s.Dsts, nil
	case *schedule.Load:
		return vars{s.Matrix, s.At.Row, s.At.Col, s.At.Stride}, vars{s.Dst}, nil
	case *schedule.Store:
		reads = vars{s.Matrix, s.Src, s.At.Row, s.At.Col, s.At.Stride}
	case *schedule.View:
		return vars{s.Src, s.Dst.Rows, s.Dst.Cols, s.At.Row, s.At.Col, s.At.Stride}, vars{s.Dst.Var}, nil
	case *schedule.Paste:
		reads = append(parts(s.Src), s.Dst, s.At.Row, s.At.Col, s.At.Stride)
	case *schedule.Fill:
		reads = append(parts(s.Args...), s.Dst, s.Rows, s.Kept)
	case *schedule.Alloc:
		return vars{s.Dst.Rows, s.Dst.Cols, s.Prefer}, vars{s.Dst.Var}, nil
	case *schedule.Extend:
		return vars{s.Head, s.Dst.Rows, s.Dst.Cols}, vars{s.Dst.Var}, nil
	case *schedule.Clone:
		return vars{s.Src}, vars{s.Dst}, nil
	case *schedule.Copy:
		reads = vars{s.Dst, s.Src}
	case *schedule.Arrange:
		return s.Args, vars{s.Dst}, nil
	case *schedule.Separate:
		reads = vars{s.Result, s.Other}
	case *schedule.SeparateAll:
		reads = append(append(reads, s.Results...), s.Params...)
	case *schedule.Check:
		reads = append(vars{s.Holds}, s.Values...)
	case *schedule.Launch:
		for i, x := range s.Operands {
			if s.Group.Operands[i].Role == fused.ScalarOut {
				sets = append(sets, x)
			} else {
				reads = append(reads, x)
			}
		}
	case *schedule.Call:
		return parts(s.Args...), parts(s.Results...), nil
	case *schedule.If:
		return vars{s.Cond}, s.Results, [][]schedule.Stmt{s.Then, s.Else}
	case *schedule.While:
		return vars{s.Cond}, nil, [][]schedule.Stmt{s.Body}
	case *schedule.For:
		return vars{s.Count}, nil, [][]schedule.Stmt{s.Body}
	}
	return reads, sets, nil
}
