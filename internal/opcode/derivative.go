package opcode

// Derivative is the backward pass of an opcode whose definition has a loop, which grad cannot go through.
// Its parameters are the opcode's operands, its results, and the gradients by the first few of those. It gives the
// gradients by the first few operands.
type Derivative struct {
	Opcode
	Results int // how many take a gradient
}

var derivatives = map[string]*Derivative{
	"LSTM": {Results: 2, Opcode: Opcode{Name: "LSTM_BACKWARD", parsed: new(parsed), code: `
		X, W, b, out0, c0, sequences, out, c, cacheOut, cacheC, cacheIfog, dout, dc =>
		LSTM_BACKWARD(X, W, b, out0, c0, sequences, dout, dc, cacheOut, cacheC, cacheIfog)`}},
}

// Derivative returns the opcode's own backward pass, or nil if it has none.
func (o *Opcode) Derivative() *Derivative { return derivatives[o.Name] }
