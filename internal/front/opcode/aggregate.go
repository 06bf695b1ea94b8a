package opcode

import "fmt"

// variance is the corrected two-pass formula, whose second sum takes out the rounding error of the mean.
// The sum is a format for its operand.
func variance(sum, count string) string {
	of := func(operand string) string { return fmt.Sprintf(sum, operand) }
	return "n = " + count + "; C = X - " + of("X") + " / n; drift = " + of("C") + ";" +
		"max(" + of("C * C") + " - drift * (drift / n), 0) / max(n - 1, 1)"
}

// extremeIndex finds the last column that holds a row's extreme, treating each NaN as the worst value.
func extremeIndex(extreme, worst string) string {
	return "X => Check(ncol(X) > 0, 'a row without cells has no extreme'); best = " + extreme + "(When(IsSized(X), X, ifelse(X == X, X, " + worst + ")));" +
		"Positions(rowMaxs(ifelse(X == best, ColNumbers(X), 1)))"
}

var aggregates = []Opcode{
	native("UAKP", "uak+", "sum", "X => ReduceSum(X, 'all')", "Adds up all cells. An empty matrix gives 0."),
	native("UARKP", "uark+", "rowSums", "X => ReduceSum(X, 'rows')", "Adds up each row, giving a column."),
	native("UACKP", "uack+", "colSums", "X => ReduceSum(X, 'cols')", "Adds up each column, giving a row."),
	alias("UAP", "ua+", "UAKP"),
	alias("UARP", "uar+", "UARKP"),
	alias("UACP", "uac+", "UACKP"),
	native("UASQKP", "uasqk+", "", "X => sum(X * X)", "Adds up the squares of all cells."),
	native("UARSQKP", "uarsqk+", "", "X => rowSums(X * X)", "Adds up the squares in each row."),
	native("UACSQKP", "uacsqk+", "", "X => colSums(X * X)", "Adds up the squares in each column."),
	native("TAKPM", "tak+*", "", "A, B, C=1 => sum(A * B * C)", "Multiplies cell by cell, then adds up everything."),
	native("TACKPM", "tack+*", "", "A, B, C=1 => colSums(A * B * C)", "Multiplies cell by cell, then adds up each column."),
	native("UAMEAN", "uamean", "mean avg", "X => sum(X) / length(X)", "The average of all cells. An empty matrix gives NaN."),
	native("UARMEAN", "uarmean", "rowMeans", "X => rowSums(X) / ncol(X)", "The average of each row."),
	native("UACMEAN", "uacmean", "colMeans", "X => colSums(X) / nrow(X)", "The average of each column."),
	native("UAVAR", "uavar", "var", "X => "+variance("sum(%s)", "length(X)"), "The variance of all cells, over n - 1. One cell gives 0."),
	native("UARVAR", "uarvar", "rowVars", "X => "+variance("rowSums(%s)", "ncol(X)"), "The variance of each row, over n - 1."),
	native("UACVAR", "uacvar", "colVars", "X => "+variance("colSums(%s)", "nrow(X)"), "The variance of each column, over n - 1."),
	native("UAMAX", "uamax", "max", "X => ReduceMax(X, 'all')", "The greatest cell: NaN if any cell is, and -Inf if there are none."),
	native("UARMAX", "uarmax", "rowMaxs", "X => ReduceMax(X, 'rows')", "The greatest cell of each row."),
	native("UACMAX", "uacmax", "colMaxs", "X => ReduceMax(X, 'cols')", "The greatest cell of each column."),
	native("UAMIN", "uamin", "min", "X => ReduceMin(X, 'all')", "The least cell: NaN if any cell is, and Inf if there are none."),
	native("UARMIN", "uarmin", "rowMins", "X => ReduceMin(X, 'rows')", "The least cell of each row."),
	native("UACMIN", "uacmin", "colMins", "X => ReduceMin(X, 'cols')", "The least cell of each column."),
	native("UAM", "ua*", "prod", "X => ReduceProd(X, 'all')", "Multiplies all cells together. An empty matrix gives 1."),
	native("UARM", "uar*", "rowProds", "X => ReduceProd(X, 'rows')", "Multiplies the cells of each row together."),
	native("UACM", "uac*", "colProds", "X => ReduceProd(X, 'cols')", "Multiplies the cells of each column together."),
	native("UARIMAX", "uarimax", "rowIndexMax", extremeIndex("rowMaxs", "-Inf"),
		"Where each row has its greatest cell. The last of a tie counts, and NaN is skipped."),
	native("UARIMIN", "uarimin", "rowIndexMin", extremeIndex("rowMins", "Inf"),
		"Where each row has its least cell. The last of a tie counts, and NaN is skipped."),
	native("NROW", "nrow", "nrow", "X => Rows(X)", "The number of rows, as an int."),
	native("NCOL", "ncol", "ncol", "X => Cols(X)", "The number of columns, as an int."),
	native("LENGTH", "length", "length", "X => Cells(X)", "The number of cells, as an int."),
	native("CONTAINS", "contains", "contains", `target, pattern =>
		same = target == pattern | isNaN(target) & isNaN(pattern);
		max(When(IsCell(pattern), same, rowMins(same))) > 0`,
		"Whether a value occurs as a cell, or a row vector as a row. NaN matches NaN."),
	native("UAGGOUTERCHAIN", "uaggouterchain", "", "u, v, op, agg='sum' => Apply(agg, outer(u, v, op))",
		"Applies the aggregate named agg to outer(u, v, op)."),
	native("BINUAGGCHAIN", "binuaggchain", "", "X, op='/', agg='rowSums' => Apply(op, X, Apply(agg, X))",
		"Combines X, by the operator named op, with its own aggregate named agg."),

	library("UAKTRACE", "uaktrace", "trace", "X => sum(DIAG(Shaped(X, nrow(X), nrow(X))))", "Adds up the diagonal of a square matrix."),
	alias("UATRACE", "uatrace", "UAKTRACE"),
	library("UACD", "uacd", "countDistinct", `X, dir='rc' => Variant(dir, rc=Routine(UACD(X, dir), Result('int')),
		r=Routine(UACD(X, dir), Result(X, nrow(X), 1)), c=Routine(UACD(X, dir), Result(X, 1, ncol(X))))`,
		`How many values occur in the matrix, or in each row ("r") or column ("c").`),
	library("UACDR", "uacdr", "rowCountDistinct", "X => UACD(X, 'r')", "How many values occur in each row."),
	library("UACDC", "uacdc", "colCountDistinct", "X => UACD(X, 'c')", "How many values occur in each column."),
	library("UACDAP", "uacdap", "countDistinctApprox", "X, dir='rc', type='KMV' => N = UACD(X, dir); Variant(type, KMV=N, HLL=N)", "UACD, which may be estimated but is exact."),
	library("UACDAPR", "uacdapr", "rowCountDistinctApprox", "X, type='KMV' => N = UACD(X, 'r'); Variant(type, KMV=N, HLL=N)", "UACDR, which may be estimated but is exact."),
	library("UACDAPC", "uacdapc", "colCountDistinctApprox", "X, type='KMV' => N = UACD(X, 'c'); Variant(type, KMV=N, HLL=N)", "UACDC, which may be estimated but is exact."),
	library("UNIQUE", "unique", "unique", `X, dir='rc' =>
		Routine(UNIQUE(X, dir), Result(X, Variant(dir, rc=-1, r=nrow(X), c=-1), Variant(dir, rc=1, r=-1, c=ncol(X))))`,
		`A column of the values as they first appear, or those of each row ("r") or column ("c").`),
	library("UNIQUER", "uniquer", "", "X => UNIQUE(X, 'r')", "Drops repeated values from each row, and pads with zeros."),
	library("UNIQUEC", "uniquec", "", "X => UNIQUE(X, 'c')", "Drops repeated values from each column, and pads with zeros."),
}

var cumulatives = []Opcode{
	native("UCUMKP", "ucumk+", "cumsum", "X => Scan('ReduceSum', X)", "Running totals from the top of each column."),
	native("UCUMM", "ucum*", "cumprod", "X => Scan('ReduceProd', X)", "Running products from the top of each column."),
	native("UCUMKPM", "ucumk+*", "cumsumprod", "X => Y = Shaped(X, nrow(X), 2); RECURRENCE(Y[, 1], Y[, 2])",
		"A linear recurrence: each row adds its first cell to its second times the result above."),
	native("UCUMMIN", "ucummin", "cummin", "X => Scan('ReduceMin', X)", "The least cell so far, from the top of each column."),
	native("UCUMMAX", "ucummax", "cummax", "X => Scan('ReduceMax', X)", "The greatest cell so far, from the top of each column."),
	alias("UCUMACKP", "ucumack+", "UACKP"),
	alias("UCUMACM", "ucumac*", "UACM"),
	native("UCUMACPM", "ucumac+*", "", "X => Y = UCUMKPM(X); cbind(Y[nrow(X), ], colProds(X[, 2]))",
		"The last value of UCUMKPM, beside the product of the second column."),
	alias("UCUMACMIN", "ucumacmin", "UACMIN"),
	alias("UCUMACMAX", "ucumacmax", "UACMAX"),
	alias("BCUMOFFKP", "bcumoffk+", "UCUMKP"),
	alias("BCUMOFFM", "bcumoff*", "UCUMM"),
	alias("BCUMOFFPM", "bcumoff+*", "UCUMKPM"),
	alias("BCUMOFFMIN", "bcumoffmin", "UCUMMIN"),
	alias("BCUMOFFMAX", "bcumoffmax", "UCUMMAX"),
}
