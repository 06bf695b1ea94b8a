package reference

import "strings"

// quaternaryOps work on P = U %*% t(V), mostly where a weight is not zero.
var quaternaryOps = []builtin{
	{"WSLOSS WEIGHTEDSQUAREDLOSS WEIGHTEDSQUAREDLOSSR", "X U V W type", squaredLoss},
	{"WSIGMOID WEIGHTEDSIGMOID WEIGHTEDSIGMOIDR", "W U V type", func(c *call) value {
		variant := c.option("type", "BASIC", "MINUS", "LOG", "LOG_MINUS")
		p := c.outerProduct("W")
		if strings.HasSuffix(variant, "MINUS") {
			p = p.each(negate)
		}
		if p = p.each(c.sigmoid); strings.HasPrefix(variant, "LOG") {
			p = p.each(c.log)
		}
		return c.sampled(c.mul, c.arg("W"), p)
	}},
	{"WDIVMM WEIGHTEDDIVMM WEIGHTEDDIVMMR", "W U V X type", weightedProduct},
	{"WCEMM WEIGHTEDCROSSENTROPY WEIGHTEDCROSSENTROPYR", "X U V eps type", func(c *call) value {
		p := c.outerProduct("X")
		if c.has("eps") {
			p = c.zip(c.add, p, c.arg("eps"))
		}
		return scalar(c.sum(c.sampled(c.mul, c.arg("X"), p.each(c.log)).cells))
	}},
	{"WUMM WEIGHTEDUNARYMM WEIGHTEDUNARYMMR", "W U V f type", func(c *call) value {
		p := c.delegate(c.raw("f").text, c.outerProduct("W").as(c.elem))
		if c.option("type", "MULT", "DIV") == "DIV" {
			return c.sampled(c.div, c.arg("W"), p)
		}
		return c.sampled(c.mul, c.arg("W"), p)
	}},
}

// outerProduct returns U %*% t(V), which must have the shape of the named argument.
func (c *call) outerProduct(like string) value {
	p := c.matmul(c.arg("U"), c.arg("V").transposed())
	c.shaped(like, p.rows, p.cols)
	return p
}

// sampled returns f(w, x) where w is not zero, and 0 elsewhere.
func (c *call) sampled(f func(w, x cell) cell, w, x value) value {
	return c.zip(func(w, x cell) cell { return choose(w, f(w, x), cell{zero: unsigned}) }, w, x)
}

func squaredLoss(c *call) value {
	x, p, variant := c.arg("X"), c.outerProduct("X"), c.option("type", "NONE", "POST", "POST_NZ", "PRE")
	if c.has("W") && !c.has("type") { // weights are given to be used
		variant = "POST"
	}
	if variant == "PRE" {
		p = c.sampled(c.mul, c.arg("W"), p)
	}
	loss := c.zip(c.sub, x, p).each(c.square)
	switch variant {
	case "POST":
		loss = c.sampled(c.mul, c.arg("W"), loss)
	case "POST_NZ":
		loss = c.sampled(c.mul, x.each(truth), loss)
	}
	return scalar(c.sum(loss.cells))
}

// weightedProduct takes eps, or the matrix X, as its fourth operand.
func weightedProduct(c *call) value {
	variant := c.option("type", "MULT_BASIC", "DIV_LEFT", "DIV_RIGHT", "DIV_LEFT_EPS", "DIV_RIGHT_EPS", "MULT_LEFT", "MULT_RIGHT",
		"MULT_MINUS_LEFT", "MULT_MINUS_RIGHT", "MULT_MINUS_4_LEFT", "MULT_MINUS_4_RIGHT")
	w, p, weigh := c.arg("W"), c.outerProduct("W"), c.mul
	switch {
	case strings.HasSuffix(variant, "EPS"):
		p = c.zip(c.add, p, c.arg("X"))
	case strings.HasPrefix(variant, "MULT_MINUS_4"):
		p = c.zip(c.sub, p, c.arg("X"))
	case strings.HasPrefix(variant, "MULT_MINUS"):
		w, p = w.each(truth), c.zip(c.sub, p, w)
	}
	if strings.HasPrefix(variant, "DIV") {
		weigh = c.div
	}
	q := c.sampled(weigh, w, p)
	switch {
	case strings.Contains(variant, "LEFT"):
		return c.matmul(q.transposed(), c.arg("U"))
	case strings.Contains(variant, "RIGHT"):
		return c.matmul(q, c.arg("V"))
	}
	return q
}
