package operator

// These work with the optional inputs of layers, which are the zero array if they were left out.

// linear returns x times the weights, plus a bias that may be absent.
func linear(x, weights, bias array) array { return plus(x.MatMul(weights), bias) }

// plus adds an operand that may be absent, and broadcasts to x.
func plus(x, y array) array {
	if !y.Exists() {
		return x
	}
	return x.Add(y.FitTo(x.Shape()))
}

// ifExists applies a function to an array that may be absent.
func ifExists(x array, f func(array) array) array {
	if !x.Exists() {
		return x
	}
	return f(x)
}

// shaped returns an optional input, which has a name for the message, under the shape that it must have.
func (c *Call) shaped(i int, name string, sizes ...any) array {
	return ifExists(c.in(i), func(x array) array { return x.Conform(name, sizes...) })
}
