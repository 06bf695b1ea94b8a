package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/graph"
)

// withPlanNames returns a model's function with names that a plan can declare. In a model, sizes, inputs and outputs may
// share names, and those may hold any bytes.
func withPlanNames(f *graph.Func) *graph.Func {
	g, taken := *f, map[string]bool{}
	distinct := func(name string) string {
		name = cmp.Or(legalName(name), "unnamed")
		for base, i := name, 2; taken[name] || isPredeclared(name); i++ {
			name = base + "_" + strconv.Itoa(i)
		}
		taken[name] = true
		return name
	}
	g.Params, g.Results = slices.Clone(f.Params), slices.Clone(f.Results)
	for i := range g.Results {
		g.Results[i].Name = distinct(g.Results[i].Name)
	}
	results := taken
	taken = map[string]bool{} // a result may have the name of a parameter
	for i := range g.Params {
		g.Params[i].Name = distinct(g.Params[i].Name)
	}
	for name := range results {
		taken[name] = true
	}
	g.Sizes = mapped(f.Sizes, distinct)
	return &g
}

func isPredeclared(name string) bool {
	_, found := syntax.Predeclared[name]
	return found && name != "pi" // which no printed literal uses
}

// legalName returns a name that is short enough, without what even backquotes cannot hold.
func legalName(name string) string {
	const longest = syntax.MaxNameBytes/2 - 16 // backquotes are doubled, and a number may follow
	return strings.ReplaceAll(strings.ToValidUTF8(name[:min(len(name), longest)], "_"), "\r", "_")
}

// modelDeclarations lists a model's inputs or outputs in their own ranks. A size that is computed is left open, since the
// checks that guard it come later.
func (p *printer) modelDeclarations(decls []graph.Decl) string {
	size := func(s graph.Size) string {
		if s.Known() || s.Node.Op == graph.Param {
			return p.size(s)
		}
		return "?"
	}
	return strings.Join(mapped(decls, func(d graph.Decl) string {
		text := syntax.QuoteName(d.Name) + ": " + d.Elem().String()
		if d.Matrix {
			text += listText(d.Type.Shape()[:d.Rank()], size)
		}
		return text
	}), ", ")
}

// provenance returns a comment that names the part of a model that a node comes from, if any.
func provenance(n *graph.Node) string {
	if node, inModel := n.Pos.Node(); inModel {
		return " # " + node.String()
	}
	return ""
}
