package onnxrand

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/opcc/opcc/internal/testing/onnxref"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/tensor"
)

const (
	calls   = 3
	maxRank = 6
)

// model is what all the graphs of a model share.
type model struct {
	t        *rapid.T
	opset    int
	families []Family
	large    bool
	sizes    []size // the dynamic ones
	names    int

	inputs, initializers, functions []string
	args                            [calls][]string
	given                           []value // the inputs and the initializers
}

func (m *model) maxCells() int {
	if m.large {
		return 16000
	}
	return 2000
}

// builder writes one graph.
type builder struct {
	*model
	scope []value // the results of nodes, with those of the outer graphs
	lines []string
	depth int
}

// value is a tensor in a graph, as it is in each call.
type value struct {
	name string
	in   [calls]*onnxref.Value
}

func (v value) String() string    { return v.name }
func (v value) elem() tensor.Type { return v.in[0].Type }
func (v value) rank() int         { return len(v.in[0].Shape) }
func (v value) dim(k int) size    { return perCall(func(c int) int { return v.in[c].Shape[k] }) }
func (v value) shape() []size     { return times(v.rank(), v.dim) }

// size is an integer in each call.
type size [calls]int

func perCall(f func(call int) int) size { return size(times(calls, f)) }
func fixed(n int) size                  { return perCall(func(int) int { return n }) }
func (s size) isFixed() bool            { return s == fixed(s[0]) }
func (s size) least() int               { return slices.Min(s[:]) }

// rejection is the panic that drops a step.
type rejection struct{}

func need(ok bool) {
	if !ok {
		panic(rejection{})
	}
}

// grow tries some steps.
func (b *builder) grow(count int) {
	for range count {
		if s := oneOf(b, steps[oneOf(b, b.families...)]...); b.opset >= s.since {
			b.try(s)
		}
	}
}

func (b *builder) try(s step) {
	graph, whole := *b, *b.model
	defer func() {
		if cause := recover(); cause == (rejection{}) {
			*b, *b.model = graph, whole
		} else if cause != nil {
			panic(cause)
		}
	}()
	s.add(b)
}

// between draws evenly, where rapid's own ranges favour their ends. It still shrinks toward low.
func (b *builder) between(low, high int) int {
	need(low <= high)
	bits := rapid.Uint32().Draw(b.t, "")
	if bits != 0 {
		b.names++
		bits = (bits + uint32(b.names)*0x9e3779b9) * 0x85ebca6b >> 8
	}
	return low + int(bits)%(high-low+1)
}

func (b *builder) chance(oneIn int) bool { return b.between(1, oneIn) == oneIn }

func (b *builder) flag() int { return b.between(0, 1) }

func oneOf[T any](b *builder, choices ...T) T { return choices[b.between(0, len(choices)-1)] }

func (b *builder) shuffled(n int) (order []int) {
	for k := range n {
		order = slices.Insert(order, b.between(0, k), k)
	}
	return order
}

func (b *builder) name() string {
	b.names++
	return fmt.Sprint("v", b.names)
}

// node adds a node with one output.
func (b *builder) node(format string, args ...any) value { return b.nodeOf(1, format, args...)[0] }

// nodeOf adds a node if it works in every call, and its results are small and mostly known.
func (b *builder) nodeOf(outputs int, format string, args ...any) []value {
	results, visible := times(outputs, func(int) value { return value{name: b.name()} }), b.visible()
	line := join(results) + " = " + strings.ReplaceAll(fmt.Sprintf(format, args...), "<>", "")
	m := onnxtest.Parse(fmt.Sprintf("<opset: %d> (%s) => (%s) {%s}%s", b.opset, join(visible), join(results), line, strings.Join(b.functions, "")))
	for c := range calls {
		got, err := onnxref.Eval(m, mapped(visible, func(v value) *onnxref.Value { return v.in[c] })...)
		need(err == nil)
		for k, v := range got {
			results[k].in[c] = v
			need(v.Len() <= b.maxCells() && v.Unknown() <= v.Len()/4 && len(v.Shape) <= maxRank && len(v.Shape) == results[k].rank())
		}
	}
	b.lines, b.scope = append(b.lines, line), append(b.scope, results...)
	return results
}

func (b *builder) visible() []value { return slices.Concat(b.given, b.scope) }

// since returns the text if the opset has what it needs, and else nothing.
func (b *builder) since(opset int, format string, args ...any) string {
	if b.opset < opset {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// attributes writes a list of attributes without the empty ones.
func attributes(items ...string) string {
	return "<" + join(slices.DeleteFunc(items, func(s string) bool { return s == "" })) + ">"
}

// maybe returns the text half of the time.
func (b *builder) maybe(format string, args ...any) string {
	return oneOf(b, "", fmt.Sprintf(format, args...))
}

// negated returns an axis, which from opset 11 may count from the end.
func (b *builder) negated(axis, rank int) int {
	if b.opset >= 11 && b.chance(2) {
		return axis - rank
	}
	return axis
}

func (b *builder) axis(rank int) int { return b.negated(b.between(0, rank-1), rank) }

func (b *builder) axes(rank int) []int {
	return mapped(b.shuffled(rank)[:b.between(1, rank)], func(axis int) int { return b.negated(axis, rank) })
}

// withAxes adds an operator whose axes became an input at some opset.
func (b *builder) withAxes(op string, inputSince int, x value, axes []int, more ...string) value {
	if b.opset >= inputSince {
		return b.node("%s%s(%v, %s)", op, attributes(more...), x, list(axes...))
	}
	return b.node("%s%s(%v)", op, attributes(append(more, "axes="+list(axes...))...), x)
}
