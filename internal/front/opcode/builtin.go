package opcode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/ir/graph"
)

// builtins are the rows that SystemDS has no opcode for.
var builtins = slices.Concat(primitiveBuiltins(), conversions(), stringCodes, basicBuiltins, tensorBuiltins, layerParts, statisticalBuiltins, stackOutput, []Opcode{load})

// primitiveBuiltins returns a row for each [graph.Primitive.Builtin].
func primitiveBuiltins() (rows []Opcode) {
	for op := range graph.Ops() {
		if params, doc, ok := strings.Cut(op.Row().Builtin, ": "); ok {
			name := op.String()
			rows = append(rows, native(strings.ToUpper(name), "", strings.ToLower(name), fmt.Sprintf("%s => %s(%[1]s)", params, name), doc))
		}
	}
	return rows
}

// conversions returns a row for each element type, which converts to it.
func conversions() (rows []Opcode) {
	add := func(how string, names ...string) {
		for _, name := range names {
			rows = append(rows, native(strings.ToUpper(name), "", name, "x => Convert(x, '"+name+"')", "Converts a scalar or a matrix to "+name+how))
		}
	}
	add(".", "f16", "bf16", "f32", "f64")
	add(", toward zero. NaN gives 0.", "int")
	add(". An integer wraps, and a float saturates.", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64")
	add(". Every value but 0 is true, even NaN.", "bool")
	add(", which is stored in 4 bits and computed in 8. An integer wraps, and a float saturates.", "i4", "u4")
	return append(rows, library("STRING", "", "string", "x => Convert(x, 'string')", "Writes a scalar, or each cell of a matrix, as + would join it to a string."))
}

// stringCodes are the built-ins by which a printed plan works on tensors of strings.
var stringCodes = []Opcode{
	native("DICTIONARY", "", "", "texts... => Dictionary(texts)", "Gives constant strings the codes 0, 1 and so on."),
	library("CODES", "", "", "x => Codes(x)", "The i32 codes of string(x). Within a call, equal strings have equal codes."),
	native("STRINGS", "", "", "X => Strings(X)", "The tensor of strings that have these codes. A code that none has gives ''."),
	library("STRING_OF", "", "", "code => AsScalar(Strings(code))", "STRINGS for a scalar."),
}

var basicBuiltins = []Opcode{
	native("NEGATE", "", "", "x => Neg(x)", "Unary minus. It changes the sign of a zero too."),
	native("ROUNDTO", "", "", `x, digits => places = int(AsScalar(digits)); up = 10^max(places, 0); down = 10^max(-places, 0);
		y = x * up / down; r = round(y); ifelse(abs(y) < abs(y) + 1, ifelse(r == 0, r, r * down / up), x)`,
		"round(x, digits): the nearest multiple of 10^-digits, by ROUND of x * 10^digits."),
	native("SD", "", "sd", "X => sqrt(var(X))", "The sample standard deviation of all cells."),
	native("ROWSDS", "", "rowSds", "X => sqrt(rowVars(X))", "The sample standard deviation of each row."),
	native("COLSDS", "", "colSds", "X => sqrt(colVars(X))", "The sample standard deviation of each column."),
	native("OUTER", "", "outer", "u, v, op => Apply(op, Shaped(u, nrow(u), 1), Shaped(v, 1, ncol(v)))",
		"Applies the operator named op to each pair from the column u and the row v."),
	native("EXPAND", "", "", "x, rows, cols => Broadcast(x, rows, cols)", "Repeats a scalar, a row or a column to a shape, keeping its type."),
	native("MATRIX", "", "matrix", `data, rows, cols, byrow=TRUE =>
		When(IsString(data), When(byrow, STRINGINIT(data, rows, cols), t(STRINGINIT(data, cols, rows))),
			When(IsCell(data), Untyped(Broadcast(data, rows, cols)), RESHAPE(data, rows, cols, byrow)))`,
		"Makes a matrix from one value, from numbers in a string, or from the cells of another matrix."),
	native("CHANNELSUMS", "", "", "X, channels => R = ImageRows(X, channels); rowSums(RESHAPE(colSums(R), channels, ncol(R) %/% channels))",
		"The sum of each channel over a batch of images, as a column."),
	native("SPREAD", "", "", `b, cols => k = nrow(b);
		Check(cols %% k == 0, '%v columns do not divide into %v channels', cols, k);
		RESHAPE(Broadcast(Shaped(b, k, 1), k, cols %/% k), 1, cols)`,
		"A row that repeats each cell of the column b over its channel's columns."),
	native("COUNT", "", "", "n => Iota(n)", "seq(1, n), for an n that is not negative."),
	native("GATHER", "", "", "X, I => Gather(X, I)", "X[I, ]: the rows that the vector I lists."),
	native("SCATTER", "", "", "X, I, rows => Scatter(X, I, rows)", "So many rows of zeros, with each row of X added to the one that the column I lists."),
	native("GRAD", "", "grad", "loss, X => Gradient(loss, X)", "The derivative of a scalar by the current value of the variable X."),
}
