package check

import (
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/tensor"
)

// A plan's list exists at compile time only, so its length and its indices are constants. Whether an expression gives
// a list is decided from its syntax. A list carries an error message, which any use as a scalar or a matrix reports.

func newList(entries ...value) value {
	return value{isList: true, items: entries, errMsg: "a list cannot stand for a scalar or a matrix; as.matrix and as.scalar give what it holds"}
}

// opcodeOf returns the name of the first opcode that a call in a plan may mean, if any.
func (c *checker) opcodeOf(x *syntax.Call) string {
	if rows := opcode.Lookup(x.Name); rows != nil && x.Namespace == "" && c.funcs[x.Name] == nil && !c.scope.definition && !c.callsModel(x) {
		return rows[0].Name
	}
	return ""
}

func (c *checker) givesList(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Ident:
		return c.scope.vars[x.Name].isList
	case *syntax.Index:
		return c.givesList(x.X)
	case *syntax.Call:
		name := c.opcodeOf(x)
		return name == "LIST" || name == "NVLIST" || name == "CAST_AS_LIST" || name == "EVAL" && x.Name == "evalList" || name == "APPEND" && c.takesList(x)
	}
	return false
}

func (c *checker) takesList(x *syntax.Call) bool {
	return len(x.Args) > 0 && c.givesList(x.Args[0].Value)
}

// entry evaluates a scalar, a matrix or a list.
func (c *checker) entry(x syntax.Expr) value {
	if !c.givesList(x) {
		return plainValue(c.operand(x))
	}
	c.enter()
	defer c.leave()
	switch x := x.(type) {
	case *syntax.Ident:
		return c.scope.vars[x.Name]
	case *syntax.Index:
		return c.sublist(x)
	}
	call := x.(*syntax.Call)
	switch args := c.entries(call); c.opcodeOf(call) {
	case "APPEND":
		c.Spend(len(args[0].items))
		return newList(slices.Concat(args[0].items, args[1:])...)
	case "EVAL":
		results := c.evalCall(args)
		if results.Node == nil {
			return newList(results.items...)
		}
		return newList(results)
	case "CAST_AS_LIST":
		if len(args) != 1 || !args[0].isList {
			c.Fail("%s takes one list", call.Name)
		}
		if items := args[0].items; len(items) == 1 && items[0].isList {
			return items[0]
		}
		return args[0]
	default:
		return newList(args...)
	}
}

func (c *checker) entries(x *syntax.Call) []value {
	args := make([]value, len(x.Args))
	for i, arg := range x.Args {
		args[i] = c.entry(arg.Value)
		args[i].label = arg.Name
	}
	c.at(x)
	c.b.Opcode, c.Spelling = c.opcodeOf(x), x.Name
	return args
}

func (c *checker) sublist(x *syntax.Index) value {
	l, s := c.entry(x.X), c.subscript(x.Rows)
	if c.at(x); !x.Single || x.Rows.From == nil {
		c.Fail("a list takes one position, one name or one range")
	}
	first := c.position(l, s.From)
	return newList(l.items[first:max(first, c.position(l, s.To)+1)]...)
}

// position returns the index, from 0, of the entry that a number or a name picks.
func (c *checker) position(l value, index infer.Value) int {
	if index.Node == nil || !index.IsConst() {
		c.Fail("in a plan, the index of a list is a constant")
	}
	var labels []string
	for _, item := range l.items {
		labels = append(labels, item.label)
	}
	if c.Spend(len(labels) / stepsPerNode); index.IsString() {
		name := c.text(index)
		if name == "" || !slices.Contains(labels, name) {
			c.Fail("the list has no entry named %q%s", name, suggest.Hint(name, labels))
		}
		return slices.Index(labels, name)
	}
	i := index.Node.Value.Int()
	if i < 1 || i > len(labels) {
		c.Fail("a list of %d has no entry %d", len(labels), i)
	}
	return i - 1
}

const listIsFixed = "in a plan, a list is assigned whole, and does not change in a loop or a branch"

func (c *checker) setList(target syntax.Expr, l value) {
	name, ok := target.(*syntax.Ident)
	if c.at(target); !ok || c.IsConditional() && c.scope.vars[name.Name].isList {
		c.Fail(listIsFixed)
	}
	c.scope.vars[name.Name] = l
}

// listCall evaluates a call that takes a list apart, or asks about a variable. It reports false for any other.
func (c *checker) listCall(x *syntax.Call) (value, bool) {
	switch name := c.opcodeOf(x); {
	case c.givesList(x):
		c.Fail("%s", newList().errMsg)
	case name == "EXISTS":
		return c.exists(x), true
	case name == "EVAL":
		results := c.evalCall(c.entries(x))
		if results.Node == nil && len(results.items) > 0 {
			results = results.items[0]
		}
		if results.Node != nil {
			results.Value = c.Tensor(results.Value)
		}
		return results, true
	case name == "REMOVE":
		return c.remove(c.entries(x)), true
	case len(x.Args) != 1 || !c.takesList(x):
	case name == "LENGTH" || name == "NROW":
		return plainValue(c.Literal(tensor.Scalar(len(c.entries(x)[0].items)))), true
	case name == "CBIND" || name == "RBIND":
		return c.builtin(x.Name, c.unlabelled(c.entries(x)[0].items)), true
	case name == "CAST_AS_MATRIX":
		return c.builtin("RBIND", c.unlabelled(c.entries(x)[0].items)), true
	case name == "CAST_AS_SCALAR" || name == "CAST_AS_DOUBLE" || name == "CAST_AS_INT" || name == "CAST_AS_BOOLEAN":
		return c.builtin(x.Name, c.unlabelled(c.entries(x)[0].items)), true
	}
	return value{}, false
}

// unlabelled returns entries without their names. None may be a list.
func (c *checker) unlabelled(entries []value) []value {
	values := make([]value, len(entries))
	for i, v := range entries {
		if values[i] = plainValue(v.Value); v.isList {
			c.Fail("%s", v.errMsg)
		}
	}
	return values
}

func (c *checker) exists(x *syntax.Call) value {
	if len(x.Args) != 1 {
		c.Fail("%s takes one variable, or its name", x.Name)
	}
	name, ok := x.Args[0].Value.(*syntax.Ident)
	if !ok {
		name = &syntax.Ident{Name: c.text(c.operand(x.Args[0].Value))}
	}
	v, isSet := c.scope.vars[name.Name]
	if v.errMsg != "" && !v.isList {
		c.Fail("%s", v.errMsg)
	}
	return plainValue(c.Literal(tensor.Scalar(isSet || c.consts[name.Name] != nil)))
}

// evalCall calls the function that the first argument names. A lone list after it stands for its entries.
func (c *checker) evalCall(args []value) value {
	if len(args) == 0 || args[0].isList {
		c.Fail("%s needs the name of a function first", c.Subject())
	}
	name, args := c.text(args[0].Value), args[1:]
	if len(args) == 1 && args[0].isList {
		args = slices.Clone(args[0].items)
	}
	c.unlabelled(args)
	return c.apply(name, args)
}

func (c *checker) remove(args []value) value {
	if len(args) != 2 || !args[0].isList {
		c.Fail("%s takes a list and a position", c.Subject())
	}
	items, i := args[0].items, c.position(args[0], args[1].Value)
	removed := items[i]
	if !removed.isList {
		removed = newList(removed)
	}
	return value{items: []value{newList(slices.Concat(items[:i], items[i+1:])...), removed}}
}
