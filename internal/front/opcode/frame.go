package opcode

// These families work on tables of text, or need services of SystemDS. opcc has neither.

var frames = []Opcode{
	missing("FRAME", "frame", "frame", "Makes a frame."),
	missing("TYPEOF", "typeOf", "typeof", "The types of a frame's columns."),
	missing("COLNAMES", "colnames", "colnames", "The names of a frame's columns."),
	missing("DETECTSCHEMA", "detectSchema", "detectSchema", "Guesses the types of columns from their text."),
	missing("APPLYSCHEMA", "applySchema", "applySchema", "Gives the columns new types."),
	missing("DROPINVALIDTYPE", "dropInvalidType", "dropInvalidType", "Blanks the cells of the wrong type."),
	missing("DROPINVALIDLENGTH", "dropInvalidLength", "dropInvalidLength", "Blanks the cells that are too long."),
	alias("MAPDROPINVALIDLENGTH", "mapdropInvalidLength", "DROPINVALIDLENGTH"),
	missing("FREPLICATE", "freplicate", "freplicate", "Fills a frame with copies of a row."),
	missing("VALUESWAP", "valueSwap", "valueSwap", "Moves values that seem to be in the wrong column."),
	missing("MAP", "_map", "map", "Runs Java code over a frame."),
}

var transforms = []Opcode{
	missing("TRANSFORMENCODE", "transformencode", "transformencode", "Learns how to turn a frame into numbers, and does so."),
	missing("TRANSFORMAPPLY", "transformapply", "transformapply", "Turns a frame into numbers by a learnt encoding."),
	missing("TRANSFORMDECODE", "transformdecode", "transformdecode", "Undoes an encoding."),
	missing("TRANSFORMCOLMAP", "transformcolmap", "transformcolmap", "Says which encoded columns come from which original."),
	missing("TRANSFORMMETA", "transformmeta", "transformmeta", "Reads a saved encoding."),
	missing("TOKENIZE", "tokenize", "tokenize", "Cuts text into tokens."),
}

var compression = []Opcode{
	missing("COMPRESS", "compress", "compress", "Packs a matrix by dictionaries of its columns."),
	missing("DECOMPRESS", "decompress", "decompress", "Undoes COMPRESS."),
}

var services = []Opcode{
	missing("LINEAGE", "lineage", "lineage", "Describes how a value was computed."),
	missing("AUTODIFF", "autoDiff", "autoDiff", "Differentiates a recorded lineage."),
	missing("PARAMSERV", "paramserv", "paramserv", "Trains a model on a parameter server."),
	missing("FEDINIT", "fedinit", "federated", "Opens a matrix whose parts are on other machines."),
}
