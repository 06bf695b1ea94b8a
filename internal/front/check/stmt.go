package check

import (
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
)

func (c *checker) block(stmts []syntax.Stmt) {
	for _, s := range stmts {
		c.at(s)
		c.enter()
		switch s := s.(type) {
		case *syntax.Assign:
			c.assign(s)
		case *syntax.MultiAssign:
			c.multiAssign(s)
		case *syntax.CallStmt:
			if v := c.expr(s.Call); v.Node != nil || len(v.items) > 0 {
				c.at(s.Call)
				c.Fail("the result of %s is not used", s.Call.Name)
			}
		case *syntax.If:
			c.branch(s)
		case *syntax.While:
			c.whileLoop(s)
		case *syntax.For:
			c.forLoop(s)
		}
		c.leave()
	}
}

func (c *checker) assign(s *syntax.Assign) {
	if !s.Accumulate && c.givesList(s.Value) {
		c.setList(s.Target, c.entry(s.Value))
		return
	}
	v := c.expr(s.Value)
	if v.Node == nil && (!v.isList || s.Accumulate) { // an operator may give a sequence
		c.failNotOneValue(s.Value, v)
	}
	if s.Accumulate {
		operands := []value{plainValue(c.operand(s.Target)), plainValue(v.Value)}
		c.at(s)
		v = c.builtin("+", operands)
	}
	c.store(s.Target, v)
}

// store assigns to a variable, or to a range of one.
func (c *checker) store(target syntax.Expr, v value) {
	if v.isList {
		c.setList(target, v)
		return
	}
	if x, ok := target.(*syntax.Index); ok {
		v.Value = c.assignIndex(x, v.Value)
	}
	c.set(variableOf(target), v.Value)
}

// variableOf returns the variable that an assignment sets.
func variableOf(target syntax.Expr) string {
	switch x := target.(type) {
	case *syntax.Index:
		return variableOf(x.X)
	case *syntax.Ident:
		return x.Name
	}
	return ""
}

func (c *checker) multiAssign(s *syntax.MultiAssign) {
	var v value
	if s.Call.Namespace != "" {
		v = c.callOperator(s.Call, len(s.Targets))
	} else {
		v = c.expr(s.Call)
	}
	results := v.items
	if v.Node != nil || v.isList {
		results = []value{v}
	}
	if c.at(s); len(results) != len(s.Targets) {
		c.Fail("the number of variables is %d, but the number of results of %s is %d", len(s.Targets), s.Call.Name, len(results))
	}
	for i, target := range s.Targets {
		c.store(target, results[i])
	}
}

func (c *checker) set(name string, v infer.Value) {
	if n := v.Node; n.Name == "" && n.Op != graph.Const && !c.scope.definition {
		n.Name = name
	}
	c.scope.vars[name] = plainValue(c.watch(name, v, c.scope.watched[name]))
}

// walkAssigned visits each variable that the statements set, in the order of the text.
func (c *checker) walkAssigned(stmts []syntax.Stmt, visit func(name string)) {
	c.Spend(len(stmts))
	for _, s := range stmts {
		switch s := s.(type) {
		case *syntax.Assign:
			visit(variableOf(s.Target))
		case *syntax.MultiAssign:
			c.Spend(len(s.Targets))
			for _, target := range s.Targets {
				visit(variableOf(target))
			}
		case *syntax.If:
			c.walkAssigned(s.Then, visit)
			c.walkAssigned(s.Else, visit)
		case *syntax.While:
			c.walkAssigned(s.Body, visit)
		case *syntax.For:
			visit(s.Var.Name)
			c.walkAssigned(s.Body, visit)
		}
	}
}

// assigned lists the variables that a statement may set.
func (c *checker) assigned(s syntax.Stmt) (names []string) {
	seen := map[string]bool{}
	c.walkAssigned([]syntax.Stmt{s}, func(name string) {
		if !seen[name] {
			names, seen[name] = append(names, name), true
		}
	})
	return names
}

// lastAssignment returns the statement that gives a variable its final value, if it is one of the last few.
func lastAssignment(stmts []syntax.Stmt, name string) syntax.Stmt {
	const few = 32
	for _, s := range slices.Backward(stmts[max(len(stmts)-few, 0):]) {
		if assign, ok := s.(*syntax.Assign); ok {
			if target, ok := assign.Target.(*syntax.Ident); ok && target.Name == name {
				return s
			}
		}
	}
	return nil
}
