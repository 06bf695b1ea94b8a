package host

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/ir/fused"
)

// Verify reports a fault of the compiler in s: a variable that is read, on some path, before it is set.
func Verify(s *Func) error {
	v := variables{nil: true}
	for _, x := range s.Vars {
		v[x] = x.Const != nil
	}
	v.set(s.Sizes...)
	for _, p := range s.Params {
		v.set(p.Var, p.Inner, p.Offsets, p.Indices)
	}
	var body []Stmt
	for _, shape := range s.Shapes {
		body = append(body, shape)
	}
	var results []*Var
	for _, p := range s.Results {
		if results = append(append(results, p.Shape()...), cmp.Or(p.Inner, p.Var), p.Offsets, p.Indices); p.IsBuffer() {
			v.set(p.Var)
		}
	}
	if err := v.run(append(body, s.Body...)); err != nil {
		return err
	}
	return v.read("the end", results)
}

// variables is the set of variables that have a value.
type variables map[*Var]bool

func (v variables) set(list ...*Var) {
	for _, x := range list {
		v[x] = true
	}
}

func (v variables) read(reader string, list []*Var) error {
	if i := slices.IndexFunc(list, func(x *Var) bool { return !v[x] }); i >= 0 {
		return fmt.Errorf("%s reads variable %d before it is set", reader, list[i].ID)
	}
	return nil
}

func (v variables) run(list []Stmt) error {
	for _, s := range list {
		reads, sets, bodies := effects(s)
		if err := v.read(fmt.Sprintf("a %T", s), reads); err != nil {
			return err
		}
		for _, body := range bodies {
			inner := maps.Clone(v)
			if loop, ok := s.(*For); ok {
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
func effects(s Stmt) (reads, sets []*Var, bodies [][]Stmt) {
	type vars = []*Var
	parts := func(values ...Value) (list vars) {
		for _, x := range values {
			list = append(list, x.Var, x.Rows, x.Cols)
		}
		return list
	}
	switch s := s.(type) {
	case *Assign:
		return s.Args, vars{s.Dst}, nil
	case *Move:
		return s.Srcs, s.Dsts, nil
	case *Load:
		return vars{s.Matrix, s.At.Row, s.At.Col, s.At.Stride}, vars{s.Dst}, nil
	case *Store:
		reads = vars{s.Matrix, s.Src, s.At.Row, s.At.Col, s.At.Stride}
	case *View:
		return vars{s.Src, s.Dst.Rows, s.Dst.Cols, s.At.Row, s.At.Col, s.At.Stride}, vars{s.Dst.Var}, nil
	case *UpdateSlice:
		reads = append(parts(s.Src), s.Dst, s.At.Row, s.At.Col, s.At.Stride)
	case *Fill:
		reads = append(parts(s.Args...), s.Dst, s.Rows, s.Kept)
	case *Alloc:
		return append(s.Dst.Shape(), s.Prefer), vars{s.Dst.Var}, nil
	case *Extend:
		return vars{s.Head, s.Dst.Rows, s.Dst.Cols}, vars{s.Dst.Var}, nil
	case *Clone:
		return vars{s.Src}, vars{s.Dst}, nil
	case *Copy:
		reads = vars{s.Dst, s.Src}
	case *SparseCall:
		return s.Args, vars{s.Dst}, nil
	case *CheckOverlap:
		reads = vars{s.Result, s.Other}
	case *CheckAllOverlaps:
		reads = append(append(reads, s.Results...), s.Params...)
	case *Check:
		reads = append(vars{s.Holds}, s.Values...)
	case *Launch:
		for i, x := range s.Operands {
			if s.Group.Operands[i].Role == fused.ScalarOut {
				sets = append(sets, x)
			} else {
				reads = append(reads, x)
			}
		}
	case *Call:
		return parts(s.Args...), parts(s.Results...), nil
	case *If:
		return vars{s.Cond}, s.Results, [][]Stmt{s.Then, s.Else}
	case *While:
		return vars{s.Cond}, nil, [][]Stmt{s.Body}
	case *For:
		return vars{s.Count}, nil, [][]Stmt{s.Body}
	}
	return reads, sets, nil
}
