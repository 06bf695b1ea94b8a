package compiler

import (
	"bytes"
	"hash/maphash"

	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

// distinctConstants holds one of each constant of a plan. Importing and folding work on one call of a model at a time, so
// each call would otherwise keep its own copy of every weight that they convert, reshape or scale.
type distinctConstants map[constantContent]tensor.Tensor

type constantContent struct {
	typ  graph.Type
	hash uint64
}

var contentSeed = maphash.MakeSeed()

// share gives each constant of f the memory of the first that equals it, and returns f. A nil receiver does nothing.
func (d distinctConstants) share(f *graph.Func) *graph.Func {
	if d == nil {
		return f
	}
	for _, n := range f.Body.Nodes {
		if n.Op != graph.Const || n.Type.IsScalar() || n.IsSparseConst() {
			continue
		}
		key := constantContent{n.Type, maphash.Bytes(contentSeed, n.Value.Bytes())}
		if first, found := d[key]; !found {
			d[key] = n.Value
		} else if bytes.Equal(first.Bytes(), n.Value.Bytes()) {
			n.Value = first
		}
	}
	return f
}
