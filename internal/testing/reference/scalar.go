package reference

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// scalarOps holds the conversions, the sizes, and the built-ins that act on the outside.
var scalarOps = []builtin{
	conversion("f32", tensor.Float32),
	conversion("f64 CAST_AS_DOUBLE as.double", tensor.Float64),
	conversion("CAST_AS_INT as.integer", tensor.Int),
	conversion("CAST_AS_BOOLEAN as.logical as.boolean", tensor.Bool),
	{"CAST_AS_SCALAR as.scalar", "X", func(c *call) value { return scalar(c.number("X")) }},
	{"CAST_AS_MATRIX CASTDTM as.matrix", "X", func(c *call) value {
		x := c.arg("X")
		return shaped(x.cells, x.sizes())
	}},
	{"SPOOF ASSIGNVAR CPVAR MVVAR PARTITION PREFETCH BROADCAST TRIGREMOTE LOCAL local RBLK DEFAULTCPOPCODE ASYNCCPOPCODE", "X", func(c *call) value {
		c.elem = c.raw("X").elem
		return c.raw("X")
	}},
	measure("NROW nrow", func(x value) int { return x.rows }),
	measure("NCOL ncol", func(x value) int { return x.cols }),
	measure("LENGTH length", func(x value) int { return len(x.cells) }),
	{"READ read", "path key format", read},
	{"PRINT PRINTF print", "...", func(*call) value { return value{} }},
	{"STOP stop", "message", func(c *call) value {
		panic(c.pos.Errorf(status.RuntimeError, "%s", c.formatScalar(c.raw("message"))))
	}},
	{"ASSERT assert", "test", func(c *call) value {
		if !c.flag("test", false) {
			panic(c.pos.Errorf(status.RuntimeError, "the assertion failed"))
		}
		return value{}
	}},
}

func conversion(names string, elem tensor.Type) builtin {
	return builtin{names, "X", func(c *call) value {
		x := c.arg("X").converted(elem)
		c.elem = elem
		return x
	}}
}

func measure(names string, f func(value) int) builtin {
	return builtin{names, "X", func(c *call) value {
		c.elem = tensor.Int
		return integer(f(c.raw("X")))
	}}
}

func read(c *call) value {
	c.require(c.plan.read != nil, "the plan may read no file")
	v, err := c.plan.read(c.raw("path").text, c.bound["key"].text)
	c.require(err == nil, "%w", err)
	if c.elem = tensor.Float64; v.Elem == tensor.Float32 {
		c.elem = tensor.Float32
	}
	return v.internal(c.pos)
}

// formatScalar returns a scalar as text, with floats in Java's style.
func (c *call) formatScalar(x value) string {
	if x.elem == tensor.String {
		return x.text
	}
	v, bits := only(x, c.pos).v, 64
	if x.elem == tensor.Float32 {
		bits = 32
	}
	withPoint := func(digits string) string {
		if strings.Contains(digits, ".") {
			return digits
		}
		return digits + ".0"
	}
	switch size := math.Abs(v); {
	case x.elem == tensor.Bool:
		return strings.ToUpper(fmt.Sprint(v != 0))
	case x.elem == tensor.Int:
		return fmt.Sprint(int64(v))
	case !finite(v):
		return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(v))
	case size == 0 || 1e-3 <= size && size < 1e7:
		return withPoint(strconv.FormatFloat(v, 'f', -1, bits))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, bits), "e")
	power, _ := strconv.Atoi(exponent)
	return fmt.Sprintf("%sE%d", withPoint(digits), power)
}
