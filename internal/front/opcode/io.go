package opcode

var inputOutput = []Opcode{
	library("READ", "read", "read", "path, options... => When(ReadsAtCompileTime(path, options), Read(path, options), LOAD(path, options))",
		"Loads an array from a file: at compile time in a const or by a computed key, and else at the call."),
	library("WRITE", "write", "write", `X, path, key='', format='', sep='', header='', description='', sparse='', indSep='' =>
		When(IsBatched(X), WRITE_STACK(Unstacked(X), `+writeArguments+`, SizeList(X)), Routine(WRITE(X, `+writeArguments+`), effect=TRUE))`,
		"Saves a scalar, a matrix or a tensor in a file."),
	library("PRINT", "print", "print", "x='' => Routine(PRINT(When(IsCell(x), When(IsSized(x), '' + x, x), TOSTRING(x))), effect=TRUE)",
		"Prints a scalar on a line, with floats as in Java: 1.0, 1.0E-4. A matrix goes through TOSTRING."),
	library("PRINTF", "printf", "print", "format, values... => Routine(PRINTF(format, values), effect=TRUE)",
		"Prints scalars on a line, by a format of Java's with the verbs %b %d %e %f %g %n %o %s %x."),
	library("TOSTRING", "toString", "toString", `target, rows=100, cols=100, decimal=3, sparse=FALSE, sep=' ', linesep='\n' =>
		When(IsBatched(target), TOSTRING_STACK(Unstacked(target), `+textArguments+`, SizeList(target)),
			Routine(TOSTRING(target, `+textArguments+`), Result('string')))`, "Lays out the top left of a matrix, or the first rows of a tensor, as a string."),
	inScripts("SQL", "sql", "sql", "conn, user='', password='', query",
		"The rows of a query on SQLite or PostgreSQL, as a frame."),
}

const (
	writeArguments = "path, key, format, sep, header, description, sparse, indSep"
	textArguments  = "rows, cols, decimal, sparse, sep, linesep"
)

// stackOutput holds the built-ins by which a tensor reaches a routine, which takes only matrices.
var stackOutput = []Opcode{
	library("WRITE_STACK", "", "", "X, "+writeArguments+", extents... => Routine(WRITE_STACK(X, "+writeArguments+", extents), effect=TRUE)",
		"WRITE of the tensor that has these extents and the rows of X."),
	library("TOSTRING_STACK", "", "", "X, "+textArguments+", extents... => Routine(TOSTRING_STACK(X, "+textArguments+", extents), Result('string'))",
		"TOSTRING of the tensor that has these extents and the rows of X."),
}

// load is a built-in: SystemDS has one opcode for both kinds of read.
var load = library("LOAD", "", "", `path, key='', format='', sep='', header='', rows=-1, cols=-1, default='', decimal='', `+
	`data_type='matrix', value_type='', nnz=-1, fill='', naStrings='', indSep='', exact=FALSE =>
			Check(!exact, 'exact=TRUE needs a const or a computed key, as a rank and a type must be known at compile time');
			When(data_type != 'scalar', f64(`+loadCall("0, rows, cols")+`),
			When(value_type == 'string', `+loadCall("'string'")+`,
			When(value_type == 'int', `+loadCall("'int'")+`,
			When(value_type == 'boolean', `+loadCall("'int'")+` != 0, f64(`+loadCall("0")+`)))))`,
	"READ at the call, which gives an f64 matrix or a scalar.")

// loadCall returns the call of LOAD's routine, given the description of its result.
func loadCall(result string) string {
	return `Routine(LOAD(path, key, format, sep, header, rows, cols, default, decimal, data_type, value_type, nnz, fill, naStrings, indSep),
		Result(` + result + `), effect=TRUE)`
}
