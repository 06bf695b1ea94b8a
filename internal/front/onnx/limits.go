package onnx

import (
	"cmp"

	"github.com/opcc/opcc/internal/front/infer"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

const (
	// DefaultMaxNodes counts the nodes that are pruned too. A transformer takes about 500 for each layer.
	DefaultMaxNodes = 1_000_000
	// stepsPerNode bounds, with that, the work that makes no node.
	stepsPerNode = 20
	stepsPerPoll = 1 << 12
)

// limits is the [infer.Host] of a model.
type limits struct {
	Options
	b     *infer.Builder
	steps int
}

// Spend implements [infer.Host].
func (l *limits) Spend(steps int) {
	most, polls := cmp.Or(l.MaxNodes, DefaultMaxNodes), l.steps/stepsPerPoll
	if l.steps += steps; l.b.Graph.Len() > most || l.steps/stepsPerNode > most {
		l.b.FailWith(status.OutOfMemory, "the model is past the limit of %d operations", most)
	}
	if l.steps/stepsPerPoll > polls && l.Stopped != nil {
		if err := l.Stopped(l.b.Graph.Pos); err != nil {
			panic(err)
		}
	}
}

// Reserve implements [infer.Host]. A model's constants are counted as they are read.
func (*limits) Reserve(int, int, tensor.Type) {}

// Context implements [infer.Host].
func (*limits) Context() string { return "" }
