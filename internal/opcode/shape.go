package opcode

var indexing = []Opcode{
	native("RIGHT_INDEX", "rightIndex", "[]", "X, rl, ru, cl, cu => Region(X, rl, ru, cl, cu)",
		"X[rl:ru, cl:cu]: a range of rows and columns, counted from 1."),
	native("LEFT_INDEX", "leftIndex", "[]=", "X, Y, rl, ru, cl, cu => Patch(X, Y, rl, ru, cl, cu)",
		"X after X[rl:ru, cl:cu] = Y. A scalar fills the range."),
	alias("MAPLEFTINDEX", "mapLeftIndex", "LEFT_INDEX"),
}

// triangle keeps the cells for which a test holds, or ones in their place.
func triangle(test string) string {
	return "target, diag=FALSE, values=FALSE => ifelse(" + test + ", ifelse(values, target, 1), 0)"
}

var reorganising = []Opcode{
	native("TRANSPOSE", "r'", "t", "X => Transpose(X)", "Exchanges rows and columns."),
	native("RESHAPE", "rshape", "matrix", "X, rows, cols, byrow=TRUE => When(byrow, Reshape(X, rows, cols), t(Reshape(t(X), cols, rows)))",
		"Pours the cells into another shape, in row order unless byrow is FALSE."),
	native("REV", "rev", "rev", "X => Gather(X, nrow(X) + 1 - COUNT(nrow(X)))", "Turns a matrix upside down."),
	native("CBIND", "cbind", "cbind", "X, rest... => Join(X, rest)",
		"Puts matrices next to each other."),
	native("RBIND", "rbind", "rbind", "X, rest... => Stack(X, rest)",
		"Puts matrices under each other."),
	native("APPEND", "append", "append", `A, B, cbind=TRUE => When(IsString(A), A + "\n" + B, When(cbind, Join(A, B), Stack(A, B)))`,
		"Joins two matrices or two strings, or extends a list."),
	alias("MAPPEND", "mappend", "APPEND"),
	alias("RAPPEND", "rappend", "APPEND"),
	alias("GAPPEND", "gappend", "APPEND"),
	alias("GALIGNEDAPPEND", "galignedappend", "APPEND"),
	native("LOWERTRI", "lowertri", "lower.tri", triangle("ColNumbers(target) < RowNumbers(target) + diag"),
		"Masks all but the triangle below the diagonal."),
	native("UPPERTRI", "uppertri", "upper.tri", triangle("RowNumbers(target) < ColNumbers(target) + diag"),
		"Masks all but the triangle above the diagonal."),
}

var generators = []Opcode{
	native("SEQUENCE", "seq", "seq", "from, to, incr=1 => Sequence(from, to, incr)",
		"A column of evenly spaced numbers, which is empty if incr leads away from the end."),
	native("STRINGINIT", "sinit", "matrix", "text, rows, cols => Parse(text, rows, cols)", "A matrix from the numbers in a constant string, in row order."),
}
