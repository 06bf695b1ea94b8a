package opcode

import "slices"

// builtins are the rows that SystemDS has no opcode for.
var builtins = slices.Concat(basicBuiltins, layerParts, statisticalBuiltins, []Opcode{load})

var basicBuiltins = []Opcode{
	native("F32", "", "f32", "x => Convert(x, 'f32')", "Converts a scalar or a matrix to f32."),
	native("F64", "", "f64", "x => Convert(x, 'f64')", "Converts a scalar or a matrix to f64."),
	native("INT", "", "int", "x => Convert(x, 'int')", "Converts a scalar or a matrix to int, toward zero. NaN gives 0."),
	native("NEGATE", "", "", "x => Neg(x)", "Unary minus. It changes the sign of a zero too."),
	native("TRUNC", "", "trunc", "x => Trunc(x)", "Rounds toward zero."),
	native("EXPM1", "", "expm1", "x => Expm1(x)", "exp(x) - 1, accurate near 0."),
	native("LOG1P", "", "log1p", "x => Log1p(x)", "log(1 + x), accurate near 0."),
	native("LOG2", "", "log2", "x => Log2(x)", "The logarithm to the base 2, exact for powers of 2."),
	native("LOG10", "", "log10", "x => Log10(x)", "The logarithm to the base 10, exact for powers of 10."),
	native("ROUNDTO", "", "", `x, digits => places = int(AsScalar(digits)); up = 10^max(places, 0); down = 10^max(-places, 0);
		y = x * up / down; r = round(y); ifelse(abs(y) < abs(y) + 1, ifelse(r == 0, r, r * down / up), x)`,
		"round(x, digits): the nearest multiple of 10^-digits, by ROUND of x * 10^digits."),
	native("ERF", "", "erf", "x => Erf(x)", "The error function."),
	native("ATAN2", "", "atan2", "y, x => Atan2(y, x)", "The angle of the point (x, y), from -pi to pi."),
	native("SD", "", "sd", "X => sqrt(var(X))", "The sample standard deviation of all cells."),
	native("ROWSDS", "", "rowSds", "X => sqrt(rowVars(X))", "The sample standard deviation of each row."),
	native("COLSDS", "", "colSds", "X => sqrt(colVars(X))", "The sample standard deviation of each column."),
	native("OUTER", "", "outer", "u, v, op => Apply(op, Shaped(u, nrow(u), 1), Shaped(v, 1, ncol(v)))",
		"Applies the operator named op to each pair from the column u and the row v."),
	native("EXPAND", "", "", "x, rows, cols => Expand(x, rows, cols)", "Repeats a scalar, a row or a column to a shape, keeping its type."),
	native("MATRIX", "", "matrix", `data, rows, cols, byrow=TRUE =>
		When(IsString(data), When(byrow, STRINGINIT(data, rows, cols), t(STRINGINIT(data, cols, rows))),
			When(IsCell(data), Untyped(Expand(data, rows, cols)), RESHAPE(data, rows, cols, byrow)))`,
		"Makes a matrix from one value, from numbers in a string, or from the cells of another matrix."),
	native("CHANNELSUMS", "", "", "X, channels => rowSums(RESHAPE(colSums(X), channels, ncol(X) %/% channels))",
		"The sum of each channel over a batch of images, as a column."),
	native("SPREAD", "", "", `b, cols => k = nrow(b);
		Check(cols %% k == 0, '%v columns do not divide into %v channels', cols, k);
		RESHAPE(Expand(Shaped(b, k, 1), k, cols %/% k), 1, cols)`,
		"A row that repeats each cell of the column b over its channel's columns."),
	native("COUNT", "", "", "n => Count(n)", "seq(1, n), for an n that is not negative."),
	native("GATHER", "", "", "X, I => Gather(X, I)", "X[I, ]: the rows that the vector I lists."),
	native("SCATTER", "", "", "X, I, rows => Scatter(X, I, rows)", "So many rows of zeros, with each row of X added to the one that the column I lists."),
	native("GRAD", "", "grad", "loss, X => Gradient(loss, X)", "The derivative of a scalar by the current value of the variable X."),
}
