package reference

var productOps = []builtin{
	stacked(builtin{"MMULT MAPMM CPMM RMM PMAPMM", "A B", func(c *call) value { return c.matmul(c.arg("A"), c.arg("B")) }}),
	{"ZIPMM", "A B", func(c *call) value { return c.matmul(c.arg("A").transposed(), c.arg("B")) }},
	stacked(builtin{"TSMM TSMM2", "X type", func(c *call) value {
		x := c.arg("X")
		if c.option("type", "LEFT", "RIGHT") == "LEFT" {
			x = x.transposed()
		}
		return c.matmul(x, x.transposed())
	}}),
	{"MMCHAIN MAPMMCHAIN", "X v w type", func(c *call) value {
		x := c.arg("X")
		inner := c.matmul(x, c.arg("v"))
		switch variant := c.option("type", "XtXv", "XtwXv", "XtXvy"); {
		case variant == "XtwXv" || c.has("w") && !c.has("type"):
			inner = c.zip(c.mul, c.arg("w"), inner)
		case variant == "XtXvy":
			inner = c.zip(c.sub, inner, c.arg("w"))
		}
		return c.matmul(x.transposed(), inner)
	}},
	{"PMM", "p X rows", func(c *call) value {
		x, targets := c.arg("X"), c.integers("p")
		c.require(len(targets) == x.rows, "p has %d cells for %d rows", len(targets), x.rows)
		out := zeros(c.size("rows"), x.cols)
		for i, target := range targets {
			if c.require(0 <= target && target <= out.rows, "row %d is out of range", target); target > 0 {
				copy(out.row(target-1), x.row(i))
			}
		}
		return out
	}},
	dense(builtin{"conv1d", "x h", func(c *call) value {
		x, h := c.arg("x"), c.arg("h").cells
		out := build(max(0, len(x.cells)-len(h)+1), 1, func(i, _ int) cell { return c.dot(x.cells[i:i+len(h)], h) })
		if x.cols != 1 {
			return out.transposed()
		}
		return out
	}}),
}

func zeros(rows, cols int) value { return build(rows, cols, func(int, int) cell { return cell{} }) }

func (a arithmetic) dot(x, y []cell) cell {
	var t accumulator
	for k := range x {
		t.add(a.mul(x[k], y[k]))
	}
	return t.running(a)
}

func (c *call) matmul(x, y value) value {
	c.require(x.cols == y.rows, "cannot multiply %s by %s", x.shape(), y.shape())
	columns := y.transposed()
	// A chain of products may be done in any order, which decides the sign of a zero.
	return build(x.rows, y.cols, func(i, j int) cell { return anySign(c.dot(x.row(i), columns.row(j))) })
}
