package library

import "github.com/opcc/opcc/internal/data/scalar"

// Codes maps a string to its code, and a matrix of numbers to the codes of their texts.
func Codes(c *Call) {
	switch x := &c.args[0]; x.elem {
	case textElem:
		result[int32](c, 0, 1, 1).cells[0] = codeOf(c, x.text)
	case boolElem:
		codesOf(c, func(cell uint8) string { return scalar.Text(cell != 0) })
	case f32Elem:
		codesOf(c, numberText[float32])
	case f64Elem:
		codesOf(c, numberText[float64])
	case u64Elem:
		codesOf(c, numberText[uint64])
	default:
		codesOf(c, numberText[int64])
	}
}

func codesOf[T number](c *Call, text func(T) string) {
	x := argument[T](c, 0)
	codes := result[int32](c, 0, x.rows, x.cols).cells
	for i, cell := range x.cells {
		c.advance(1)
		codes[i] = codeOf(c, text(cell))
	}
}

func numberText[T number](x T) string { return scalar.Text(x) }

// StringOf maps a code to its string.
func StringOf(c *Call) { c.wanted[0].text = textOf(c, onlyCell[int32](c, 0)) }
