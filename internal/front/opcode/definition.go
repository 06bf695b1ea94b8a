package opcode

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/opcc/opcc/internal/front/syntax"
)

// Definition is the parsed code of a row.
type Definition struct {
	Params   []*syntax.Param // without types
	Variadic bool            // the last parameter takes the remaining arguments
	Steps    []syntax.Stmt
	Result   syntax.Expr
}

type parsed struct {
	once       sync.Once
	definition *Definition
}

// Definition returns the parsed code. It parses on first use.
func (o *Opcode) Definition() *Definition {
	o.parsed.once.Do(func() { o.parsed.definition = parse(o) })
	return o.parsed.definition
}

// parse reads the code as a script: a call that lists the parameters, the steps, and an assignment of the result.
func parse(o *Opcode) *Definition {
	params, variadic := strings.CutSuffix(o.params(), "...")
	_, body, _ := strings.Cut(o.code, "=>")
	last := strings.LastIndex(body, ";") + 1
	file, err := syntax.Parse(o.Name, "f("+params+"); "+body[:last]+"result = "+body[last:], syntax.Script)
	if err != nil {
		panic(fmt.Sprintf("opcode: the table does not parse: %v", err))
	}
	stmts := file.Body
	d := &Definition{Variadic: variadic, Steps: stmts[1 : len(stmts)-1], Result: stmts[len(stmts)-1].(*syntax.Assign).Value}
	for _, arg := range stmts[0].(*syntax.CallStmt).Call.Args {
		p := &syntax.Param{Name: arg.Name, Default: arg.Value}
		if arg.Name == "" {
			p = &syntax.Param{Name: arg.Value.(*syntax.Ident).Name}
		}
		d.Params = append(d.Params, p)
	}
	return d
}

// RoutineResults returns how many results the opcode's own routine gives, or -1 if its definition calls none.
func (o *Opcode) RoutineResults() int {
	count := -1
	visit := func(call *syntax.Call) {
		if call.Name == "Routine" {
			count = len(slices.DeleteFunc(call.Labels()[1:], func(label string) bool { return label != "" }))
		}
	}
	syntax.Calls(o.Definition().Steps, visit)
	syntax.CallsIn(visit, o.Definition().Result)
	return count
}

// IsOptional reports whether the default of a definition's parameter is None.
func IsOptional(p *syntax.Param) bool {
	name, ok := p.Default.(*syntax.Ident)
	return ok && name.Name == "None"
}
