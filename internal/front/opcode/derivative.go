package opcode

import (
	"sync"

	"github.com/opcc/opcc/internal/ir/graph"
)

// Derivative is the backward pass of an opcode whose definition has a loop or a routine, which grad cannot go through.
// Its parameters are the opcode's operands, its results, and the gradients by the first few of those. It gives a list
// of the gradients by the first few operands.
type Derivative struct {
	Opcode
	Results int // how many take a gradient
}

func derivative(results int, code string) *Derivative {
	return &Derivative{Opcode{code: code, parsed: new(parsed)}, results}
}

var derivatives = map[string]*Derivative{
	"DIAG": derivative(1, "X, Y, dY => [DIAG(dY)]"),
	"ROLL": derivative(1, "X, shift, Y, dY => [ROLL(dY, -int(AsScalar(shift)))]"),
	"LSTM": derivative(2, `X, W, b, out0, c0, sequences, out, c, cacheOut, cacheC, cacheIfog, dout, dc =>
		LSTM_BACKWARD(X, W, b, out0, c0, sequences, dout, dc, cacheOut, cacheC, cacheIfog)`),
}

// Derivative returns the opcode's own backward pass, or nil if it has none.
func (o *Opcode) Derivative() *Derivative { return derivatives[o.Name] }

var gradients = sync.OnceValue(func() map[graph.Op]*Opcode {
	rows := map[graph.Op]*Opcode{}
	for op := range graph.Ops() {
		if formula := op.Row().Gradient; formula != "" {
			rows[op] = &Opcode{Name: op.String(), code: "x, y, g => " + formula, parsed: new(parsed)}
		}
	}
	return rows
})

// Gradient returns a primitive's [graph.Primitive.Gradient] as a row with the parameters x, y and g.
func Gradient(op graph.Op) *Opcode { return gradients()[op] }
