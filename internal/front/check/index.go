package check

import (
	"slices"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
)

// index evaluates X[rows, cols], or the same with more axes.
func (c *checker) index(x *syntax.Index) infer.Value {
	indexed, ranges := c.subscripts(x, "RIGHT_INDEX")
	first := indexed.Rank() - len(ranges)
	var axes []int
	var lists []infer.Value
	for i, s := range x.Subscripts() {
		mayGather := i == 0 || indexed.Rank() > 2
		if mayGather && s.From != nil && s.To == nil && !ranges[i].From.Node.Type.IsScalar() {
			axes, lists, ranges[i] = append(axes, first+i), append(lists, ranges[i].From), infer.Range{}
		}
	}
	if axes != nil {
		indexed = c.Gather(indexed, axes, lists)
	}
	return c.Slice(indexed, ranges...)
}

// assignIndex evaluates X[rows, cols] = v, and returns the new X.
func (c *checker) assignIndex(x *syntax.Index, v infer.Value) infer.Value {
	indexed, ranges := c.subscripts(x, "LEFT_INDEX")
	return c.UpdateSlice(indexed, v, ranges...)
}

// subscripts evaluates the operands of x. A definition gives the last two axes of any tensor, and a plan gives all.
func (c *checker) subscripts(x *syntax.Index, opcodeName string) (indexed infer.Value, ranges []infer.Range) {
	indexed = c.operand(x.X)
	for _, s := range append(slices.Clone(x.Leading), x.Rows, x.Cols) {
		ranges = append(ranges, c.subscript(s))
	}
	if c.at(x); !c.scope.definition {
		if c.b.Opcode, c.Spelling = opcodeName, "indexing"; len(ranges) != indexed.Rank() {
			c.Fail("%s takes %d subscripts, one for each axis, not %d", c.Tensor(indexed).String(), indexed.Rank(), len(x.Subscripts()))
		}
	}
	return indexed, ranges
}

func (c *checker) subscript(r syntax.Range) (s infer.Range) {
	if r.From != nil {
		s.From = c.operand(r.From)
		s.To = s.From
	}
	if r.To != nil {
		s.To = c.operand(r.To)
	}
	return s
}
