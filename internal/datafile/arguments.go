package datafile

import (
	"maps"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/suggest"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// arguments gives, for each named argument of a plan's read and write, its type and its effect.
var arguments = map[string]struct {
	kind tensor.Type
	set  func(*Options, tensor.Tensor)
}{
	"key":       {tensor.String, func(o *Options, v tensor.Tensor) { o.Key = v.Text() }},
	"format":    {tensor.String, func(o *Options, v tensor.Tensor) { o.Format = v.Text() }},
	"sep":       {tensor.String, func(o *Options, v tensor.Tensor) { o.Sep = v.Text() }},
	"indSep":    {tensor.String, func(o *Options, v tensor.Tensor) { o.IndSep = v.Text() }},
	"decimal":   {tensor.String, func(o *Options, v tensor.Tensor) { o.Decimal = v.Text() }},
	"naStrings": {tensor.String, func(o *Options, v tensor.Tensor) { o.NAStrings = strings.Split(v.Text(), ",") }},
	"header":    {tensor.Bool, func(o *Options, v tensor.Tensor) { o.Header = new(v.Bool()) }},
	"default":   {tensor.Float64, func(o *Options, v tensor.Tensor) { o.Default = new(v.Float64()) }},
	"rows":      {tensor.Int, func(o *Options, v tensor.Tensor) { o.Rows = v.Int() }},
	"cols":      {tensor.Int, func(o *Options, v tensor.Tensor) { o.Cols = v.Int() }},
}

// ParseOptions returns the options that the named arguments of a plan's read or write stand for.
func ParseOptions(args map[string]tensor.Tensor) (o Options, err error) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		argument, ok := arguments[name]
		switch value := args[name]; {
		case !ok:
			return o, status.Errorf(status.InvalidArguments, "a file has no option %s%s", name, suggest.Hint(name, slices.Collect(maps.Keys(arguments))))
		case (argument.kind == tensor.String) != (value.Type() == tensor.String):
			return o, status.Errorf(status.InvalidArguments, "the option %s must be %v, not %v", name, argument.kind, value.Type())
		default:
			argument.set(&o, value)
		}
	}
	return o, nil
}
