package datafile

import (
	"maps"
	"slices"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// ReadOptions returns the options that the named arguments of read stand for.
func ReadOptions(args map[string]tensor.Tensor) (Options, error) {
	for _, name := range []string{"description", "sparse"} {
		if _, given := args[name]; given {
			return Options{}, status.Errorf(status.InvalidArguments, "%s is an option of write, not of read", name)
		}
	}
	return ParseOptions(args)
}

// ParseOptions returns the options that the named arguments of read or write stand for. Their values are scalars.
func ParseOptions(args map[string]tensor.Tensor) (o Options, err error) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		var value any
		switch t := args[name]; t.Type() {
		case tensor.String:
			value = t.Text()
		case tensor.Bool:
			value = t.Bool()
		case tensor.Int:
			value = t.Int()
		default:
			value = t.Float64()
		}
		if err := o.Set(name, value); err != nil {
			return o, err
		}
	}
	return o, nil
}

// JoinList returns the scalars of naStrings=[...] as the one string that stands for them.
func JoinList(items []tensor.Tensor) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.Text()
	}
	return format.JoinList(texts)
}

// ParseInteger reads a whole number exactly, in any notation that a text file may have, if an integer type holds it.
func ParseInteger(s string, t tensor.Type) (tensor.Tensor, bool) {
	if t == tensor.Uint64 {
		n, ok := text.ParseUint(s)
		return tensor.Scalar(n), ok
	}
	n, ok := text.ParseInt(s)
	return tensor.Scalar(n).Convert(t), ok && array.Holds(t, int64(n))
}
