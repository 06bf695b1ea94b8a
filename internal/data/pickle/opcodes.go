package pickle

// opcode is a row of the table: how the argument is stored, and what the machine does with it.
type opcode struct {
	name string
	arg  argument
	run  action
}

const stop = '.'

// opcodes has the names that Python's pickletools uses.
var opcodes = [256]opcode{
	// Protocol 0
	'(':  {"MARK", none, pushMark},
	stop: {"STOP", none, ignore},
	'0':  {"POP", none, discard},
	'2':  {"DUP", none, duplicate},
	'N':  {"NONE", none, pushArg},
	'I':  {"INT", decimalLine, pushArg},
	'L':  {"LONG", decimalLine, pushArg},
	'F':  {"FLOAT", floatLine, pushArg},
	'S':  {"STRING", quotedLine, pushArg},
	'V':  {"UNICODE", escapedLine, pushArg},
	'l':  {"LIST", none, markedList},
	't':  {"TUPLE", none, markedTuple},
	'd':  {"DICT", none, markedDict},
	'a':  {"APPEND", none, appendOne},
	's':  {"SETITEM", none, setOne},
	'g':  {"GET", decimalLine, memoGet},
	'p':  {"PUT", decimalLine, memoPut},
	'c':  {"GLOBAL", globalLines, pushArg},
	'R':  {"REDUCE", none, reduce},
	'i':  {"INST", globalLines, instance},
	'b':  {"BUILD", none, build},
	'P':  {"PERSID", plainLine, persistentArg},

	// Protocol 1
	'1': {"POP_MARK", none, discardMarked},
	'J': {"BININT", signed4, pushArg},
	'K': {"BININT1", unsigned1, pushArg},
	'M': {"BININT2", unsigned2, pushArg},
	'G': {"BINFLOAT", float8, pushArg},
	'T': {"BINSTRING", string4, pushArg},
	'U': {"SHORT_BINSTRING", string1, pushArg},
	'X': {"BINUNICODE", string4, pushArg},
	']': {"EMPTY_LIST", none, emptyList},
	')': {"EMPTY_TUPLE", none, tuple0},
	'}': {"EMPTY_DICT", none, emptyDict},
	'e': {"APPENDS", none, appendMarked},
	'u': {"SETITEMS", none, setMarked},
	'h': {"BINGET", unsigned1, memoGet},
	'j': {"LONG_BINGET", unsigned4, memoGet},
	'q': {"BINPUT", unsigned1, memoPut},
	'r': {"LONG_BINPUT", unsigned4, memoPut},
	'o': {"OBJ", none, markedObject},
	'Q': {"BINPERSID", none, persistentTop},

	// Protocol 2
	0x80: {"PROTO", unsigned1, checkProtocol},
	0x81: {"NEWOBJ", none, reduce},
	0x82: {"EXT1", unsigned1, extension},
	0x83: {"EXT2", unsigned2, extension},
	0x84: {"EXT4", signed4, extension},
	0x85: {"TUPLE1", none, tuple1},
	0x86: {"TUPLE2", none, tuple2},
	0x87: {"TUPLE3", none, tuple3},
	0x88: {"NEWTRUE", none, pushTrue},
	0x89: {"NEWFALSE", none, pushFalse},
	0x8a: {"LONG1", long1, pushArg},
	0x8b: {"LONG4", long4, pushArg},

	// Protocol 3
	'B': {"BINBYTES", bytes4, pushArg},
	'C': {"SHORT_BINBYTES", bytes1, pushArg},

	// Protocol 4
	0x8c: {"SHORT_BINUNICODE", string1, pushArg},
	0x8d: {"BINUNICODE8", string8, pushArg},
	0x8e: {"BINBYTES8", bytes8, pushArg},
	0x8f: {"EMPTY_SET", none, emptySet},
	0x90: {"ADDITEMS", none, appendMarked},
	0x91: {"FROZENSET", none, markedSet},
	0x92: {"NEWOBJ_EX", none, reduceWithKeywords},
	0x93: {"STACK_GLOBAL", none, stackGlobal},
	0x94: {"MEMOIZE", none, memoize},
	0x95: {"FRAME", frameLength, ignore},

	// Protocol 5
	0x96: {"BYTEARRAY8", bytes8, pushArg},
	0x97: {"NEXT_BUFFER", none, outOfBand},
	0x98: {"READONLY_BUFFER", none, ignore},
}
