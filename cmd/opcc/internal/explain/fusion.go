package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/fused"
	"github.com/opcc/opcc/internal/ir/graph"
)

// Fusion lists each function's kernels in the order in which they run, among its control flow and library calls.
func Fusion(prog *compiler.Program) string {
	var reports []string
	for _, f := range prog.Funcs {
		r := &fusionReport{namer: newNamer(f.Fused)}
		r.line("%s: %s", signature(f.Fused.Func), count(len(f.Fused.Groups), "kernel"))
		r.block(f.Fused.Body)
		reports = append(reports, r.text.String())
	}
	return strings.Join(reports, "\n")
}

type fusionReport struct {
	*namer
	text  strings.Builder
	depth int
}

func (r *fusionReport) line(format string, args ...any) {
	fmt.Fprintf(&r.text, "%s%s\n", strings.Repeat("  ", r.depth), fmt.Sprintf(format, args...))
}

func (r *fusionReport) block(b *graph.Block) {
	r.depth++
	for _, step := range r.f.Steps[b] {
		switch n := step.Node; {
		case step.Group != nil:
			k := Kernel{r.f, step.Group}
			r.line("kernel %s", k.heading())
			for _, fact := range r.facts(k) {
				r.line("  %-8s %s", fact.Topic, fact.Text)
			}
		case n.Op == graph.Library:
			r.line("library call %s, %s", n.Text, place(n.Pos))
		case n.Op.IsControl():
			r.control(n)
		}
	}
	r.depth--
}

func (r *fusionReport) control(n *graph.Node) {
	r.line("%s, %s", operation(n), place(n.Pos))
	for i, b := range n.Blocks {
		if i > 0 && len(r.f.Steps[b]) > 0 {
			r.line("else")
		}
		r.block(b)
	}
}

// fact is one line about a kernel.
type fact struct{ Topic, Text string }

func (v *namer) facts(k Kernel) (facts []fact) {
	add := func(topic, text string) {
		if text != "" {
			facts = append(facts, fact{topic, text})
		}
	}
	add("fuses", strings.Join(opcodes(k.Nodes), " "))
	for _, o := range k.Operands {
		if o.Role == fused.MatrixIn || o.Role == fused.ScalarIn {
			add("reads", v.input(k, o.Node))
		}
	}
	for i, s := range k.Stages {
		add(fmt.Sprint("stage ", i+1), v.stage(k, s))
	}
	for _, o := range k.stores() {
		add("stores", v.value(o.Node)+", because "+o.Why)
	}
	add("scratch", v.scratch(k.Regions))
	return facts
}

func (v *namer) input(k Kernel, n *graph.Node) string {
	if n.Op != graph.Const {
		return v.value(n)
	}
	for _, product := range k.Nodes {
		if k.Packed[product] == n {
			side, _ := fused.ProductOperand(product, 1)
			return v.value(fused.Unwidened(side)) + ", a constant, packed at compile time"
		}
	}
	return v.value(n) + ", a constant"
}

func (v *namer) stage(k Kernel, s *fused.Stage) string {
	loop := string(s.Kind)
	switch {
	case k.Flat:
		loop = "over all cells"
	case s.InRegisters:
		loop = "in its registers"
	case s.Kind == fused.RowSweep:
		loop += " of " + v.size(s.Width)
	}
	return loop + ": " + join(s.Nodes, func(n *graph.Node) string {
		step := operation(n)
		if s.Kind == fused.ColumnSweep && n.Op.IsAggregate() && n.Axis == graph.EachRow {
			step = "finish " + step
		}
		if n.Name != "" && slices.Contains(s.Stores, n) {
			step += " -> " + v.name(n)
		}
		return step
	})
}
