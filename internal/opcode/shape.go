package opcode

var indexing = []Opcode{
	missing("RIGHT_INDEX", "rightIndex", "[]", "Takes a range of rows and columns."),
	missing("LEFT_INDEX", "leftIndex", "[]=", "Overwrites a range of rows and columns."),
	alias("MAPLEFTINDEX", "mapLeftIndex", "LEFT_INDEX"),
}

var reorganising = []Opcode{
	native("TRANSPOSE", "r'", "t", "X => Transpose(X)", "Exchanges rows and columns."),
	native("RESHAPE", "rshape", "matrix", "X, rows, cols, byrow=TRUE => When(byrow, Reshape(X, rows, cols), t(Reshape(t(X), cols, rows)))",
		"Pours the cells into another shape, in row order unless byrow is FALSE."),
	missing("REV", "rev", "rev", "Turns a matrix upside down."),
	missing("ROLL", "roll", "roll", "Shifts the rows down, wrapping round."),
	missing("DIAG", "rdiag", "diag", "Makes a diagonal matrix from a column, or takes the diagonal of a square matrix."),
	missing("SORT", "rsort", "order", "Orders the rows by key columns, keeping ties in place."),
	missing("CBIND", "cbind", "cbind", "Puts matrices next to each other."),
	missing("RBIND", "rbind", "rbind", "Puts matrices under each other."),
	missing("APPEND", "append", "append", "Joins two matrices or two strings, or extends a list."),
	alias("MAPPEND", "mappend", "APPEND"),
	alias("RAPPEND", "rappend", "APPEND"),
	alias("GAPPEND", "gappend", "APPEND"),
	alias("GALIGNEDAPPEND", "galignedappend", "APPEND"),
	missing("RMEMPTY", "rmempty", "removeEmpty", "Drops the rows or columns that hold only zeros, or that a vector does not select."),
	missing("LOWERTRI", "lowertri", "lower.tri", "Masks all but the triangle below the diagonal."),
	missing("UPPERTRI", "uppertri", "upper.tri", "Masks all but the triangle above the diagonal."),
	missing("REXPAND", "rexpand", "", "Turns a column of labels into indicator vectors."),
}

var generators = []Opcode{
	missing("RANDOM", "rand", "rand Rand", "A matrix of random draws."),
	missing("SEQUENCE", "seq", "seq", "A column of evenly spaced numbers."),
	native("STRINGINIT", "sinit", "matrix", "text, rows, cols => Parse(text, rows, cols)", "A matrix from the numbers in a constant string, in row order."),
	missing("SAMPLE", "sample", "sample", "Draws whole numbers from a range."),
	missing("TIME", "time", "time", "Reads a clock that counts nanoseconds."),
}
