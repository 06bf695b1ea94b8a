// Package reference is the tests' oracle: it evaluates plans in plain float64 Go, to judge the compiler's results.
// It walks the syntax tree, and shares nothing else with the compiler.
//
// Beside each cell it keeps a bound on how far a right implementation may be from it: one that
// computes in the plan's types, fuses multiplies into adds, reorders sums, and holds the stated accuracy.
// Check compares a result within those bounds.
package reference

import (
	"errors"
	"strings"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
)

// ErrUndecided says that a branch, a size or an index depends on rounding, so no one result is right.
var ErrUndecided = errors.New("too close to call")

// ReadFunc serves a plan's read(path, key=key). The key may be empty.
type ReadFunc func(path, key string) (Value, error)

// Plan is a parsed plan with its constants evaluated.
type Plan struct {
	file   *syntax.File
	read   ReadFunc
	consts map[string]value
	// untyped is the arithmetic of a matrix that has met no type yet, and so may meet any in the plan.
	untyped arithmetic
}

// Load parses a plan and evaluates its constants. read may be nil.
func Load(name, text string, read ReadFunc) (plan *Plan, err error) {
	file, err := syntax.Parse(name, text, syntax.Plan)
	if err != nil {
		return nil, err
	}
	defer catch(&err)
	p := &Plan{file: file, read: read, consts: map[string]value{}, untyped: double}
	if strings.Contains(text, "f32") {
		p.untyped = either
	}
	for _, c := range file.Consts {
		newFrame(p, 0).lookup(&syntax.Ident{At: c.At, Name: c.Name})
	}
	return p, nil
}

// Call runs the named function, or the last one if the name is empty. The arguments go by position
// and are converted to the parameters' types. Parameters past them take their defaults.
func (p *Plan) Call(name string, args ...Value) (results []Value, err error) {
	defer catch(&err)
	fn := p.function(name)
	if name == "" && len(p.file.Funcs) > 0 {
		fn = p.file.Funcs[len(p.file.Funcs)-1]
	}
	if fn == nil {
		return nil, status.Errorf(status.InvalidArguments, "the plan has no function %q", name)
	}
	given := make([]argument, len(args))
	for i, arg := range args {
		given[i].value = arg.internal(fn.Pos)
	}
	for _, result := range newFrame(p, 0).invoke(fn, given, fn.Pos) {
		results = append(results, result.external())
	}
	return results, nil
}

// Eval runs the last function of a plan that reads no file.
func Eval(text string, args ...Value) ([]Value, error) {
	p, err := Load("plan.ir", text, nil)
	if err != nil {
		return nil, err
	}
	return p.Call("", args...)
}

func (p *Plan) function(name string) *syntax.Func {
	for _, fn := range p.file.Funcs {
		if fn.Name == name {
			return fn
		}
	}
	return nil
}

// fail ends the evaluation with a panic, which catch turns into an error.
func fail(pos source.Pos, format string, args ...any) {
	panic(pos.Errorf(status.InvalidArguments, format, args...))
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *status.Error:
		*err = r
	default:
		panic(r)
	}
}
