package opcode

// The code of rows that change nothing.
const (
	identity = "X => X"
	nothing  = "operands... => Nothing()"
)

var controls = []Opcode{
	native("ASSERT", "assert", "assert", "test, message='an assertion failed', values... => Check(test, message, values)",
		"Fails unless test is true. Each %v in the message shows one of the values."),
	native("STOP", "stop", "stop", "message => Check(FALSE, '%v', message)", "Fails with a message."),
	native("FCALL", "fcall", "", "name, operands... => Apply(name, operands)", "Calls the function that a constant string names."),
	noOp("SPOOF", "spoof", "", identity, "Stands for a fused group. The compiler forms those itself, so in a plan it gives its operand."),

	native("EVAL", "eval", "eval evalList", "name, operands... => AsWritten()",
		"Calls the function that a string names, and gives its result as a matrix. A script may compute the name; a plan's is a constant."),
}

var variables = []Opcode{
	native("ASSIGNVAR", "assignvar", "", identity, "Gives a scalar, for a variable to hold."),
	native("CPVAR", "cpvar", "", identity, "Gives a value for another variable to hold. No cells are copied."),
	native("MVVAR", "mvvar", "", identity, "Gives a value for a new name to hold."),
	noOp("RMVAR", "rmvar", "", nothing, "Would free variables, which the compiler does after their last use."),
	noOp("RMFILEVAR", "rmfilevar", "", nothing, "Would free a variable and its file. No variable has a file."),
	noOp("CREATEVAR", "createvar", "", nothing, "Would declare a variable, which an assignment does."),
	noOp("ATTACHFILETOVAR", "attachfiletovar", "", nothing, "Would tie a variable to a file. No variable has a file."),
	native("CAST_AS_SCALAR", "castdts", "as.scalar castAsScalar", "X => AsScalar(X)", "The value in a 1 x 1 matrix."),
	native("CAST_AS_MATRIX", "castdtm", "as.matrix", "x => AsMatrix(x)", "A scalar as a 1 x 1 matrix."),
	alias("CASTDTM", "castdtm", "CAST_AS_MATRIX"),
	native("CAST_AS_DOUBLE", "castvtd", "as.double", "x => f64(AsScalar(x))", "A scalar as an f64."),
	native("CAST_AS_INT", "castvti", "as.integer", "x => int(AsScalar(x))", "A scalar as an int, toward zero. NaN gives 0."),
	native("CAST_AS_BOOLEAN", "castvtb", "as.logical as.boolean", "x => Convert(AsScalar(x), 'bool')", "Whether a scalar is other than 0."),
	inScripts("CAST_AS_FRAME", "castdtf", "as.frame", "x, colnames=None", "A matrix or a scalar as a frame, or the frame in a list."),
	alias("CAST_AS_FRAME_VAR", "cast_as_frame", "CAST_AS_FRAME"),
	alias("CASTDTF", "castdtf", "CAST_AS_FRAME"),

	// A script's lists and variables are the interpreter's. A plan's exist at compile time only.
	native("LIST", "list", "list", "entries... => AsWritten()", "Collects values in a list."),
	native("NVLIST", "nvlist", "list", "entries... => AsWritten()", "Collects values in a list, under names."),
	native("CAST_AS_LIST", "castdtl", "as.list", "L => AsWritten()", "The list inside a list of one entry. Any other list stays as it is."),
	native("REMOVE", "remove", "remove", "L, i => AsWritten()", "A list without its entry i, and that entry as a list."),
	native("EXISTS", "exists", "exists", "name => AsWritten()", "Whether a variable, given as such or by its name, has a value."),
}

// opcc decides for itself where a matrix is kept.
var placements = []Opcode{
	noOp("PARTITION", "partition", "", identity, "A hint to split a matrix between workers."),
	noOp("PREFETCH", "prefetch", "", identity, "A hint to load a matrix early."),
	noOp("EVICT", "_evict", "", nothing, "A hint to shrink a cache."),
	noOp("BROADCAST", "broadcast", "", identity, "A hint to give every worker a copy."),
	noOp("TRIGREMOTE", "trigremote", "", identity, "A hint to begin remote work."),
	noOp("LOCAL", "local", "local", identity, "A hint to keep a matrix in this process."),
	noOp("RBLK", "rblk", "", identity, "A hint to store a matrix in blocks."),
	alias("CSVRBLK", "csvrblk", "READ"),
	alias("LIBSVMRBLK", "libsvmrblk", "READ"),
	noOp("DEFAULTCPOPCODE", "chkpoint", "", identity, "A hint to cache a matrix."),
	{Name: "ASYNCCPOPCODE", Mnemonic: "chkpoint_e", SameAs: "DEFAULTCPOPCODE", support: NoOp, code: identity, Doc: "A hint to cache a matrix early."},
}
