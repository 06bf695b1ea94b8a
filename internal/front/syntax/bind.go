package syntax

import (
	"fmt"
	"slices"

	"github.com/opcc/opcc/internal/front/suggest"
)

// Bind returns, for each argument of a call, the index of its parameter. A label is an argument's name, or empty.
// Named arguments go first, and the others fill the remaining parameters in order. If variadic is set, the last parameter
// takes all that are left over. An error message lacks its subject: the caller puts the function's name first.
func Bind(params []*Param, variadic bool, labels []string) (positions []int, errMsg string) {
	if variadic {
		params = params[:len(params)-1]
	}
	positions, given := make([]int, len(labels)), make([]bool, len(params)+1)
	for i, label := range labels {
		if label == "" {
			continue
		}
		switch position := slices.IndexFunc(params, func(p *Param) bool { return p.Name == label }); {
		case position < 0 && variadic:
			positions[i] = len(params)
		case position < 0:
			return nil, "has no parameter " + label + suggest.Hint(label, paramNames(params))
		case given[position]:
			return nil, "is given " + label + " twice"
		default:
			positions[i], given[position] = position, true
		}
	}
	next := 0
	for i, label := range labels {
		if label != "" {
			continue
		}
		for next < len(params) && given[next] {
			next++
		}
		if next == len(params) && !variadic {
			return nil, fmt.Sprintf("is given %d arguments, but takes at most %d", len(labels), len(params))
		}
		positions[i], given[next] = next, true
	}
	for i, p := range params {
		if !given[i] && p.Default == nil {
			return nil, "needs the argument " + p.Name
		}
	}
	return positions, ""
}

// Labels returns the names of the arguments, which are empty for positional ones.
func (c *Call) Labels() []string {
	labels := make([]string, len(c.Args))
	for i, arg := range c.Args {
		labels[i] = arg.Name
	}
	return labels
}

func paramNames(params []*Param) (names []string) {
	for _, p := range params {
		names = append(names, p.Name)
	}
	return names
}
