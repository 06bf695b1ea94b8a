package script

import (
	"cmp"
	"math"
	"slices"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
)

// builtin returns the operation for a call of some opcodes that share a name.
func builtin(x *expr, rows []*opcode.Opcode) operation {
	hasLabels := slices.ContainsFunc(x.call().Args, func(arg syntax.Arg) bool { return arg.Name != "" })
	for _, o := range rows {
		name := cmp.Or(o.SameAs, o.Name)
		if o.IsForScripts() {
			return scripted(o, name)
		}
		if apply := interpretedOperation(name); apply != nil {
			return apply
		}
		if apply := fastPath(name); apply != nil && !hasLabels && x.site.Results <= 1 {
			return apply
		}
	}
	if x.call().Name == "append" && x.site.Results == 1 {
		return applyDirectedAppend
	}
	return (*interpreter).recordOp
}

// interpretedOperation returns the operation for an opcode that needs the interpreter, or that differs in a script.
func interpretedOperation(name string) operation {
	switch name {
	case "LIST", "NVLIST":
		return oneResult(applyList)
	case "REMOVE":
		return applyRemove
	case "CAST_AS_LIST":
		return oneResult(applyAsList)
	case "EXISTS":
		return oneResult(applyExists)
	case "EVAL":
		return applyEval
	case "SEQUENCE":
		return oneResult(applySeq)
	case "REPLACE", "MATRIX":
		return withNumbers((*interpreter).recordOp)
	case "READ":
		return oneResult(applyRead)
	case "WRITE":
		return applyWrite
	}
	return sparseOperation(name)
}

// fastPath returns an operation that interprets an opcode on scalars and lists, and records it for any other operands.
func fastPath(name string) operation {
	if mathsFunctions[name] != nil {
		return applyMaths(name)
	}
	switch name {
	case "ABS":
		return onScalars(1, 1, func(args []value) value { return integerOp(graph.Abs, args[0], args[0]) })
	case "ISNAN", "ISNA":
		return onScalars(1, 1, func(args []value) value { return boolValue(math.IsNaN(args[0].float())) })
	case "MAX":
		return extreme(graph.Max)
	case "MIN":
		return extreme(graph.Min)
	case "IFELSE":
		return applyIfElse
	case "NROW", "NCOL", "LENGTH":
		return applySize(name)
	case "CAST_AS_SCALAR":
		return cast(unset)
	case "CAST_AS_DOUBLE":
		return cast(double)
	case "CAST_AS_INT":
		return cast(integer)
	case "CAST_AS_BOOLEAN":
		return cast(boolean)
	case "CAST_AS_MATRIX":
		return applyAsMatrix
	case "APPEND":
		return applyAppend
	case "CBIND", "RBIND":
		return joinLists(name == "CBIND")
	case "TOSTRING":
		return applyToString
	case "PRINT":
		return applyPrint
	case "STOP":
		return applyStop
	case "TIME":
		return applyTime
	}
	return nil
}

func oneResult(apply operation) operation {
	return func(in *interpreter, x *expr, args []value) value {
		if x.site.Results > 1 {
			in.fail("%s has one result, but %d are taken", x.call().Name, x.site.Results)
		}
		return apply(in, x, args)
	}
}

func applyIfElse(in *interpreter, x *expr, args []value) value {
	if anyOf(text, args) {
		in.settleAll(args)
	}
	if len(args) == 3 && args[0].isNumber() {
		chosen, other := &args[1], &args[2]
		if args[0].float() == 0 {
			chosen, other = other, chosen
		}
		if chosen.object != nil && chosen.kind != pending || chosen.isScalar() && other.isScalar() {
			chosen.literal = false
			return take(chosen)
		}
	}
	return in.recordOp(x, args)
}

// withNumbers returns an operation that takes a string which holds one number for that number, unless it is on a frame.
// Scripts read such settings from frames of strings.
func withNumbers(apply operation) operation {
	return func(in *interpreter, x *expr, args []value) value {
		for i, v := range args {
			if holdsNumber(v) && !anyOf(dataFrame, args) {
				args[i] = in.convert(v, double)
			}
		}
		return apply(in, x, args)
	}
}

func applySize(name string) operation {
	return func(in *interpreter, x *expr, args []value) value {
		if len(args) != 1 {
			return in.recordOp(x, args)
		}
		if args[0].kind == storedFrame && name != "NCOL" {
			in.countRows(args[0])
		}
		switch v := args[0]; {
		case v.kind == list:
			return intValue(scalar.Choose(name == "NCOL", 1, len(v.items)))
		case v.object == nil || v.kind == pending:
			return in.recordOp(x, args)
		case name == "LENGTH":
			return intValue(scalar.MulInts(v.rows, v.cols))
		default:
			return intValue(scalar.Choose(name == "NROW", v.rows, v.cols))
		}
	}
}

// cast returns the operation that gives a scalar of some kind, or with unset, of the kind that it has.
func cast(to kind) operation {
	return func(in *interpreter, x *expr, args []value) value {
		if len(args) != 1 || args[0].kind == pending {
			return in.recordOp(x, args)
		}
		v := in.scalar(unwrap(&args[0]), x.call().Name)
		return in.convert(v, cmp.Or(to, v.kind))
	}
}

func applyExists(in *interpreter, _ *expr, args []value) value {
	if len(args) != 1 || args[0].kind != text {
		in.fail("exists takes one variable, or its name")
	}
	return boolValue(in.isAssigned(args[0].text))
}

// applySeq gives the opcode a step, which is -1 by default if the range goes down.
func applySeq(in *interpreter, x *expr, args []value) value {
	var bounds [3]value
	for i, place := range in.bindPositions("seq", paramsOf("SEQUENCE"), in.labels(x)) {
		bounds[place] = in.number(&args[i], "seq")
	}
	switch from, to, step := bounds[0], bounds[1], bounds[2]; {
	case step.kind == unset:
		bounds[2] = direction(from, to)
		bounds[2].literal = true
	case step.float() == 0 || (to.float()-from.float())*step.float() < 0:
		in.fail("seq cannot go from %v to %v in steps of %v", from, to, step)
	}
	if site := x.site.Expr.(*syntax.Call); len(site.Args) != len(bounds) || site.Args[0].Name+site.Args[1].Name+site.Args[2].Name != "" {
		site.Args = []syntax.Arg{{Value: operandName(x, 0)}, {Value: operandName(x, 1)}, {Value: operandName(x, 2)}}
	}
	return in.recordOp(x, bounds[:])
}
