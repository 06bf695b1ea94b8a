package check

import (
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

const (
	defaultMaxNodes = 100_000
	// maxCallDepth bounds calls inside calls, and constants that are defined by other constants.
	maxCallDepth = 200
	// maxDepth bounds the Go stack: it counts the expressions and statements in progress, through all calls.
	maxDepth = 2 * syntax.MaxHeight

	// stepsPerNode bounds, with MaxNodes, the work that makes no new node. A step is about one expression.
	stepsPerNode = 12
	// bytesPerStep is how much of a string one step reads.
	bytesPerStep = 64
	// stepsPerPoll is how often the checker asks whether it was stopped.
	stepsPerPoll = 1 << 12
)

// enter spends a step and counts a level of recursion, which leave ends.
func (c *checker) enter() {
	c.Spend(1)
	if c.depth++; c.depth > maxDepth {
		c.FailWith(status.OutOfMemory, "expressions nest more than %d deep once calls are inlined", maxDepth)
	}
}

func (c *checker) leave() { c.depth-- }

// Spend implements [infer.Host].
func (c *checker) Spend(steps int) {
	polls := c.steps / stepsPerPoll
	if c.steps += steps; c.nodes+c.b.Len() > c.MaxNodes || c.steps/stepsPerNode > c.MaxNodes {
		c.FailWith(status.OutOfMemory, "the plan is past the limit of %d operations once its calls are inlined", c.MaxNodes)
	}
	if c.steps/stepsPerPoll > polls && c.Stopped != nil {
		if err := c.Stopped(c.b.Pos); err != nil {
			c.failFrom(err)
		}
	}
}

// bindingSteps is the work of passing values to parameters. It is quadratic, since a named one needs a search.
func bindingSteps(params []*syntax.Param, args int) int {
	return min(scalar.MulInts(len(params), 4+args/stepsPerNode), 1<<28) // sums of it fit a 32-bit int
}

// Bytes returns the memory of a matrix, or of so many bytes of text.
func Bytes(rows, cols int, elem tensor.Type) float64 {
	cells := float64(rows) * float64(cols)
	if elem == tensor.String {
		return cells
	}
	return cells * float64(elem.Bits()) / 8
}

// Reserve implements [infer.Host].
func (c *checker) Reserve(rows, cols int, elem tensor.Type) {
	if elem == tensor.String {
		c.Spend(rows / bytesPerStep)
	}
	bytes := Bytes(rows, cols, elem)
	if bytes > float64(c.MaxConstBytes-c.constBytes) {
		c.FailWith(status.OutOfMemory, "%.0f more bytes take the constants past their limit of %d bytes", bytes, c.MaxConstBytes)
	}
	c.constBytes += int64(bytes)
}

// reserveFor accounts for a constant, once it has been converted to elem.
func (c *checker) reserveFor(t tensor.Tensor, elem tensor.Type) {
	if !t.IsSparse() {
		c.Reserve(t.Rows(), t.Cols(), elem)
		return
	}
	c.Reserve(len(t.Offsets())+len(t.Indices()), 1, tensor.Int)
	c.Reserve(len(t.Indices()), 1, elem)
}
