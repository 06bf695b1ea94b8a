package opcode

// A script's lists and variables are the interpreter's. A plan's exist at compile time only.

var evaluation = []Opcode{
	native("EVAL", "eval", "eval evalList", "name, operands... => AsWritten()",
		"Calls the function that a string names, and gives its result as a matrix. A script may compute the name; a plan's is a constant."),
}

var lists = []Opcode{
	native("LIST", "list", "list", "entries... => AsWritten()", "Collects values in a list."),
	native("NVLIST", "nvlist", "list", "entries... => AsWritten()", "Collects values in a list, under names."),
	native("CAST_AS_LIST", "castdtl", "as.list", "L => AsWritten()", "The list inside a list of one entry. Any other list stays as it is."),
	native("REMOVE", "remove", "remove", "L, i => AsWritten()", "A list without its entry i, and that entry as a list."),
	native("EXISTS", "exists", "exists", "name => AsWritten()", "Whether a variable, given as such or by its name, has a value."),
}
