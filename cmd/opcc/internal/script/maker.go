package script

import (
	"slices"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/runtime/library"
	"github.com/opcc/opcc/internal/runtime/rt"
	"github.com/opcc/opcc/tensor"
)

// A built-in that may give a sparse matrix is not recorded: its arguments are bound here, for a maker of package library.

func paramsOf(opcodeName string) []*syntax.Param {
	return opcode.Lookup(opcodeName)[0].Definition().Params
}

func paramIndex(params []*syntax.Param, name string) int {
	return slices.IndexFunc(params, func(p *syntax.Param) bool { return p.Name == name })
}

// sparseOperation returns the operation for an opcode that may make a sparse matrix.
func sparseOperation(name string) operation {
	switch name {
	case "DIAG":
		return withBound(paramsOf(name), makeDiagonal)
	case "CTABLE":
		positional := withBound(paramsOf(name), makeTable)
		return func(in *interpreter, x *expr, args []value) value {
			if labels := in.labels(x); slices.Contains(labels, "odim1") && !slices.Contains(labels, "odim2") {
				return in.recordOp(x, args)
			}
			return positional(in, x, args)
		}
	case "RANDOM":
		params := slices.Clone(paramsOf(name))
		params[paramIndex(params, "sparsity")] = &syntax.Param{Name: "sparsity"} // a call without it is left to the compiler
		return withNumbers(withBound(params, func(in *interpreter, bound []value) value { return in.makeMatrix(library.SparseRandom, bound) }))
	}
	return nil
}

func makeDiagonal(in *interpreter, bound []value) value {
	if x := bound[0]; x.kind == matrix && x.sparse != nil && x.rows == x.cols {
		return in.diagonal(x.sparse)
	}
	return in.makeMatrix(library.SparseDiagonal, bound)
}

// makeTable reads its operands as the row CTABLE does: of four, the last two are the sizes.
func makeTable(in *interpreter, bound []value) value {
	weights, rows, cols := bound[2], bound[3], bound[4]
	switch {
	case cols.kind != unset:
	case rows.isNumber() && rows.float() == -1:
		cols = rows
	default:
		weights, rows, cols = intValue(1), weights, rows
	}
	return in.makeMatrix(library.SparseTable, []value{bound[0], bound[1], weights, rows, cols})
}

// withBound returns an operation that tries apply on a value for each parameter. It leaves to the compiler a call
// that does not fit them, and one for which apply gives nothing.
func withBound(params []*syntax.Param, apply func(in *interpreter, bound []value) value) operation {
	return func(in *interpreter, x *expr, args []value) value {
		if bound := in.bindTo(params, x, args); bound != nil && x.site.Results == 1 {
			if v := apply(in, bound); v.kind != unset {
				return v
			}
		}
		return in.recordOp(x, args)
	}
}

// bindTo returns the arguments in the order of an opcode's parameters, without retaining them, or nil if they do not fit
// or are not all in memory.
func (in *interpreter) bindTo(params []*syntax.Param, x *expr, args []value) []value {
	positions, errMsg := syntax.Bind(params, false, in.labels(x))
	if errMsg != "" {
		return nil
	}
	bound := make([]value, len(params))
	for i, p := range params {
		bound[i] = literalValue(p.Default)
	}
	if in.settleAll(args); slices.ContainsFunc(args, value.isStored) {
		return nil
	}
	in.forceAll(args)
	for i, place := range positions {
		bound[place] = args[i]
	}
	return bound
}

// makeMatrix returns the matrix that a maker builds, or an unset value if it declines.
func (in *interpreter) makeMatrix(maker library.Maker, args []value) value {
	t := in.runMaker(maker, args)
	if t.Type() == tensor.Invalid {
		return value{}
	}
	return in.importMatrix(t)
}

// runMaker runs a maker, unless an argument is of a kind that it cannot take.
func (in *interpreter) runMaker(maker library.Maker, args []value) tensor.Tensor {
	operands := make([]library.Operand, len(args))
	for i, v := range args {
		switch {
		case v.kind == text:
			operands[i] = library.Scalar(v.text)
		case v.isWhole():
			operands[i] = library.Scalar(v.int())
		case v.kind == double:
			operands[i] = library.Scalar(v.float())
		case v.kind == matrix && v.sparse == nil:
			operands[i] = library.Matrix(v.cells, v.rows, v.cols)
		default:
			return tensor.Tensor{}
		}
	}
	w := rt.NewWorkspace()
	w.Limit, w.Context = in.MemoryLimit, in.ctx
	t, err := library.Make(w, library.Host{}, maker, operands...)
	if err != nil {
		in.failWith(statusOf(err), "%w", err)
	}
	return t
}
