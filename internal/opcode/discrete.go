package opcode

// distinctValues continues the family of aggregates.
var distinctValues = []Opcode{
	library("UAKTRACE", "uaktrace", "trace", "X => sum(DIAG(Shaped(X, nrow(X), nrow(X))))", "Adds up the diagonal of a square matrix."),
	alias("UATRACE", "uatrace", "UAKTRACE"),
	library("UACD", "uacd", "countDistinct", `X, dir='rc' => Variant(dir, rc=Routine(UACD(X, dir), Result('int')),
		r=Routine(UACD(X, dir), Result(X, nrow(X), 1)), c=Routine(UACD(X, dir), Result(X, 1, ncol(X))))`,
		`How many values occur in the matrix, or in each row ("r") or column ("c").`),
	library("UACDR", "uacdr", "rowCountDistinct", "X => UACD(X, 'r')", "How many values occur in each row."),
	library("UACDC", "uacdc", "colCountDistinct", "X => UACD(X, 'c')", "How many values occur in each column."),
	library("UACDAP", "uacdap", "countDistinctApprox", "X, dir='rc', type='KMV' => UACD(X, dir)", "UACD, which may be estimated but is exact."),
	library("UACDAPR", "uacdapr", "rowCountDistinctApprox", "X, type='KMV' => UACD(X, 'r')", "UACDR, which may be estimated but is exact."),
	library("UACDAPC", "uacdapc", "colCountDistinctApprox", "X, type='KMV' => UACD(X, 'c')", "UACDC, which may be estimated but is exact."),
	library("UNIQUE", "unique", "unique", `X, dir='rc' =>
		Routine(UNIQUE(X, dir), Result(X, Variant(dir, rc=-1, r=nrow(X), c=-1), Variant(dir, rc=1, r=-1, c=ncol(X))))`,
		`A column of the values as they first appear, or those of each row ("r") or column ("c").`),
	library("UNIQUER", "uniquer", "", "X => UNIQUE(X, 'r')", "Drops repeated values from each row, and pads with zeros."),
	library("UNIQUEC", "uniquec", "", "X => UNIQUE(X, 'c')", "Drops repeated values from each column, and pads with zeros."),
}

func bitwise(name, mnemonic, doc string) Opcode {
	return library(name, mnemonic, mnemonic, "x, y => Routine("+name+"(x, y), Like(x * y))", doc)
}

// bitOperations continues the family of cell-wise work.
var bitOperations = []Opcode{
	bitwise("BITWAND", "bitwAnd", "The bits that two 32-bit integers share."),
	bitwise("BITWOR", "bitwOr", "The bits that either of two 32-bit integers has."),
	bitwise("BITWXOR", "bitwXor", "The bits in which two 32-bit integers differ."),
	bitwise("BITWSHIFTL", "bitwShiftL", "Moves the bits of a 32-bit integer up. A float result of -2^31 is NaN."),
	bitwise("BITWSHIFTR", "bitwShiftR", "Moves the bits of a 32-bit integer down, keeping its sign. Two ints keep all their bits."),
}

var selections = []Opcode{
	library("PMM", "pmm", "", "p, X, rows => Routine(PMM(p, X, rows), Result(X, rows, ncol(X)))",
		"Moves each row to the place that the column p gives, or drops it for a 0."),
}

// reorderings continues the family that reorganises a matrix.
var reorderings = []Opcode{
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
