package script

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/front/trace"
	"github.com/opcc/opcc/internal/ir/source"
)

// function is a function of a script, or its main part. It is prepared when it is first called.
type function struct {
	*syntax.Func
	module *module

	slots    map[string]int // of the variables; the parameters come first
	defaults []*expr        // by parameter
	body     block
}

// block is a list of statements.
type block struct {
	dead  []int // the variables that die on entry to the block
	stmts []*stmt
}

// stmt is a statement with its variables numbered.
type stmt struct {
	syntax.Stmt
	operands    []*expr // the value, the condition, or the bounds of a loop
	targets     []*expr // each a variable, or an index into one
	body, other block   // other is what follows a condition that is false
	exposed     *big.Int
}

// expr is a constant, a variable, or an operation.
type expr struct {
	syntax.Expr
	pos source.Pos

	constant value

	slot int  // of a variable; else -1
	last bool // nothing reads the variable's value after this

	operands  []*expr
	apply     operation
	site      trace.Site
	callee    *function
	mayBeVoid bool // it is all that is assigned to a variable, which old scripts do with a call that has no result
	recorded  int  // the last trace that it is a step of
}

// operation gives the value of an expression, which is a list of them if the site takes several results.
// It may take or force the arguments, and leaves the caller to release them.
type operation func(in *interpreter, x *expr, args []value) value

// preparer turns the syntax of a function into its tree.
type preparer struct {
	*function
	in *interpreter
}

func (in *interpreter) prepare(f *function) *function {
	if f.slots != nil {
		return f
	}
	f.slots = map[string]int{}
	p := preparer{f, in}
	for i, param := range f.Params {
		if p.slot(param.Name) != i {
			in.pos = param.Pos
			in.fail("%s is declared twice", param.Name)
		}
	}
	for _, param := range f.Params {
		f.defaults = append(f.defaults, p.expr(param.Default))
	}
	f.body = p.block(f.Body)
	var results big.Int
	for _, r := range f.Results {
		results.SetBit(&results, p.slot(r.Name), 1)
	}
	params := new(big.Int).Lsh(big.NewInt(1), uint(len(f.Params)))
	f.body.dead = difference(params.Sub(params, big.NewInt(1)), f.body.markUses(&results))
	return f
}

func (p preparer) slot(name string) int {
	slot, ok := p.slots[name]
	if !ok {
		slot, p.slots[name] = len(p.slots), len(p.slots)
	}
	return slot
}

func (p preparer) block(stmts []syntax.Stmt) (b block) {
	for _, s := range stmts {
		b.stmts = append(b.stmts, p.stmt(s))
	}
	return b
}

func (p preparer) stmt(text syntax.Stmt) *stmt {
	s := &stmt{Stmt: text}
	switch text := text.(type) {
	case *syntax.Assign:
		value := text.Value
		if text.Accumulate {
			value = &syntax.Binary{At: text.At, Op: syntax.Add, X: text.Target, Y: value}
		}
		s.operands, s.targets = p.exprs(value), p.exprs(text.Target)
		s.operands[0].mayBeVoid = s.targets[0].slot >= 0
	case *syntax.MultiAssign:
		s.operands, s.targets = p.exprs(text.Call), p.exprs(text.Targets...)
		s.operands[0].site.Results = len(s.targets)
	case *syntax.CallStmt:
		s.operands = p.exprs(text.Call)
		s.operands[0].site.Results = 0
	case *syntax.If:
		s.operands, s.body, s.other = p.exprs(text.Cond), p.block(text.Then), p.block(text.Else)
	case *syntax.While:
		s.operands, s.body = p.exprs(text.Cond), p.block(text.Body)
	case *syntax.For:
		s.operands, s.targets, s.body = p.exprs(text.From, text.To, text.Step), p.exprs(text.Var), p.block(text.Body)
	}
	return s
}

// exprs prepares those that are not nil.
func (p preparer) exprs(texts ...syntax.Expr) (list []*expr) {
	for _, text := range texts {
		if text != nil {
			list = append(list, p.expr(text))
		}
	}
	return list
}

func (p preparer) expr(text syntax.Expr) *expr {
	if text == nil {
		return nil
	}
	x := &expr{Expr: text, pos: text.Position(), slot: -1}
	switch text := text.(type) {
	case *syntax.Ident:
		x.slot = p.slot(text.Name)
	case *syntax.Number, *syntax.StringLit, *syntax.BoolLit:
		x.constant = literalValue(text)
	case *syntax.ScriptArg:
		if _, assigned := p.slots["$"+text.Name]; assigned || !p.isGiven(text) {
			x.slot = p.slot("$" + text.Name)
		} else {
			x.constant = parseArgument(p.in.Args[text.Name])
		}
	case *syntax.Call:
		return p.call(x, text)
	default:
		p.operation(x)
	}
	x.constant.literal = true
	return x
}

func (p preparer) isGiven(arg *syntax.ScriptArg) bool {
	_, given := p.in.Args[arg.Name]
	return given
}

// call prepares a call. Two built-ins ask about their first argument instead of evaluating it.
func (p preparer) call(x *expr, text *syntax.Call) *expr {
	if len(text.Args) > 0 && text.Namespace == "" && p.module.funcs[text.Name] == nil {
		switch first := text.Args[0].Value.(type) {
		case *syntax.ScriptArg:
			if text.Name == "ifdef" && len(text.Args) == 2 {
				if p.isGiven(first) {
					return p.expr(first)
				}
				return p.expr(text.Args[1].Value)
			}
		case *syntax.Ident:
			if text.Name == "exists" || text.Name == "EXISTS" {
				name := syntax.Arg{Value: &syntax.StringLit{At: first.At, Value: first.Name}}
				x.Expr = &syntax.Call{At: text.At, Name: text.Name, Args: append([]syntax.Arg{name}, text.Args[1:]...)}
			}
		}
	}
	if text.Name == "ifelse" && len(text.Args) == 3 && text.Args[1].Name == "" && !slices.Contains([]string{"", "no"}, text.Args[2].Name) {
		// SystemDS goes by positions here, and its library has a third argument under a stray name.
		x.Expr = &syntax.Call{At: text.At, Name: text.Name, Args: append(slices.Clone(text.Args[:2]), syntax.Arg{At: text.Args[2].At, Value: text.Args[2].Value})}
	}
	p.operation(x)
	return x
}

// operation prepares the operands of x, and makes its site: the same syntax with names in their places.
func (p preparer) operation(x *expr) {
	var operand func(text syntax.Expr) syntax.Expr
	operand = func(text syntax.Expr) syntax.Expr {
		switch text := text.(type) {
		case nil:
			return nil
		case *syntax.ListLit:
			items := &syntax.ListLit{At: text.At}
			for _, item := range text.Elems {
				items.Elems = append(items.Elems, operand(item))
			}
			return items
		}
		x.operands = append(x.operands, p.expr(text))
		return operandName(text, len(x.operands)-1)
	}
	p.in.sites++
	x.site = trace.Site{ID: p.in.sites, Results: 1}
	switch text := x.Expr.(type) {
	case *syntax.Unary:
		x.apply, x.site.Expr = applyUnary, &syntax.Unary{At: text.At, Op: text.Op, X: operand(text.X)}
	case *syntax.Binary:
		x.apply, x.site.Expr = applyBinary, &syntax.Binary{At: text.At, Op: text.Op, X: operand(text.X), Y: operand(text.Y)}
	case *syntax.Index:
		x.apply, x.site.Expr = applyIndex, &syntax.Index{
			At: text.At, X: operand(text.X), Single: text.Single,
			Rows: syntax.Range{From: operand(text.Rows.From), To: operand(text.Rows.To)},
			Cols: syntax.Range{From: operand(text.Cols.From), To: operand(text.Cols.To)},
		}
	case *syntax.Call:
		site := &syntax.Call{At: text.At, Name: text.Name}
		for _, arg := range text.Args {
			site.Args = append(site.Args, syntax.Arg{At: arg.At, Name: arg.Name, Value: operand(arg.Value)})
		}
		x.apply, x.site.Expr = resolveAndApply, site
	default:
		x.apply, x.site.Expr = (*interpreter).recordOp, operand(text)
	}
}

func operandName(at syntax.Node, i int) syntax.Expr {
	return &syntax.Ident{At: syntax.At{Pos: at.Position()}, Name: strconv.Itoa(i)}
}

// call returns the syntax of x, which must be a call.
func (x *expr) call() *syntax.Call { return x.Expr.(*syntax.Call) }
