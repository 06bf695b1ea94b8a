package onnx

import (
	"errors"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/ndarray"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/status"
)

// The branches of an If may give different ranks: PyTorch exports squeeze(axis) as a test of whether that size is 1.
// The graph's values have one rank, so such an If is forked: what follows it is built inside each branch, which
// compilers call tail duplication. Usually only one of the two is then valid, and the test becomes a check.

var (
	errRanksDiffer = errors.New("the ranks of its results depend on the data or on a dynamic size")
	errNextFork    = errors.New("a speculative build of a branch has reached the next fork")
)

// branch builds an If and what follows it.
func (s *scope) branch(n *onnxpb.Node, c *operator.Call, rest continuation) []operator.Value {
	test, then, otherwise := c.Branches()
	if !s.forked[n] && !test.IsTrue() && !test.IsFalse() {
		var results []operator.Value
		switch err := s.b.Try(func() { results = s.merge(n, test, then, otherwise, done, false) }); {
		case err == nil:
			return rest(results)
		case !errors.Is(err, errRanksDiffer):
			panic(err)
		}
		s.forked[n] = true
	}
	if s.speculating && !test.IsTrue() && !test.IsFalse() {
		s.fail(n, status.Unimplemented, "%w", errNextFork)
	}
	return s.merge(n, test, then, otherwise, rest, true)
}

// merge builds both branches, each with what follows it. If one is not valid, taking it is an error at run time, and
// the other is built again without a branch. The first build is speculative: it stops at the next fork, or each
// fork would double the work.
func (s *scope) merge(n *onnxpb.Node, test ndarray.Bool, then, otherwise *onnxpb.Graph, rest continuation, speculate bool) []operator.Value {
	build := func(g *onnxpb.Graph) []operator.Value { return s.inner().graph(g, nil, rest) }
	switch {
	case test.IsTrue():
		return build(then)
	case test.IsFalse():
		return build(otherwise)
	}
	var packing operator.Packing
	faults, wasSpeculating, unfinished := map[*onnxpb.Graph]error{}, s.speculating, false
	arm := func(g *onnxpb.Graph) func() []ndarray.Array {
		return func() []ndarray.Array {
			var results []operator.Value
			s.speculating = wasSpeculating || speculate
			err := s.b.Try(func() { results = build(g) })
			s.speculating = wasSpeculating
			switch s.at(n); {
			case err == nil:
				return packing.Pack(s.b, results)
			case errors.Is(err, status.InvalidArguments):
				faults[g] = err
			case speculate && errors.Is(err, errNextFork):
				unfinished = true
			default:
				panic(err)
			}
			return nil
		}
	}
	results, ok := s.b.If(test, arm(then), arm(otherwise))
	switch {
	case faults[then] != nil && faults[otherwise] != nil:
		panic(faults[then])
	case faults[then] != nil:
		s.b.Require(test.Not(), "these inputs take then_branch, which leads to an error: %v", faults[then])
		return build(otherwise)
	case faults[otherwise] != nil:
		s.b.Require(test, "these inputs take else_branch, which leads to an error: %v", faults[otherwise])
		return build(then)
	case unfinished:
		return s.merge(n, test, then, otherwise, rest, false)
	case !ok:
		s.fail(n, status.Unimplemented, "%w", errRanksDiffer)
	}
	return packing.Unpack(s.b, results)
}
