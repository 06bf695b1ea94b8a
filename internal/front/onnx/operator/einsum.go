package operator

import (
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/ir/graph"
)

var einsum = []row{{"Einsum", 12, "Inputs...:N", "equation!", contractAll}}

// labels names some axes. Each is a letter, or for an axis of the ellipsis its position from the end of that, from -1.
type labels []rune

// among returns the labels that are in others, or those that are not.
func (l labels) among(others labels, isIn bool) labels {
	return slices.DeleteFunc(slices.Clone(l), func(label rune) bool { return slices.Contains(others, label) != isIn })
}

// term is an operand of Einsum.
type term struct {
	x      array
	labels labels
}

// contractAll multiplies the operands into the first, one at a time. It prefers one that shares a label with the product
// so far, since an outer product would be large.
func contractAll(c *Call) array {
	terms, output := c.parseEquation()
	// needed returns the labels that must outlast a step, given the terms that take no part in it.
	needed := func(others []term) labels {
		all := slices.Clone(output)
		for _, t := range others {
			c.Spend(1)
			all = append(all, t.labels.among(all, false)...)
		}
		return all
	}
	product, rest := terms[0].diagonals(), terms[1:]
	for len(rest) > 0 {
		i := max(0, slices.IndexFunc(rest, func(t term) bool { return len(t.labels.among(product.labels, true)) > 0 }))
		next := rest[i].diagonals()
		rest = slices.Delete(rest, i, i+1)
		product = contract(product, next, needed(rest))
	}
	return product.keep(output).arranged(output)
}

// parseEquation returns the operands with their labels, and the labels of the result.
func (c *Call) parseEquation() (terms []term, output labels) {
	equation := strings.ReplaceAll(c.stringAttr("equation", ""), " ", "")
	left, right, isExplicit := strings.Cut(equation, "->")
	if count := strings.Count(left, ",") + 1; count != len(c.Inputs) {
		c.Fail("the equation has %v terms, but there are %v inputs", count, len(c.Inputs))
	}
	uses, ellipsis := map[rune]int{}, 0
	for i, text := range strings.Split(left, ",") {
		x := c.in(i)
		spanned := max(0, x.Rank()-len(strings.Replace(text, "...", "", 1)))
		t := term{x, c.parseLabels(text, spanned)}
		if len(t.labels) != x.Rank() {
			c.Fail("the term %q does not suit %v", text, x)
		}
		for _, label := range t.labels {
			uses[label]++
		}
		terms, ellipsis = append(terms, t), max(ellipsis, spanned)
	}
	if !isExplicit {
		right = "..."
		for letter := 'A'; letter <= 'z'; letter++ {
			if uses[letter] == 1 {
				right += string(letter)
			}
		}
	}
	output = c.parseLabels(right, ellipsis)
	for i, label := range output {
		if uses[label] == 0 || slices.Index(output, label) < i {
			c.Fail("the output's label %q must be in an input, and in the output once", label)
		}
	}
	return terms, output
}

// parseLabels reads a term in which an ellipsis would stand for so many axes.
func (c *Call) parseLabels(text string, spanned int) labels {
	if len(text) > graph.MaxRank+len("...") {
		c.Fail("a term of the equation has more than %v axes", graph.MaxRank)
	}
	before, after, hasEllipsis := strings.Cut(text, "...")
	if strings.ContainsFunc(before+after, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }) {
		c.Fail("the term %q must be letters, with at most one ellipsis", text)
	}
	l := labels(before)
	for i := -spanned; hasEllipsis && i < 0; i++ {
		l = append(l, rune(i))
	}
	return append(l, labels(after)...)
}

// axes returns the positions of some labels, all of which t has.
func (t term) axes(l labels) []int {
	axes := make([]int, len(l))
	for i, label := range l {
		axes[i] = slices.Index(t.labels, label)
	}
	return axes
}

func (t term) sizes(l labels) []integer { return graph.Permuted(t.x.Shape(), t.axes(l)) }

// diagonals leaves one axis for each label.
func (t term) diagonals() term {
	for second, label := range t.labels {
		first := slices.Index(t.labels, label)
		if first == second {
			continue
		}
		x := t.x.MoveAxis(second, first+1)
		size := x.Builder().Agree(x.Dim(first), x.Dim(first+1), "the axes of %v that have the label %q differ in size", t.x, label)
		x = x.Merge(first, first+2).Strided(first, 0, size, size.Add(1))
		return term{x, slices.Delete(slices.Clone(t.labels), second, second+1)}.diagonals()
	}
	return t
}

// keep sums along the axes of all other labels.
func (t term) keep(needed labels) term {
	if summed := t.axes(t.labels.among(needed, false)); len(summed) > 0 {
		return term{t.x.Sum(summed...).Squeeze(summed...), t.labels.among(needed, true)}
	}
	return t
}

// arranged returns the cells with their axes in an order, and with the size 1 for a label that t lacks.
func (t term) arranged(order labels) array {
	x := t.x.Transpose(t.axes(order.among(t.labels, true))...)
	for axis, label := range order {
		if !slices.Contains(t.labels, label) {
			x = x.Unsqueeze(axis)
		}
	}
	return x
}

// contract multiplies two terms, and sums along the labels that are not needed.
func contract(p, q term, needed labels) term {
	p, q = p.keep(slices.Concat(needed, q.labels)), q.keep(slices.Concat(needed, p.labels))
	shared, rows, columns := p.labels.among(q.labels, true), p.labels.among(q.labels, false), q.labels.among(p.labels, false)
	batch, inner := shared.among(needed, true), shared.among(needed, false)
	if len(inner) == 0 {
		all := slices.Concat(p.labels, columns)
		return term{p.arranged(all).Mul(q.arranged(all)), all}
	}
	depth := p.x.Builder().BroadcastShapes(p.sizes(inner), q.sizes(inner))
	n := len(batch)
	left := p.arranged(slices.Concat(batch, rows, inner)).BroadcastTo(p.sizes(batch), p.sizes(rows), depth)
	right := q.arranged(slices.Concat(batch, inner, columns)).BroadcastTo(q.sizes(batch), depth, q.sizes(columns))
	y := left.Merge(n+len(rows), left.Rank()).Merge(n, n+len(rows)).MatMul(right.Merge(n+len(inner), right.Rank()).Merge(n, n+len(inner)))
	return term{y.Reshape(y.Shape()[:n], p.sizes(rows), q.sizes(columns)), slices.Concat(batch, rows, columns)}
}
