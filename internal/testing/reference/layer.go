package reference

import "slices"

var layerOps = []builtin{
	{"BATCH_NORM2D batch_norm2d", "X gamma beta emaMean emaVar mode eps mu", batchNorm},
	{"BATCH_NORM2D_BACKWARD batch_norm2d_backward", "X dout gamma eps mean invStd", batchNormBackward},
	{"LSTM lstm", "X W b out0 c0 return_sequences", lstm},
	{"LSTM_BACKWARD lstm_backward", "X W b out0 c0 given_sequences dout dc cacheOut cacheC cacheIfog", lstmBackward},
}

func batchNorm(c *call) value {
	x, channels := c.arg("X"), c.arg("gamma").rows
	emaMean, emaVar := c.shaped("emaMean", channels, 1), c.shaped("emaVar", channels, 1)
	mean, variance := emaMean, emaVar
	if c.option("mode", "train", "test") == "train" {
		mean = c.eachChannel(arithmetic.mean, x, channels)
		variance = c.eachChannel(arithmetic.mean, c.perChannel(c.sub, x, mean).each(c.square), channels)
		mu := c.number("mu")
		blend := func(old, batch cell) cell { return c.add(c.mul(mu, old), c.mul(c.sub(exact(1), mu), batch)) }
		emaMean, emaVar = c.zip(blend, emaMean, mean), c.zip(blend, emaVar, variance)
	}
	invStd := variance.each(func(v cell) cell { return c.div(exact(1), c.sqrt(c.add(v, c.number("eps")))) })
	// The two scales may be folded into one, which can overflow or underflow where the result does not.
	inTurn := c.perChannel(c.mul, c.standardise(x, mean, invStd), c.arg("gamma"))
	folded := c.standardise(x, mean, c.zip(c.mul, c.arg("gamma"), invStd))
	y := c.perChannel(c.add, c.zip(eitherOf, inTurn, folded), c.shaped("beta", channels, 1))
	return c.results(y, emaMean, emaVar, mean, invStd)
}

func (c *call) standardise(x, mean, invStd value) value {
	return c.perChannel(c.mul, c.perChannel(c.sub, x, mean), invStd)
}

func batchNormBackward(c *call) value {
	x, channels := c.arg("X"), c.arg("gamma").rows
	dout, invStd := c.arg("dout"), c.shaped("invStd", channels, 1)
	c.require(slices.Equal(dout.sizes(), x.sizes()), "dout is %s, not %s", dout.shape(), x.shape())
	standard := c.standardise(x, c.shaped("mean", channels, 1), invStd)
	dBeta := c.eachChannel(arithmetic.sum, dout, channels)
	dGamma := c.eachChannel(arithmetic.sum, c.zip(c.mul, dout, standard), channels)
	n := scalar(count(len(x.cells) / channels))
	dx := c.zip(c.sub, c.perChannel(c.sub, dout, c.zip(c.div, dBeta, n)), c.perChannel(c.mul, standard, c.zip(c.div, dGamma, n)))
	return c.results(c.perChannel(c.mul, dx, c.zip(c.mul, c.arg("gamma"), invStd)), dGamma, dBeta)
}

// lstmSizes are the numbers of sequences, of steps, of inputs at a step, and of hidden units.
type lstmSizes struct{ batch, steps, inputs, hidden int }

func (c *call) lstmSizes() lstmSizes {
	x, w, hidden := c.arg("X"), c.arg("W"), c.arg("out0").cols
	inputs := w.rows - hidden
	c.require(inputs > 0 && w.cols == 4*hidden && x.cols > 0 && x.cols%inputs == 0, "W is %s, and X is %s", w.shape(), x.shape())
	return lstmSizes{x.rows, x.cols / inputs, inputs, hidden}
}

// part returns the k-th run of columns of the given width.
func (x value) part(k, width int) value { return x.block(0, k*width, x.rows, width) }

func (x value) flattened() value { return value{rows: 1, cols: len(x.cells), cells: x.cells} }

func lstm(c *call) value {
	s := c.lstmSizes()
	h, state := c.shaped("out0", s.batch, s.hidden), c.shaped("c0", s.batch, s.hidden)
	var hs, states, gates []value
	for t := range s.steps {
		z := c.zip(c.add, c.matmul(c.beside(c.arg("X").part(t, s.inputs), h), c.arg("W")), c.arg("b"))
		i, f, o := z.part(0, s.hidden).each(c.sigmoid), z.part(1, s.hidden).each(c.sigmoid), z.part(2, s.hidden).each(c.sigmoid)
		g := z.part(3, s.hidden).each(c.tanh)
		state = c.zip(c.add, c.zip(c.mul, f, state), c.zip(c.mul, i, g))
		h = c.zip(c.mul, o, state.each(c.tanh))
		hs, states, gates = append(hs, h), append(states, state), append(gates, c.beside(i, f, o, g))
	}
	if c.flag("return_sequences", false) {
		h = c.beside(hs...)
	}
	cache := func(steps []value) value { return c.stack(mapped(steps, value.flattened)...) }
	return c.results(h, state, cache(hs), cache(states), cache(gates))
}

func lstmBackward(c *call) value {
	s, w := c.lstmSizes(), c.arg("W")
	cached := func(param string, t, width int) value {
		return value{rows: s.batch, cols: width, cells: c.shaped(param, s.steps, s.batch*width).row(t)}
	}
	sigmoidSlope := func(y value) value { return y.each(func(y cell) cell { return c.mul(y, c.sub(exact(1), y)) }) }
	tanhSlope := func(y value) value { return y.each(func(y cell) cell { return c.sub(exact(1), c.square(y)) }) }

	sequences := c.flag("given_sequences", false)
	dh, dState := zeros(s.batch, s.hidden), c.shaped("dc", s.batch, s.hidden)
	if !sequences {
		dh = c.shaped("dout", s.batch, s.hidden)
	}
	dxs, dw, db := make([]value, s.steps), zeros(w.rows, w.cols), zeros(1, w.cols)
	for t := range slices.Backward(dxs) {
		if sequences {
			dh = c.zip(c.add, dh, c.shaped("dout", s.batch, s.steps*s.hidden).part(t, s.hidden))
		}
		lastH, lastState := c.arg("out0"), c.arg("c0")
		if t > 0 {
			lastH, lastState = cached("cacheOut", t-1, s.hidden), cached("cacheC", t-1, s.hidden)
		}
		gates, squashed := cached("cacheIfog", t, 4*s.hidden), cached("cacheC", t, s.hidden).each(c.tanh)
		i, f, o, g := gates.part(0, s.hidden), gates.part(1, s.hidden), gates.part(2, s.hidden), gates.part(3, s.hidden)
		dState = c.zip(c.add, dState, c.zip(c.mul, dh, o, tanhSlope(squashed)))
		dz := c.beside(c.zip(c.mul, dState, g, sigmoidSlope(i)), c.zip(c.mul, dState, lastState, sigmoidSlope(f)),
			c.zip(c.mul, dh, squashed, sigmoidSlope(o)), c.zip(c.mul, dState, i, tanhSlope(g)))
		dw = c.zip(c.add, dw, c.matmul(c.beside(c.arg("X").part(t, s.inputs), lastH).transposed(), dz))
		db = c.zip(c.add, db, c.eachColumn(arithmetic.sum, dz))
		dInput := c.matmul(dz, w.transposed())
		dxs[t], dh, dState = dInput.part(0, s.inputs), dInput.block(0, s.inputs, s.batch, s.hidden), c.zip(c.mul, dState, f)
	}
	return c.results(c.beside(dxs...), dw, db, dh, dState)
}
