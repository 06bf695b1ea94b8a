package script

import (
	"errors"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// arguments holds those of a built-in that the interpreter runs itself, by the names of an opcode's parameters.
type arguments struct {
	*interpreter
	callee        string
	values        map[string][]value // one, or the items of a [list]; not retained
	given, isList map[string]bool
}

func (in *interpreter) bindArguments(x *expr, params []*syntax.Param, args []value) arguments {
	a := arguments{in, x.call().Name, map[string][]value{}, map[string]bool{}, map[string]bool{}}
	for _, p := range params {
		if v := literalValue(p.Default); v.kind != unset {
			a.values[p.Name] = []value{v}
		}
	}
	in.settleAll(args)
	for i, place := range in.bindPositions(a.callee, params, x.call().Labels()) {
		name, count := params[place].Name, 1
		if items, isList := x.call().Args[i].Value.(*syntax.ListLit); isList { // whose items are operands of their own
			for _, item := range items.Elems {
				if _, nested := item.(*syntax.ListLit); nested {
					in.fail("%s takes no list in its list", name)
				}
			}
			count, a.isList[name] = len(items.Elems), true
		}
		a.values[name], a.given[name], args = args[:count], true, args[count:]
	}
	return a
}

// check fails with any error.
func (a arguments) check(err error) {
	if err != nil {
		a.stopIfCancelled()
		a.failWith(statusOr(err, status.InvalidArguments), "%s: %w", a.callee, err)
	}
}

func (a arguments) one(name string) *value {
	if a.isList[name] {
		a.fail("%s takes no [...] as %s", a.callee, name)
	}
	return &a.values[name][0]
}

func (a arguments) ofKind(name string, k kind, what string) *value {
	v := a.one(name)
	if k == matrix {
		a.force(v)
	}
	if v.kind != k {
		a.fail("%s needs %s as %s, not %s", a.callee, what, name, v.describe())
	}
	return v
}

func (a arguments) frame(name string) *frame.Frame { return a.ofKind(name, dataFrame, "a frame").table }

func (a arguments) matrix(name string) tensor.Tensor {
	return a.ofKind(name, matrix, "a matrix").tensor()
}

// vector returns the cells of a row or a column.
func (a arguments) vector(name string) []float64 {
	m := a.matrix(name)
	if min(m.Rows(), m.Cols()) > 1 {
		a.fail("%s needs a row or a column as %s, not %s", a.callee, name, a.one(name).describe())
	}
	return append([]float64{}, m.Dense().Float64s()...)
}

func (a arguments) text(name string) string {
	return a.scalar(a.one(name), a.callee+"'s "+name).String()
}

func (a arguments) int(name string) int { return a.number(a.one(name), a.callee+"'s "+name).int() }

// schema returns types that are given as a frame of one row, as a list, or in one string with commas.
func (a arguments) schema() []frame.Type {
	const name = "schema"
	var names []string
	for i, v := range a.values[name] {
		switch {
		case v.kind != dataFrame:
			names = append(names, strings.Split(a.scalar(&a.values[name][i], name).String(), ",")...)
		case v.rows == 1:
			names = v.table.Texts(0)
		default:
			a.check(errors.New("a schema is a frame of one row"))
		}
	}
	types, err := frame.ParseSchema(names)
	a.check(err)
	return types
}

// reserveCells fails unless a frame of about so many more cells fits.
func (a arguments) reserveCells(cells float64) { a.reserveBytes(cells * cellBytes) }

func (a arguments) reserveBytes(bytes float64) {
	a.stopIfCancelled()
	a.check(a.checkMemory(bytes))
}
