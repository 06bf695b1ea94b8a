package onnx

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/front/onnx/operator"
	"github.com/opcc/opcc/status"
)

// The limits on a model, beside those of package onnxfile.
const (
	MaxNodes     = 500_000 // once its functions are inlined
	MaxCallDepth = 100
)

// supportCheck finds the operators that are not supported, and the size of the model once its functions are inlined.
type supportCheck struct {
	*Model
	sizes       map[*onnxpb.Function]extent // with -1 nodes for one that is in progress
	unsupported []*unsupportedOp
	index       map[string]*unsupportedOp
}

// extent is a number of nodes, and how deep their calls nest.
type extent struct{ nodes, depth int }

// unsupportedOp is an operator that is not supported.
type unsupportedOp struct {
	what  string
	first *onnxpb.Node
	uses  int
}

func (m *Model) checkSupport() {
	s := supportCheck{Model: m, sizes: map[*onnxpb.Function]extent{}, index: map[string]*unsupportedOp{}}
	if s.nodes(m.proto.GetGraph().GetNode(), m.opsets, 0); len(s.unsupported) == 0 {
		return
	}
	var list strings.Builder
	for _, g := range s.unsupported {
		node, _ := m.pos(g.first).Node()
		fmt.Fprintf(&list, "\n  %s, at the node %q", g.what, node.Name)
		if g.uses > 1 {
			fmt.Fprintf(&list, " and %d more", g.uses-1)
		}
	}
	panic(status.Errorf(status.Unimplemented, "%s has operators that are not supported:%s", m.File.Name, list.String()))
}

func (s *supportCheck) nodes(nodes []*onnxpb.Node, versions opsets, depth int) (total extent) {
	add := func(n *onnxpb.Node, e extent) {
		if total = (extent{total.nodes + e.nodes, max(total.depth, e.depth)}); total.nodes > MaxNodes {
			s.fail(n, status.OutOfMemory, "the model is past the limit of %d nodes once its functions are inlined", MaxNodes)
		}
	}
	for _, n := range nodes {
		add(n, extent{nodes: 1})
		for g := range subgraphs(n) {
			add(n, s.nodes(g.GetNode(), versions, depth))
		}
		if f := s.function(n); f != nil {
			add(n, s.call(n, f, depth))
		} else if what := unsupported(n, versions); what != "" {
			if s.index[what] == nil {
				s.index[what] = &unsupportedOp{what: what, first: n}
				s.unsupported = append(s.unsupported, s.index[what])
			}
			s.index[what].uses++
		}
	}
	return total
}

func (s *supportCheck) call(n *onnxpb.Node, f *onnxpb.Function, depth int) extent {
	size, known := s.sizes[f]
	if size.nodes < 0 {
		s.fail(n, status.InvalidArguments, "the function %q calls itself", f.GetName())
	}
	if !known && depth < MaxCallDepth {
		s.sizes[f] = extent{nodes: -1}
		size = s.nodes(f.GetNode(), s.opsetsIn(f), depth+1)
		s.sizes[f] = size
	}
	if size.depth++; depth+size.depth > MaxCallDepth {
		s.fail(n, status.OutOfMemory, "calls of functions nest more than %d deep", MaxCallDepth)
	}
	return size
}

// unsupported says what a node needs that the table lacks, if anything.
func unsupported(n *onnxpb.Node, versions opsets) string {
	domain, name := domainName(n.GetDomain()), cmp.Or(spell(n.GetOpType()), "an operator without a name")
	if domain != "" {
		name = spell(domain) + "." + name
	}
	version, imported := versions[domain]
	switch meanings := operator.Versions(domain, n.GetOpType()); {
	case len(meanings) == 0:
		return name
	case !imported:
		return name + " without an opset for its domain"
	case operator.Lookup(domain, n.GetOpType(), version) == nil:
		return fmt.Sprintf("%s in opset %d (%d to %d are supported)", name, version, meanings[0].Since, meanings[len(meanings)-1].Until)
	}
	return ""
}
