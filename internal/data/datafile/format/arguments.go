package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/front/suggest"
)

// setter stores a value in the options, or says what it must be instead.
type setter func(o *Options, value any) (want string)

// arguments holds the named arguments of a plan's read and write.
var arguments = map[string]setter{
	"key":         stringArgument(func(o *Options, v string) { o.Key = v }),
	"format":      stringArgument(func(o *Options, v string) { o.Format = v }),
	"sep":         stringArgument(func(o *Options, v string) { o.Sep = v }),
	"indSep":      stringArgument(func(o *Options, v string) { o.IndSep = v }),
	"decimal":     stringArgument(func(o *Options, v string) { o.Decimal = v }),
	"description": stringArgument(func(o *Options, v string) { o.Description = v }),
	"data_type":   choiceArgument(func(o *Options, v string) { o.DataType = v }, "matrix", "scalar"),
	"value_type":  choiceArgument(func(o *Options, v string) { o.ValueType = v }, "double", "int", "boolean", "string"),
	"header":      boolArgument(func(o *Options, v bool) { o.Header = &v }),
	"fill":        boolArgument(func(o *Options, v bool) { o.Fill = &v }),
	"sparse":      boolArgument(func(o *Options, v bool) { o.Sparse = v }),
	"exact":       boolArgument(func(o *Options, v bool) { o.Exact = v }),
	"rows":        countArgument(func(o *Options, v int) { o.Rows = v }),
	"cols":        countArgument(func(o *Options, v int) { o.Cols = v }),
	"nnz":         countArgument(func(o *Options, v int) { o.Nonzeros = &v }),
	"default":     setDefault,
	"naStrings":   setNAStrings,
}

// Set applies a named argument of a plan's read or write. The value is a string, a bool, an int or a float64,
// or for naStrings also a []string. The empty string stands for an argument that is not given.
func (o *Options) Set(name string, value any) error {
	set, ok := arguments[name]
	if !ok {
		return array.Invalid("a file has no option %s%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(arguments))))
	}
	if text, isText := value.(string); isText && text == "" {
		return nil
	}
	if want := set(o, value); want != "" {
		return array.Invalid("the option %s must be %s, not %#v", name, want, value)
	}
	return nil
}

func stringArgument(set func(*Options, string)) setter {
	return func(o *Options, value any) string {
		text, ok := value.(string)
		if !ok {
			return "a string"
		}
		set(o, text)
		return ""
	}
}

func choiceArgument(set func(*Options, string), choices ...string) setter {
	return func(o *Options, value any) string {
		text, _ := value.(string)
		if !slices.Contains(choices, text) {
			return fmt.Sprintf("one of %q", choices)
		}
		set(o, text)
		return ""
	}
}

func numberOf(value any) (float64, bool) {
	if n, ok := value.(int); ok {
		return float64(n), true
	}
	x, ok := value.(float64)
	return x, ok
}

func boolArgument(set func(*Options, bool)) setter {
	return func(o *Options, value any) string {
		truth, isBool := value.(bool)
		x, isNumber := numberOf(value)
		if !isBool && !isNumber {
			return "TRUE or FALSE"
		}
		set(o, truth || x != 0)
		return ""
	}
}

// countArgument takes -1 for a count that is not known.
func countArgument(set func(*Options, int)) setter {
	return func(o *Options, value any) string {
		switch x, ok := numberOf(value); {
		case !ok || x < -1 || x != float64(int(x)):
			return "a count"
		case x >= 0:
			set(o, int(x))
		}
		return ""
	}
}

func setDefault(o *Options, value any) string {
	x, ok := numberOf(value)
	if !ok {
		return "a number"
	}
	o.Default = &x
	return ""
}

// setNAStrings takes a list, one string with commas between its items, or what [JoinList] gives.
func setNAStrings(o *Options, value any) string {
	if list, ok := value.([]string); ok {
		o.NAStrings = list
	} else if lines, ok := strings.CutSuffix(fmt.Sprint(value), "\n"); ok {
		o.NAStrings = strings.Split(lines, "\n")
	} else {
		o.NAStrings = strings.Split(fmt.Sprint(value), ",")
	}
	return ""
}

// JoinList returns the items of naStrings=[...] as one string, for routes that pass only scalars.
func JoinList(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}
