package check

import (
	"slices"
	"strconv"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/front/trace"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// Trace checks as many steps of a script's trace as can run together, and at least one. It stops after a step whose
// shape depends on data. It stops before a step that it cannot check, which may only lack a constant: such a step is
// checked alone, with its sizes and scalars as constants, once it is the first.
func Trace(t *trace.Trace, opts Options) (*trace.Checked, error) {
	checked, err := checkSteps(t, len(t.Steps), opts)
	if err != nil && checked.Steps > 0 {
		checked, err = checkSteps(t, checked.Steps, opts)
	}
	if err != nil {
		first, key := t.FirstStep()
		checked, err = checkSteps(first, 1, opts)
		checked.Exact = key
	}
	return checked, err
}

// tracer is a checker whose variables are the values of a trace.
type tracer struct {
	*checker
	*trace.Checked
	trace           *trace.Trace
	classes         map[int]*graph.Node // the sizes and integers, by their values
	inputs, results []infer.Value
	storage         graph.Layout // of the results
}

func checkSteps(t *trace.Trace, limit int, opts Options) (checked *trace.Checked, err error) {
	defer infer.Catch(&err)
	checked = &trace.Checked{Func: &graph.Func{Name: "script", Pos: t.Steps[0].Site.Expr.Position()}}
	c := tracer{checker: newPlan(opts).newChecker(), Checked: checked, trace: t, classes: map[int]*graph.Node{}}
	c.b.Pos, c.Speculative = c.Func.Pos, true
	c.declareInputs()
	for predictable := true; predictable && c.Steps < limit; c.Steps++ {
		predictable = c.step(t.Steps[c.Steps])
	}
	c.declareResults()
	return checked, nil
}

func (c *tracer) declareInputs() {
	for i, in := range c.trace.Inputs {
		if !in.IsScalar() {
			c.declareSize(in.Rows(), trace.Source{Input: i, Part: trace.Rows})
			c.declareSize(in.Cols(), trace.Source{Input: i, Part: trace.Cols})
		}
	}
	for i := range c.trace.Inputs {
		c.inputs = append(c.inputs, c.input(i))
	}
}

// classNode returns the node of a size or an integer, or nil if it has none yet.
func (c *tracer) classNode(number int) *graph.Node {
	if class, _ := c.trace.Class(number); class.Constant {
		return c.b.Int(number)
	}
	return c.classes[number]
}

func (c *tracer) declareSize(size int, from trace.Source) {
	if c.classNode(size) == nil {
		n := c.b.Param(graph.Scalar(tensor.Int))
		c.classes[size] = c.AssumeSize(n).Node
		c.Func.Sizes, c.Sources = append(c.Func.Sizes, "n"+strconv.Itoa(n.Index)), append(c.Sources, from)
	}
}

func (c *tracer) input(i int) infer.Value {
	switch in := &c.trace.Inputs[i]; {
	case !in.IsScalar():
		rows, cols := graph.SizeOf(c.classNode(in.Rows())), graph.SizeOf(c.classNode(in.Cols()))
		return c.param(i, graph.Type{Elem: tensor.Float64, Rows: rows, Cols: cols}, true)
	case in.Type() == tensor.Int:
		if c.classNode(in.Int()) == nil {
			c.classes[in.Int()] = c.param(i, graph.Scalar(tensor.Int), false).Node
		}
		return infer.Value{Node: c.classNode(in.Int())}
	case c.trace.IsConstant(in):
		return c.Literal(in.Tensor)
	}
	return c.param(i, graph.Scalar(tensor.Float64), false)
}

func (c *tracer) param(input int, t graph.Type, matrix bool) infer.Value {
	v := infer.Value{Node: c.b.Param(t), Matrix: matrix}
	c.Func.Params = append(c.Func.Params, c.declOf("x"+strconv.Itoa(input), v))
	if c.trace.Inputs[input].IsSparse() {
		c.Func.Params[len(c.Func.Params)-1].Layout, c.storage = graph.Sparse, graph.Either
	}
	c.Sources = append(c.Sources, trace.Source{Input: input})
	return v
}

func (c *tracer) declOf(name string, v infer.Value) graph.Decl {
	return graph.Decl{Name: name, Pos: v.Node.Pos, Matrix: v.Matrix, Type: v.Node.Type, Text: v.String()}
}

// step checks one step, and reports whether the shapes of its results are known before the call.
func (c *tracer) step(s trace.Step) (predictable bool) {
	clear(c.scope.vars)
	for i, ref := range s.Operands {
		if ref < 0 {
			c.scope.vars[strconv.Itoa(i)] = plainValue(c.inputs[^ref])
		} else {
			c.scope.vars[strconv.Itoa(i)] = plainValue(c.results[ref])
		}
	}
	predictable = true
	for _, v := range c.siteResults(s.Site) {
		if v.Node.Type.IsBatched() {
			c.Fail("a script's matrices have two axes; %s needs a plan", v.String())
		}
		if v.Matrix || v.Elem() == tensor.Float32 {
			v = c.Convert(v, tensor.Float64)
		}
		rows, rowsPredictable := c.guard(v.Rows())
		cols, colsPredictable := c.guard(v.Cols())
		c.results = append(c.results, v.With(c.b.Reshape(v.Node, rows, cols)))
		predictable = predictable && rowsPredictable && colsPredictable
	}
	return predictable
}

func (c *tracer) siteResults(site *trace.Site) []infer.Value {
	if site.Results == 1 {
		return []infer.Value{c.operand(site.Expr)}
	}
	v := c.expr(site.Expr)
	if c.at(site.Expr); site.Results > len(v.items) {
		c.Fail("%s does not have %d results", site.Expr.(*syntax.Call).Name, site.Results)
	}
	return c.operands(v.items[:site.Results]...)
}

// guard returns One for a computed size that is 1 in this trace, and records the assumption as a guard.
func (c *tracer) guard(s graph.Size) (_ graph.Size, predictable bool) {
	if s.Known() || s.Node.Op == graph.Param {
		return s, true
	}
	size, ok := c.EvalScalar(c.trace, s.Node)
	if !ok {
		return s, false
	}
	g := trace.Guard{Size: s.Node, IsOne: size.Int() == 1}
	if !slices.Contains(c.Guards, g) {
		c.Guards = append(c.Guards, g)
	}
	if g.IsOne {
		return graph.One, true
	}
	return s, true
}

func (c *tracer) isPredictable(s graph.Size) bool {
	_, ok := c.EvalScalar(c.trace, c.b.Size(s))
	return ok
}

// declareResults ends the function with the values that the script, or an unchecked step, still needs.
func (c *tracer) declareResults() {
	wanted := slices.Clone(c.trace.Wanted)
	for _, s := range c.trace.Steps[c.Steps:] {
		for _, ref := range s.Operands {
			if ref >= 0 {
				wanted[ref] = true
			}
		}
	}
	var nodes []*graph.Node
	for ref, v := range c.results {
		if wanted[ref] {
			result := c.declOf("y"+strconv.Itoa(ref), v)
			result.Layout, result.Open = c.storage, openSizes(result.Type, func(s graph.Size) bool { return !c.isPredictable(s) })
			c.Func.Results, c.Results, nodes = append(c.Func.Results, result), append(c.Results, trace.Ref(ref)), append(nodes, v.Node)
		}
	}
	c.finish(c.Func, nodes...)
}
