package operator

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/tensor"
)

// parameter is an input or an attribute, as a [row] spells it.
type parameter struct {
	name                         string
	class                        string
	optional, variadic, required bool
	since, until                 int
}

func parseParameters(list string) (parameters []parameter) {
	for word := range strings.FieldsSeq(list) {
		p := parameter{until: math.MaxInt}
		word, versions, _ := strings.Cut(word, "@")
		first, last, _ := strings.Cut(versions, "-")
		p.since, _ = strconv.Atoi(first)
		if until, err := strconv.Atoi(last); err == nil {
			p.until = until
		}
		word, p.class, _ = strings.Cut(word, ":")
		word, p.variadic = strings.CutSuffix(word, "...")
		word, p.optional = strings.CutSuffix(word, "?")
		p.name, p.required = strings.CutSuffix(word, "!")
		parameters = append(parameters, p)
	}
	return parameters
}

func inVersion(parameters []parameter, version int) []parameter {
	return slices.DeleteFunc(slices.Clone(parameters), func(p parameter) bool { return version < p.since || version > p.until })
}

// class is a set of element types.
type class struct {
	noun string
	has  func(tensor.Type) bool
}

// classes holds the classes of tensors by their letters. Besides, S is a sequence and V is any value. The inputs of the
// class L need not have the same type.
var classes = map[byte]class{
	'T': {"a tensor", func(tensor.Type) bool { return true }},
	'N': {"numbers", func(t tensor.Type) bool { return t.IsFloat() || t.IsInteger() }},
	'O': {"numbers or bools", func(t tensor.Type) bool { return t != tensor.String }},
	'F': {"floats", tensor.Type.IsFloat},
	'I': {"integers", tensor.Type.IsInteger},
	'L': {"integers", tensor.Type.IsInteger},
	'B': {"bools", func(t tensor.Type) bool { return t == tensor.Bool }},
	'X': {"strings", func(t tensor.Type) bool { return t == tensor.String }},
}

func (c *Call) checkInputs(parameters []parameter) {
	if count := len(parameters); len(c.Inputs) > count && (count == 0 || !parameters[count-1].variadic) {
		c.Fail("it takes at most %v inputs, not %v", count, len(c.Inputs))
	}
	firsts := map[string]array{}
	for i := range max(len(c.Inputs), len(parameters)) {
		p, v := parameters[min(i, len(parameters)-1)], c.value(i)
		class, isTensor := classes[p.class[0]]
		switch first, isTyped := firsts[p.class]; {
		case !v.Exists() && (p.optional && !p.variadic || p.optional && i >= len(c.Inputs) || p.class == "V" && i < len(c.Inputs)):
		case !v.Exists():
			c.Fail("the input %v is missing", p.name)
		case p.class == "S" && v.Sequence == nil:
			c.Fail("the input %v must be a sequence, not %v", p.name, v.Array)
		case !isTensor:
		case v.Sequence != nil:
			c.Fail("the input %v must be %v, not a sequence", p.name, class.noun)
		case !class.has(v.Array.Elem()):
			c.Fail("the input %v must be %v, not %v", p.name, class.noun, v.Array)
		case isTyped && p.class != "L":
			first.Like(v.Array)
		default:
			firsts[p.class] = v.Array
		}
	}
}

func (c *Call) checkAttributes(parameters []parameter) {
	var names []string
	for _, p := range parameters {
		if names = append(names, p.name); p.required && !c.has(p.name) {
			c.Fail("the attribute %v is missing", p.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Attributes)) {
		if !slices.Contains(names, name) {
			c.Fail("it has no attribute %q in version %v%v", name, c.Version, suggest.Hint(name, names))
		}
	}
}
