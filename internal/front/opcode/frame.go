package opcode

// These families need the interpreter, so only scripts have them.

var frames = []Opcode{
	inScripts("FRAME", "frame", "frame", "data=None, rows, cols, schema='STRING'",
		"Makes a frame from one value, from a [list] for one row or for all, or from random cells."),
	inScripts("TYPEOF", "typeOf", "typeof", "F", "The types of a frame's columns, as a row."),
	inScripts("COLNAMES", "colnames", "colnames", "F",
		"The names of a frame's columns, as a row. The defaults are C1, C2 and so on."),
	inScripts("DETECTSCHEMA", "detectSchema", "detectSchema", "F", "The narrowest type that keeps the cells of each column, as a row."),
	inScripts("APPLYSCHEMA", "applySchema", "applySchema", "F, schema",
		"Converts each column to its type. A cell that does not fit is an error."),
	inScripts("DROPINVALIDTYPE", "dropInvalidType", "dropInvalidType", "F, schema", "Blanks the cells of the wrong type."),
	inScripts("DROPINVALIDLENGTH", "dropInvalidLength", "dropInvalidLength", "F, lengths", "Blanks the cells that are too long. A length of -1 allows any."),
	alias("MAPDROPINVALIDLENGTH", "mapdropInvalidLength", "DROPINVALIDLENGTH"),
	inScripts("FREPLICATE", "freplicate", "freplicate", "F, row", "Fills a frame with copies of a row."),
	inScripts("VALUESWAP", "valueSwap", "valueSwap", "F, schema",
		"Exchanges two cells of a row where each has the type of the other's column."),
	inScripts("MAP", "_map", "map", "F, lambda, margin=0",
		"Applies a lambda in Java's notation to each cell, or with margin 1 or 2, to each row or column."),
}

var transforms = []Opcode{
	inScripts("TRANSFORMENCODE", "transformencode", "transformencode", "target, spec",
		"[X, M]: learns how to turn a frame into numbers, and gives those and the metadata."),
	inScripts("TRANSFORMAPPLY", "transformapply", "transformapply", "target, spec, meta", "Turns a frame into numbers by a learnt encoding."),
	inScripts("TRANSFORMDECODE", "transformdecode", "transformdecode", "target, spec, meta", "Undoes an encoding."),
	inScripts("TRANSFORMCOLMAP", "transformcolmap", "transformcolmap", "target, spec",
		"From the metadata, a row for each column: its position, and the first and the last that encode it."),
	inScripts("TRANSFORMMETA", "transformmeta", "transformmeta", "spec, meta, sep=','", "Reads saved metadata."),
	inScripts("TOKENIZE", "tokenize", "tokenize", "target, spec, max_tokens",
		"Cuts a column of text into words or n-grams, and gives their counts, positions or hashes."),
}

var compression = []Opcode{
	inScripts("COMPRESS", "compress", "compress", "X",
		"Codes the columns of a matrix with dictionaries, if that makes it smaller."),
	inScripts("DECOMPRESS", "decompress", "decompress", "X", "Undoes COMPRESS."),
}

var services = []Opcode{
	inScripts("LINEAGE", "lineage", "lineage", "X", "Describes how a value was computed."),
	inScripts("AUTODIFF", "autoDiff", "autoDiff", "output, lineage",
		"A list of the gradients by the matrices of a lineage, given that by its value."),
	inScripts("PARAMSERV", "paramserv", "paramserv", "model, features, labels, upd, agg, epochs, hyperparams=None, mode='LOCAL', utype='ASP', "+
		"freq='EPOCH', batchsize=64, k=None, scheme=None, nbatches=1, modelAvg=FALSE, seed=-1, val=None, val_features=None, val_labels=None, "+
		"weighting=FALSE, runtime_balancing='NONE', checkpointing='NONE', he=FALSE, num_backup_workers=0",
		"Trains a model by a parameter server: workers compute gradients with the function upd, and agg applies them."),
	inScripts("FEDINIT", "fedinit", "federated", "addresses, ranges, type='matrix'", "A matrix or a frame whose rows stay with workers on other machines."),
}
