package check

import (
	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/front/syntax"
)

// index evaluates X[rows, cols].
func (c *checker) index(x *syntax.Index) infer.Value {
	matrix, rows, cols := c.operand(x.X), c.subscript(x.Rows), c.subscript(x.Cols)
	c.atIndex(x, "RIGHT_INDEX")
	if x.Rows.From != nil && x.Rows.To == nil && !rows.From.Node.Type.IsScalar() {
		matrix, rows = c.Gather(matrix, rows.From), infer.Range{}
	}
	return c.Slice(matrix, rows, cols)
}

// assignIndex evaluates X[rows, cols] = v, and returns the new X.
func (c *checker) assignIndex(x *syntax.Index, v infer.Value) infer.Value {
	matrix, rows, cols := c.operand(x.X), c.subscript(x.Rows), c.subscript(x.Cols)
	c.atIndex(x, "LEFT_INDEX")
	return c.UpdateSlice(matrix, v, rows, cols)
}

func (c *checker) atIndex(x *syntax.Index, opcodeName string) {
	if x.Leading != nil {
		c.at(x)
		c.Fail("a matrix takes two subscripts")
	}
	if c.at(x); !c.scope.definition {
		c.b.Opcode, c.Spelling = opcodeName, "indexing"
	}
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
