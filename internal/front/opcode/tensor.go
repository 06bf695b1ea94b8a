package opcode

// WithAxis ends the spelling of a row that a call means if it has the argument axis=.
const WithAxis = "(axis=)"

// along is the row of a reduction along some axes.
func along(name, spelling, code, doc string) Opcode {
	return native(name, "", spelling+WithAxis, "X, axis => "+code, doc+" along an axis or a list of axes, which stay with the size 1.")
}

var tensorBuiltins = []Opcode{
	native("DIM", "", "dim", "X, k => Along('Extent', X, k)", "The size of axis k, counted from 1, as an int."),
	native("RESHAPE_TO", "", "reshape", "X, sizes => Along('Reshape', X, sizes)", "The same cells in the same order, under a list of sizes. One of those may be -1, for whatever is left."),
	native("EXPAND_TO", "", "", "X, sizes => Along('Broadcast', X, sizes)", "Repeats the axes of size 1 to a list of sizes."),
	native("PERMUTE", "", "permute", "X, axes => Along('Permute', X, axes)", "Puts the axes in the order of the list."),
	along("AXIS_SUM", "sum", "Along('ReduceSum', X, axis)", "Adds up"),
	along("AXIS_PROD", "prod", "Along('ReduceProd', X, axis)", "Multiplies"),
	along("AXIS_MIN", "min", "Along('ReduceMin', X, axis)", "The least cell"),
	along("AXIS_MAX", "max", "Along('ReduceMax', X, axis)", "The greatest cell"),
	along("AXIS_MEAN", "mean", "AXIS_SUM(X, axis) / Along('Extent', X, axis)", "The average"),
	along("AXIS_VAR", "var", variance("AXIS_SUM(%s, axis)", "Along('Extent', X, axis)"), "The variance, over n - 1,"),
	along("AXIS_SD", "sd", "sqrt(AXIS_VAR(X, axis))", "The sample standard deviation"),
}
