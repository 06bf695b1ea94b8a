// Package ndarray builds a graph from arrays that behave as NumPy's do, which is how ONNX's operators are specified.
// An [Array] has an exact rank, from 0. Axes and indices count from 0, and a size that is 1 only at run time broadcasts.
//
// Sizes are symbolic integers. A small array that is computed from sizes, as exporters compute shapes, gives them
// back: see [Array.Ints].
//
// Every method checks its arguments, now or at run time, so that no use of them makes a kernel leave its operands.
// It fails as package infer does.
package ndarray

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
)

// Builder makes the arrays of one function.
type Builder struct {
	infer  *infer.Builder
	g      *graph.Builder
	scopes []scope // one for each open block

	hints Hints
	// joined holds, for each size that dynamic sizes broadcast to, those sizes.
	joined map[Int][]Int

	loopDepth  int
	innerLoops map[loopSite][]phi
}

// scope holds what is known inside one block, and not after it.
type scope struct {
	sizes     map[*graph.Node]bool // integers that are not negative
	equal     map[Int]Int          // for an integer that was checked to equal another, that one
	cells     map[*graph.Node]symbolic
	lifted    map[*graph.Node]Int
	stretched map[stretch]Array
}

// NewBuilder returns a builder that adds to b's innermost block. It adds to the hints, which may be nil.
func NewBuilder(b *infer.Builder, hints Hints) *Builder {
	return &Builder{infer: b, g: b.Graph, scopes: []scope{newScope()}, hints: hints, joined: map[Int][]Int{}, innerLoops: map[loopSite][]phi{}}
}

func newScope() scope {
	return scope{
		sizes: map[*graph.Node]bool{}, equal: map[Int]Int{},
		cells: map[*graph.Node]symbolic{}, lifted: map[*graph.Node]Int{}, stretched: map[stretch]Array{},
	}
}

func (b *Builder) scope() *scope { return &b.scopes[len(b.scopes)-1] }

// IsConditional reports whether the innermost block is a branch or a loop that this builder opened.
func (b *Builder) IsConditional() bool { return len(b.scopes) > 1 }

// lookup finds a key in one of the maps of the open scopes.
func lookup[K comparable, V any](b *Builder, in func(*scope) map[K]V, key K) (value V, found bool) {
	for i := range slices.Backward(b.scopes) {
		if value, found = in(&b.scopes[i])[key]; found {
			break
		}
	}
	return value, found
}

func (b *Builder) open() {
	b.infer.Open()
	b.scopes = append(b.scopes, newScope())
}

func (b *Builder) close(results ...*graph.Node) *graph.Block {
	b.scopes = b.scopes[:len(b.scopes)-1]
	return b.infer.Close(results...)
}

// Spend accounts for steps of work. A loop whose length the input chooses calls it, so that the limits hold.
func (b *Builder) Spend(steps int) { b.infer.Spend(steps) }

// Fail stops the build with an InvalidArguments error. The format has the verbs %v and %q alone. An Array prints as its
// type.
func (b *Builder) Fail(format string, args ...any) {
	b.FailWith(status.InvalidArguments, format, args...)
}

// FailWith is [Builder.Fail] for any status.
func (b *Builder) FailWith(code status.Status, format string, args ...any) {
	b.infer.FailWith(code, "%s", message(format, args).String())
}

// Require fails unless the condition holds: now if it is known, and otherwise at run time. The message is as for
// [Builder.Fail], and shows the values that its sizes have then.
func (b *Builder) Require(holds Bool, format string, args ...any) {
	if !holds.IsTrue() {
		b.infer.Require(holds.node, message(format, args))
	}
}

func message(format string, args []any) infer.Message {
	var parts []any
	shape := func(sizes []Int) {
		parts = append(parts, "[")
		for i, size := range sizes {
			if i > 0 {
				parts = append(parts, ", ")
			}
			parts = append(parts, size.size())
		}
		parts = append(parts, "]")
	}
	for _, arg := range args {
		before, after, _ := strings.Cut(format, "%")
		parts, format = append(parts, before), after[1:]
		switch arg := arg.(type) {
		case Int:
			parts = append(parts, arg.size())
		case []Int:
			shape(arg)
		case Array:
			if parts = append(parts, arg.elem.String()); arg.rank > 0 {
				shape(arg.Shape())
			}
		default:
			parts = append(parts, fmt.Sprintf("%"+after[:1], arg))
		}
	}
	parts = append(parts, format)
	return infer.Messagef(strings.Repeat("%s", len(parts)), parts...)
}
