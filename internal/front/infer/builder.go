// Package infer is the shape and type inference stage. A front end calls its [Builder] with operations on [Value]s,
// and gets graph nodes. It infers shapes and element types, broadcasts, and checks what [graph.Builder] takes on
// trust.
//
// A condition on sizes that it cannot prove becomes a Check node. One that is certainly false causes a panic with a
// *status.Error at the builder's position, which [Catch] turns into an error.
package infer

import (
	"cmp"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// Host is the front end, which enforces the limits. Spend and Reserve may fail, as [Builder.Fail] does.
type Host interface {
	// Spend accounts for steps of work that may make no node.
	Spend(steps int)
	// Reserve accounts for the memory of a constant matrix, or of a string of rows bytes.
	Reserve(rows, cols int, elem tensor.Type)
	// Context returns words to end a message with, such as the call that is being inlined.
	Context() string
}

// Builder builds one function. Errors are reported at the position of its Graph.
type Builder struct {
	Graph *graph.Builder
	// Spelling is how the user wrote the operation in progress, for messages.
	Spelling string
	// Speculative says that the function is recompiled for its actual operands if a check fails at run time.
	Speculative bool
	// Repacked may be shared with the builders of other functions, which then share their large 4-bit constants.
	Repacked Repacked

	host        Host
	open        int       // the depth of open blocks, which may never run
	counters    []counter // of the For loops in progress
	named       map[*graph.Node]bool
	varying     map[*graph.Node]bool // the sizes that a loop or a branch changes
	tentative   *error               // while [Builder.Tentatively] runs, the first refusal that it has put off
	nonNegative map[*graph.Node]bool
	ranges      map[*graph.Node]valueRange
	converted   map[*graph.Node]bool // whether a float matrix is the outcome of a conversion to int
	dictionary  []string
	codes       map[string]int32 // the inverse of dictionary
}

// NewBuilder returns a builder with the function's body open.
func NewBuilder(host Host) *Builder {
	return &Builder{
		Graph: graph.NewBuilder(), host: host, Repacked: Repacked{},
		named: map[*graph.Node]bool{}, varying: map[*graph.Node]bool{}, nonNegative: map[*graph.Node]bool{},
		ranges: map[*graph.Node]valueRange{}, converted: map[*graph.Node]bool{}, codes: map[string]int32{},
	}
}

// AssumeSize notes that an integer is not negative, and returns it as a size.
func (b *Builder) AssumeSize(n *graph.Node) graph.Size {
	b.nonNegative[n] = true
	return graph.SizeOf(n)
}

// DeclareSize is [Builder.AssumeSize] for a size that the user has named. Requiring two different named sizes to agree
// is a compile error, unless they have been checked to be equal.
func (b *Builder) DeclareSize(n *graph.Node) {
	b.named[n], b.nonNegative[n] = true, true
}

// Open starts the block of a branch or a loop.
func (b *Builder) Open() {
	if b.open++; b.open > syntax.MaxNesting {
		b.FailWith(status.OutOfMemory, "blocks nest more than %d deep once calls are inlined", syntax.MaxNesting)
	}
	b.Graph.Open()
}

// Close ends the innermost block.
func (b *Builder) Close(results ...*graph.Node) *graph.Block {
	b.open--
	return b.Graph.Close(results...)
}

// IsConditional reports whether the innermost block may never run.
func (b *Builder) IsConditional() bool { return b.open > 0 }

// Counting builds the body of a For, knowing that its index is less than count.
func (b *Builder) Counting(index, count *graph.Node, body func()) {
	b.counters = append(b.counters, counter{index, count})
	body()
	b.counters = b.counters[:len(b.counters)-1]
}

// Spend accounts for steps of work that may make no node.
func (b *Builder) Spend(steps int) { b.host.Spend(steps) }

// Subject names the operation in progress, for a message.
func (b *Builder) Subject() string { return cmp.Or(b.Spelling, "this") }

// Fail stops the build with an InvalidArguments error at the current position.
func (b *Builder) Fail(format string, args ...any) {
	b.FailWith(status.InvalidArguments, format, args...)
}

// FailWith is [Builder.Fail] for any status.
func (b *Builder) FailWith(code status.Status, format string, args ...any) {
	panic(b.errorf(code, format, args...))
}

func (b *Builder) errorf(code status.Status, format string, args ...any) error {
	err := status.Errorf(code, format, args...)
	err.Primitive = b.Graph.Pos.Primitive(b.Graph.Opcode)
	err.Message += b.host.Context()
	return err
}

// Tentatively builds a loop's body on the assumption that its variables keep their sizes. If build reports that they do
// not, what was refused merely for looking like a mistake is forgotten.
func (b *Builder) Tentatively(build func() (holds bool)) {
	var refusal error
	outer := b.tentative
	b.tentative = &refusal
	holds := build()
	if b.tentative = outer; holds && refusal != nil {
		b.refuse(refusal)
	}
}

// refuse fails, once the assumptions of the loops in progress are known to hold.
func (b *Builder) refuse(err error) {
	if b.tentative == nil {
		panic(err)
	}
	*b.tentative = cmp.Or(*b.tentative, err)
}

// Catch turns the panic of [Builder.Fail] into an error, when it is deferred.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *status.Error:
		*err = r
	default:
		panic(r)
	}
}
