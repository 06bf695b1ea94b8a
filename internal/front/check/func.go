package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// function checks a function for any arguments.
func (c *checker) function(decl *syntax.Func) *graph.Func {
	f := &graph.Func{Name: decl.Name, Doc: decl.Doc, Pos: decl.Pos}
	c.declareParams(f, decl.Params)
	results, types := c.body(decl)
	nodes := make([]*graph.Node, len(results))
	for i, r := range decl.Results {
		c.at(r)
		if types[i].elem == tensor.Int {
			results[i].Node = c.b.Convert(infer.BeforeTruncation(results[i].Node), tensor.Int)
		}
		nodes[i] = results[i].Result()
		f.Results = append(f.Results, newDecl(r, results[i].Value, types[i].open))
	}
	f.CallDepth = c.callDepth
	return c.finish(f, nodes...)
}

func newDecl(p *syntax.Param, v infer.Value, open [graph.MaxRank]bool) graph.Decl {
	d := graph.Decl{Name: p.Name, Pos: p.Pos, Matrix: v.Matrix, Vector: len(p.Type.Dims) == 1, Type: v.Node.Type, External: v.External(), Open: open}
	if p.Type.Sparse {
		d.Layout = graph.Sparse
	}
	d.Text = formatType(d, len(p.Type.Dims), infer.SearchDepth)
	return d
}

// openSizes returns, by axis, which sizes of t are open.
func openSizes(t graph.Type, isOpen func(graph.Size) bool) (open [graph.MaxRank]bool) {
	for axis, s := range t.Sizes() {
		open[axis] = isOpen(s)
	}
	return open
}

// formatType writes a declaration's type with the first few of its sizes.
func formatType(d graph.Decl, dims, depth int) string {
	if dims == 0 {
		return d.Elem().String()
	}
	sizes := slices.Repeat([]string{"?"}, d.Type.Rank())
	for axis, s := range d.Type.Sizes() {
		if !d.Open[axis] {
			sizes[axis] = infer.SpellSize(s, depth)
		}
	}
	return scalar.Choose(d.Layout == graph.Sparse, "sparse ", "") + d.Elem().String() + "[" + strings.Join(sizes[:dims], ", ") + "]"
}

// sizeNames are the names that a parameter list binds by its shapes.
type sizeNames struct {
	inOrder []*syntax.Ident
	isSize  map[string]bool
}

// sizeNamesOf finds the size names: those that stand alone as a size, and are neither a parameter nor a const.
func (c *checker) sizeNamesOf(params []*syntax.Param) sizeNames {
	s, isParam := sizeNames{isSize: map[string]bool{}}, c.requireDistinct(params)
	for _, p := range params {
		for _, dim := range p.Type.Dims {
			if name, ok := dim.(*syntax.Ident); ok && !isParam[name.Name] && c.consts[name.Name] == nil {
				s.isSize[name.Name] = true
			}
		}
	}
	listed := map[string]bool{}
	for _, p := range params {
		for _, dim := range p.Type.Dims {
			c.walkSize(dim, func(name *syntax.Ident) {
				if s.isSize[name.Name] && !listed[name.Name] {
					s.inOrder, listed[name.Name] = append(s.inOrder, name), true
				}
			})
		}
	}
	return s
}

func (c *checker) requireDistinct(params []*syntax.Param) map[string]bool {
	seen := make(map[string]bool, len(params))
	for _, p := range params {
		if c.at(p); seen[p.Name] {
			c.Fail("%s is declared twice", p.Name)
		}
		seen[p.Name] = true
	}
	return seen
}

// walkSize visits the names in a declared size, and fails on what a size cannot hold.
func (c *checker) walkSize(x syntax.Expr, visit func(*syntax.Ident)) {
	var operands []syntax.Expr
	switch x := x.(type) {
	case *syntax.Number, *syntax.UnknownSize:
		return
	case *syntax.Ident:
		visit(x)
		return
	case *syntax.Binary:
		if slices.Contains([]syntax.Op{syntax.Add, syntax.Sub, syntax.Mul, syntax.IntDiv, syntax.Mod}, x.Op) {
			operands = []syntax.Expr{x.X, x.Y}
		}
	case *syntax.Call:
		for _, arg := range x.Args {
			if (x.Name == "min" || x.Name == "max") && c.funcs[x.Name] == nil {
				operands = append(operands, arg.Value)
			}
		}
	}
	if operands == nil {
		c.at(x)
		c.Fail("a size is made of whole numbers, names, +, -, *, %%/%%, %%%%, min and max")
	}
	for _, operand := range operands {
		c.walkSize(operand, visit)
	}
}

// declareParams makes the parameters of the function's body.
func (c *checker) declareParams(f *graph.Func, params []*syntax.Param) {
	define := func(name string, elem tensor.Type, matrix bool) *graph.Node {
		v := c.Param(elem, matrix)
		v.Node.Name, c.scope.vars[name] = name, plainValue(v)
		c.params[v.Node] = !matrix
		return v.Node
	}
	for _, name := range c.sizeNamesOf(params).inOrder {
		c.at(name)
		c.DeclareSize(define(name.Name, tensor.Int, false))
		f.Sizes = append(f.Sizes, name.Name)
	}
	for _, p := range params {
		c.at(p)
		define(p.Name, p.Type.Elem, p.Type.Kind == syntax.Matrix)
	}
	// A shape may name a later parameter, so shapes are filled in once all exist.
	for _, p := range params {
		v, t := c.scope.vars[p.Name].Value, c.resolveType(p.Type, false)
		v.Node.Type, v.TwoAxes = graph.Shaped(v.Node.Type.Elem, t.sizes...), t.twoAxes
		c.scope.vars[p.Name] = plainValue(v)
		f.Params = append(f.Params, newDecl(p, v, t.open))
		if c.at(p); v.Matrix && v.Elem() == tensor.Int {
			c.set(p.Name, c.convertCells(v, t))
		}
	}
	for i, p := range params {
		if p.Default != nil {
			f.Params[i].Default = c.defaultValue(p)
		}
	}
}

// defaultValue checks a default in a block that is thrown away, and returns it if it is a constant scalar.
func (c *checker) defaultValue(p *syntax.Param) tensor.Tensor {
	c.b.Open()
	defer c.b.Close()
	v := c.operand(p.Default)
	if p.Type.Kind == syntax.Scalar {
		if v = c.convertToDeclared(v, resolvedType{elem: p.Type.Elem}, "parameter "+p.Name); v.IsConst() {
			return v.Node.Value.Convert(p.Type.Elem)
		}
	}
	return tensor.Tensor{}
}

// body evaluates a function whose parameters are bound, and returns its results with their declared types.
func (c *checker) body(decl *syntax.Func) ([]value, []resolvedType) {
	c.requireDistinct(decl.Results)
	results, types := make([]value, len(decl.Results)), make([]resolvedType, len(decl.Results))
	for i, r := range decl.Results {
		types[i] = c.resolveType(r.Type, true)
	}
	c.startWatching(c.watchlistOf(decl), decl.Params)
	c.block(decl.Body)
	for i, r := range decl.Results {
		c.at(r)
		if _, ok := c.scope.vars[r.Name]; !ok {
			c.Fail("the result %s is never assigned", r.Name)
		}
		v := c.lookup(r.Name)
		if at := lastAssignment(decl.Body, r.Name); at != nil {
			c.at(at)
		}
		results[i].Value = c.convertToDeclared(v.Value, types[i], "result "+r.Name)
	}
	return results, types
}

// resolvedType is a type with its sizes evaluated.
type resolvedType struct {
	elem    tensor.Type
	matrix  bool
	twoAxes bool // see [infer.Value.TwoAxes]
	sizes   []graph.Size
	open    [graph.MaxRank]bool
}

func (c *checker) resolveType(t syntax.Type, isResult bool) resolvedType {
	d := resolvedType{elem: t.Elem, matrix: t.Kind == syntax.Matrix, sizes: slices.Repeat([]graph.Size{graph.One}, max(len(t.Dims), 2))}
	if d.twoAxes = len(t.Dims) == 2; t.Sparse && len(t.Dims) > 2 {
		c.at(t)
		c.Fail("a sparse matrix has two axes, not %d", len(t.Dims))
	}
	for axis, dim := range t.Dims {
		if _, d.open[axis] = dim.(*syntax.UnknownSize); !d.open[axis] {
			d.sizes[axis] = c.declaredSize(dim)
		} else if !isResult {
			c.at(dim)
			c.Fail("only a result may have the size ?; give this size a name")
		}
	}
	return d
}

func (c *checker) declaredSize(x syntax.Expr) graph.Size {
	c.walkSize(x, func(name *syntax.Ident) {
		c.at(name)
		if _, ok := c.scope.vars[name.Name]; !ok && c.consts[name.Name] == nil {
			c.Fail("the size %s does not stand alone in any parameter%s", name.Name, suggest.Hint(name.Name, names(c.scope.vars)))
		}
		if v := c.lookup(name.Name); v.Elem() != tensor.Int || v.Matrix {
			c.Fail("a size must be an int, but %s is %s", name.Name, v.String())
		}
	})
	v := c.operand(x)
	if c.at(x); v.Elem() != tensor.Int {
		c.Fail("a size must be an int, not %s", v.String())
	}
	return c.Size(v)
}

// convertToDeclared converts v to the declared type of a parameter or a result.
func (c *checker) convertToDeclared(v infer.Value, t resolvedType, what string) infer.Value {
	if v.IsString() != (t.elem == tensor.String) {
		c.Fail("%s is %v, but is given %s", what, t.elem, v.String())
	}
	if !t.matrix {
		converted := c.Convert(c.Scalar(v, fmt.Sprintf("%s, which is %v,", what, t.elem)), t.elem)
		converted.Joined = v.Joined
		return converted
	}
	have := v.Node.Type.Aligned(len(t.sizes))
	sizes := slices.Clone(t.sizes)
	for axis := range sizes {
		if t.open[axis] {
			sizes[axis] = have[axis]
		}
	}
	want := graph.Shaped(t.elem, sizes...)
	m := infer.Messagef("%s is %s, but is given %s", what, infer.Shape(want), v)
	if !v.Matrix && c.b.Product(sizes...) != graph.One {
		c.Fail("%s", m.String())
	}
	if v.IsString() {
		v = c.Encode(v)
	}
	return c.convertCells(c.ConformShape(v, sizes, m), t)
}

// convertCells converts a value that has the shape of a declared matrix.
func (c *checker) convertCells(v infer.Value, t resolvedType) infer.Value {
	if v.Matrix = true; t.elem == tensor.Int {
		v = c.IntMatrix(v)
	} else {
		v = c.Convert(v, t.elem)
	}
	v.TwoAxes = t.twoAxes
	return v
}
