// Package onnxrand draws random ONNX models, with arguments of other sizes for each call.
//
// It tracks no shapes of its own. Package onnxref evaluates each new node on every call, and a node that fails there
// is dropped. So a model has whatever shapes happen to work, as when a dynamic size is 1 in one call and broadcasts.
package onnxrand

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// Case is a model and the arguments of some calls, as text for package onnxtest.
type Case struct {
	Model string
	Calls []string
}

// GoString gives the arguments with which onnxtest.Judge repeats the case.
func (c Case) GoString() string {
	return "`" + strings.Join(append([]string{c.Model}, c.Calls...), "`,\n`") + "`"
}

// Family is a set of kinds of operators.
type Family uint

// The families.
const (
	Cells   Family = 1 << iota // cell-wise maths, logic and casts
	Reduces                    // reductions and normalisations
	Layers                     // products, convolutions and pools
	Moves                      // what moves cells, with sizes computed as exporters do
	Indices                    // gathering and scattering
	Control                    // subgraphs and functions

	Blocks // chains as networks have them, which the compiler fuses

	All = Blocks<<1 - 1

	// Large is no family, but asks for tensors that span several vectors and tiles. The evaluator is slow on them.
	Large = All + 1
)

// step adds a node to a graph, after any that its operands need.
type step struct {
	since int // the first opset that has it
	add   func(*builder)
}

var steps = map[Family][]step{}

// Generator draws cases from some families.
func Generator(families Family) *rapid.Generator[Case] {
	return rapid.Custom(func(t *rapid.T) Case {
		b := &builder{model: &model{t: t, large: families&Large != 0}}
		b.opset = oneOf(b, 18, 13, 11, 24, 21, 17, 14, 12, 10, 9, 7)
		for family := Family(1); family < All; family <<= 1 {
			if families&family != 0 {
				b.families = append(b.families, family)
			}
		}
		dynamic := func(int) int { return b.enlarged(oneOf(b, 2, 1, 3, 1, 0, 4, 5, 6, 8, 17, 33)) }
		if b.sizes = times(3, func(int) size { return perCall(dynamic) }); b.chance(5) {
			b.sizes = times(3, func(int) size { return fixed(dynamic(0)) })
		}
		if shape := b.shape(b.between(0, 4)); b.chance(4) {
			b.shaped(b.elemType(anyType), shape...) // a constant, if its sizes are fixed
		} else {
			b.input(b.elemType(anyType), shape)
		}
		b.grow(b.between(1, oneOf(b, 8, 8, 20)))
		return b.finish()
	})
}

var namePattern = regexp.MustCompile(`\bv\d+\b`)

// finish makes an output of each result that nothing uses, and of a few others.
func (b *builder) finish() Case {
	body, uses := strings.Join(b.lines, "\n\t"), map[string]int{}
	for _, name := range namePattern.FindAllString(body, -1) {
		uses[name]++
	}
	outputs := slices.DeleteFunc(slices.Clone(b.scope), func(v value) bool { return uses[v.name] > 1 && !b.chance(8) })
	if len(outputs) == 0 {
		outputs = b.given[:1]
	}
	c := Case{Model: fmt.Sprintf("<opset: %d> (%s) => (%s) <%s> {\n\t%s\n}%s", b.opset, join(b.inputs), join(outputs),
		join(b.initializers), body, strings.Join(b.functions, ""))}
	for _, args := range b.args {
		c.Calls = append(c.Calls, join(args))
	}
	return c
}

func join[T any](list []T) string {
	return strings.Join(mapped(list, func(x T) string { return fmt.Sprint(x) }), ", ")
}

func list[T any](items ...T) string { return "[" + join(items) + "]" }

func mapped[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for k, x := range list {
		out[k] = f(x)
	}
	return out
}

func times[T any](n int, f func(k int) T) []T {
	out := make([]T, n)
	for k := range out {
		out[k] = f(k)
	}
	return out
}
