package randplan

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/opcc/opcc/internal/testing/reference"
	"github.com/opcc/opcc/tensor"
)

// Narrowed is a case whose dense matrices are passed in narrow types, which the function widens at once.
type Narrowed struct {
	Case                 // with the arguments rounded to those types, and the results for them
	Source string        // the function that takes those types
	Types  []tensor.Type // by parameter
}

var narrowTypes = []tensor.Type{tensor.Float16, tensor.Float16, tensor.BFloat16, tensor.Int8, tensor.Uint16, tensor.Bool}

// Narrow draws the types for a case.
func Narrow(t *rapid.T, c Case) Narrowed {
	n := Narrowed{Case: c, Source: c.Source()}
	n.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		elem := arg.Elem
		name, _, _ := strings.Cut(c.params[i], ":")
		if declared := name + ": " + elem.String() + "["; elem.IsFloat() && strings.Contains(n.Source, declared) {
			elem = rapid.SampledFrom(narrowTypes).Draw(t, "type")
			n.Source = strings.Replace(n.Source, declared, name+": "+elem.String()+"[", 1)
			n.Source = strings.Replace(n.Source, "{\n", "{\n  "+name+" = "+arg.Elem.String()+"("+name+")\n", 1)
			n.Args[i].Cells = tensor.Of(arg.Cells, len(arg.Cells), 1).Convert(elem).Convert(tensor.Float64).Float64s()
		}
		n.Types = append(n.Types, elem)
	}
	var err error
	if n.Want, err = reference.Eval("func f"+dualSpelling.ReplaceAllString(c.afterName, "$2"), n.Args...); err != nil {
		t.Skip("the rounded arguments do not suit the plan")
	}
	return n
}
