package opcode

var indexing = []Opcode{
	native("RIGHT_INDEX", "rightIndex", "[]", "X, rl, ru, cl, cu => Slice(X, rl, ru, cl, cu)",
		"X[rl:ru, cl:cu]: a range of rows and columns, counted from 1."),
	native("LEFT_INDEX", "leftIndex", "[]=", "X, Y, rl, ru, cl, cu => UpdateSlice(X, Y, rl, ru, cl, cu)",
		"X after X[rl:ru, cl:cu] = Y. A scalar fills the range."),
	alias("MAPLEFTINDEX", "mapLeftIndex", "LEFT_INDEX"),
}

// triangle keeps the cells for which a test holds, or ones in their place.
func triangle(test string) string {
	return "target, diag=FALSE, values=FALSE => ifelse(" + test + ", ifelse(values, target, 1), 0)"
}

var reorganising = []Opcode{
	native("TRANSPOSE", "r'", "t", "X => Transpose(X)", "Exchanges rows and columns."),
	native("RESHAPE", "rshape", "matrix", "X, rows, cols, byrow=TRUE => When(byrow, Reshape(X, rows, cols), t(Reshape(t(Unbatched(X)), cols, rows)))",
		"Pours the cells into another shape, in row order unless byrow is FALSE."),
	native("REV", "rev", "rev", "X => Gather(X, nrow(X) + 1 - COUNT(nrow(X)))", "Turns a matrix upside down."),
	native("CBIND", "cbind", "cbind", "X, rest... => ConcatCols(X, rest)",
		"Puts matrices next to each other."),
	native("RBIND", "rbind", "rbind", "X, rest... => ConcatRows(X, rest)",
		"Puts matrices under each other."),
	native("APPEND", "append", "append", `A, B, cbind=TRUE => Check(cbind | !IsString(A), 'cbind does not apply to strings');
		When(IsString(A), A + "\n" + B, When(cbind, ConcatCols(A, B), ConcatRows(A, B)))`,
		"Joins two matrices or two strings, or extends a list."),
	alias("MAPPEND", "mappend", "APPEND"),
	alias("RAPPEND", "rappend", "APPEND"),
	alias("GAPPEND", "gappend", "APPEND"),
	alias("GALIGNEDAPPEND", "galignedappend", "APPEND"),
	native("LOWERTRI", "lowertri", "lower.tri", triangle("ColNumbers(target) < RowNumbers(target) + (diag != 0)"),
		"Masks all but the triangle below the diagonal."),
	native("UPPERTRI", "uppertri", "upper.tri", triangle("RowNumbers(target) < ColNumbers(target) + (diag != 0)"),
		"Masks all but the triangle above the diagonal."),

	library("ROLL", "roll", "roll", "X, shift => Routine(ROLL(X, shift), Like(AsMatrix(X)))", "Shifts the rows down, wrapping round."),
	library("DIAG", "rdiag", "diag", `X => n = nrow(X);
		When(Surely(ncol(X) == 1), Routine(DIAG(X), Result(X, n, n)), Routine(DIAG(Shaped(X, n, n)), Result(X, n, 1)))`,
		"Makes a diagonal matrix from a column, or takes the diagonal of a square matrix."),
	library("SORT", "rsort", "order", `target, by=1, decreasing=FALSE, index.return=FALSE =>
		Routine(SORT(target, by, decreasing, index.return), Result(When(index.return, 0, target), nrow(target), When(index.return, 1, ncol(target))))`,
		"Orders the rows by key columns, keeping ties in place, or gives where they come from. NaN counts as greatest."),
	library("RMEMPTY", "rmempty", "removeEmpty", `target, margin='rows', select='', empty.return=TRUE =>
		Routine(RMEMPTY(target, margin, select, empty.return),
			Result(target, When(Surely(margin == 'cols'), nrow(target), -1), When(Surely(margin == 'rows'), ncol(target), -1)))`,
		"Drops the rows or columns that hold only zeros, or that a vector does not select. If none is left, empty.return gives one of zeros."),
	library("REXPAND", "rexpand", "", `target, max, dir='cols', cast=TRUE, ignore=FALSE => n = length(target);
		Routine(REXPAND(target, max, dir, cast, ignore), Result(target, Variant(dir, cols=n, rows=max), Variant(dir, cols=max, rows=n)))`,
		"Turns a column of labels into indicator vectors."),
}
