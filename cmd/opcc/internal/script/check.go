package script

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
)

// Check reports the faults of a script that show without running it, on any of its paths: in its syntax, in the files that
// it sources, unknown functions, arguments that fit no parameter, and variables that nothing assigns.
func Check(ctx context.Context, path, text string, libs []string) error {
	in := newInterpreter(ctx, Options{Libs: libs})
	c := checker{interpreter: in}
	c.try(func() {
		main := in.loadMain(path, text)
		for _, name := range slices.Sorted(maps.Keys(in.main.funcs)) {
			c.function(in.main.funcs[name])
		}
		c.function(main)
	})
	slices.SortStableFunc(c.faults, func(a, b error) int { return lineOf(a) - lineOf(b) })
	return errors.Join(c.faults...)
}

func lineOf(err error) int {
	e, _ := errors.AsType[*status.Error](err)
	return cmp.Or(e.Primitive, &status.Primitive{}).Line
}

type checker struct {
	*interpreter
	faults   []error
	assigned map[int]bool // by slot, anywhere in the function
}

// try notes the fault that a step fails with.
func (c *checker) try(step func()) {
	defer func() {
		if cause := recover(); cause != nil {
			c.faults = append(c.faults, c.errorOf(cause))
		}
	}()
	step()
}

func (c *checker) function(f *function) {
	c.activation, c.assigned = newActivation(c.prepare(f)), map[int]bool{}
	for i := range f.Params {
		c.assigned[i] = true
	}
	eachStmt(f.body, func(s *stmt) {
		for _, target := range s.targets {
			c.assigned[target.slot] = true
		}
	})
	eachStmt(f.body, func(s *stmt) {
		for _, x := range slices.Concat(s.operands, s.targets) {
			c.expr(x)
		}
	})
	for _, r := range f.Results {
		if c.pos = r.Pos; !c.assigned[f.slots[r.Name]] {
			c.try(func() { c.fail("the result %s is never assigned", r.Name) })
		}
	}
}

func eachStmt(b block, visit func(*stmt)) {
	for _, s := range b.stmts {
		visit(s)
		eachStmt(s.body, visit)
		eachStmt(s.other, visit)
	}
}

func (c *checker) expr(x *expr) {
	for _, operand := range x.operands {
		c.expr(operand)
	}
	switch c.pos = x.pos; text := x.Expr.(type) {
	case *syntax.Ident:
		if _, predeclared := syntax.Predeclared[text.Name]; !predeclared && !c.assigned[x.slot] {
			c.assigned[x.slot] = true // once is enough
			known := slices.DeleteFunc(slices.Sorted(maps.Keys(c.activation.function.slots)), func(name string) bool {
				return name == text.Name || !c.assigned[c.activation.function.slots[name]]
			})
			c.try(func() { c.fail("%s has no value%s", text.Name, suggest.Hint(text.Name, known)) })
		}
	case *syntax.Call:
		c.try(func() { c.call(x, text) })
	}
}

func (c *checker) call(x *expr, text *syntax.Call) {
	if c.resolveCall(x, nil); x.callee != nil {
		if c.bindPositions(text.Name, x.callee.Params, text.Labels()); x.site.Results > len(x.callee.Results) && !x.mayBeVoid {
			c.fail("the number of results of %s is %d, not %d", text.Name, len(x.callee.Results), x.site.Results)
		}
	} else if rows := opcode.Lookup(text.Name); len(rows) == 1 && rows[0].Support() == opcode.Script {
		c.bindPositions(text.Name, rows[0].Definition().Params, text.Labels())
	}
}
