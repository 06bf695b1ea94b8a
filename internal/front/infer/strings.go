package infer

// Code returns the code of a string in a tensor of strings, and adds it to the function's dictionary if it is new.
func (b *Builder) Code(s string) int32 {
	code, ok := b.codes[s]
	if !ok {
		code = int32(len(b.dictionary))
		b.codes[s], b.dictionary = code, append(b.dictionary, s)
	}
	return code
}

// Dictionary returns the strings that have codes so far, for [graph.Func.Dictionary].
func (b *Builder) Dictionary() []string { return b.dictionary }
