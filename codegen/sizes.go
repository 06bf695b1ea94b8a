package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/internal/ir/host"
)

// namesIn returns the size names that a declared size depends on, by their index in Sizes.
func (p *printer) namesIn(n *graph.Node) (names []int) {
	switch {
	case n == nil:
	case n.Op == graph.Param && n.Index < len(p.Sizes):
		names = []int{n.Index}
	default:
		for _, a := range n.Args {
			names = append(names, p.namesIn(a)...)
		}
	}
	return names
}

// sizeSource is a parameter whose length gives a size name its value, and the other sizes to divide by: if possible,
// ones that cannot be 0.
type sizeSource struct {
	matrix *host.Var
	others []*host.Var
}

func (s sizeSource) isSure() bool {
	return s.matrix != nil && !slices.ContainsFunc(s.others, func(size *host.Var) bool { return !isPositive(size) })
}

// indexSizes finds how each size name gets its value. One that occurs in a parameter that is sparse or packed, or has
// names on two axes or two names on one, cannot follow from a length, and is passed.
func (p *printer) indexSizes() {
	p.passed, p.sizeSources = map[*host.Var]bool{}, map[*host.Var]sizeSource{}
	for _, size := range p.Sizes {
		p.sizeSources[size] = sizeSource{}
	}
	for _, param := range p.Params {
		for axis, size := range param.Shape() {
			if best, isName := p.sizeSources[size]; isName && !best.isSure() {
				p.sizeSources[size] = sizeSource{param.Var, slices.Delete(param.Shape(), axis, axis+1)}
			}
		}
		var names []int
		namedAxes := 0
		for _, size := range param.Type.Sizes() {
			if found := p.namesIn(size.Node); found != nil {
				names, namedAxes = append(names, found...), namedAxes+1
			}
		}
		if param.IsSparse() || elem.IsPacked(param.External) || namedAxes > 1 || slices.ContainsFunc(names, func(other int) bool { return other != names[0] }) {
			for _, index := range names {
				p.passed[p.Sizes[index]] = true
			}
		}
	}
}

// bindSizes works out the sizes that are not passed, and then the other declared sizes.
func (p *printer) bindSizes(body *jen.Group) {
	for _, s := range p.Shapes {
		p.shapes[s.Dst] = s
	}
	for _, size := range p.Sizes {
		if p.vars[size.ID].name != "" {
			continue
		}
		source := p.sizeSources[size]
		length := jen.Len(p.read(source.matrix))
		for _, other := range source.others {
			switch p.needShape(body, other); {
			case !isPositive(other):
				length = scalarName("DivInts").Call(length, p.read(other))
			case !isOne(other):
				length.Op("/").Add(p.read(other))
			}
		}
		p.define(body, size, length)
	}
	for _, s := range p.Shapes {
		p.needShape(body, s.Dst)
	}
}

func isPositive(size *host.Var) bool { return size.Const != nil && size.Const.Int() > 0 }

func isOne(size *host.Var) bool { return size.Const != nil && size.Const.Int() == 1 }

// needShape prints the computation of a declared size, unless it has been printed.
func (p *printer) needShape(body *jen.Group, v *host.Var) {
	if s := p.shapes[v]; s != nil {
		delete(p.shapes, v)
		for _, a := range s.Args {
			p.needShape(body, a)
		}
		p.assign(body, s)
	}
}

// product returns the product of some sizes, which saturates.
func (p *printer) product(sizes []*host.Var) *jen.Statement {
	product := p.read(sizes[0])
	for _, size := range sizes[1:] {
		product = scalarName("MulInts").Call(product, p.read(size))
	}
	return product
}

func (p *printer) checkLengths(body *jen.Group) {
	for _, port := range slices.Concat(p.Params, p.Results) {
		if !port.IsBuffer() {
			continue
		}
		if isOne(port.Cols) && port.Batch == nil && p.sizeSources[port.Rows].matrix == port.Var && !p.passed[port.Rows] {
			continue // the size is this very length
		}
		length, rows, cols := jen.Len(p.read(port.Var)), p.product(append(slices.Clone(port.Batch), port.Rows)), p.read(port.Cols)
		wrong := jen.Op("!").Add(rtName("Fits")).Call(length, rows, cols)
		switch {
		case elem.IsPacked(port.External):
			wrong = jen.Op("!").Add(rtName("FitsPacked")).Call(length, rows, cols)
		case isOne(port.Cols):
			wrong = jen.Add(length).Op("!=").Add(rows)
		}
		name := jen.Lit(p.vars[port.Var.ID].name)
		p.failIf(body, wrong, rtName("LengthError").Call(jen.Lit(p.name), name, length, jen.Lit(port.Text), rows, cols))
	}
}
