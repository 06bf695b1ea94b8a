package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/measure"
)

// mostKernelsShown keeps the table of a model, which has hundreds of kernels, to a screen.
const mostKernelsShown = 20

// writeModelTiming lists the slowest kernels, each with its main node.
func writeModelTiming(w io.Writer, t *measure.Timing) error {
	kernels := slices.SortedStableFunc(slices.Values(t.Kernels), func(a, b measure.Kernel) int { return cmp.Compare(b.Seconds, a.Seconds) })
	shown := min(len(kernels), mostKernelsShown)
	table := newTable(w)
	fmt.Fprintln(table, "KERNEL\tTEMPLATE\tRUNS\tTIME\tGB/s\tGFLOP/s\tNODE")
	for _, k := range kernels[:shown] {
		node, _ := k.Group.MainPos().Node()
		fmt.Fprintf(table, "%s\t%s\t%.6g\t%s\t%s\n", k.Group.Name(), k.Group.Template, k.Runs, rates(k.Work), node)
	}
	if rest := kernels[shown:]; len(rest) > 0 {
		var sum measure.Work
		for _, k := range rest {
			sum = measure.Work{Seconds: sum.Seconds + k.Seconds, Bytes: sum.Bytes + k.Bytes, Flops: sum.Flops + k.Flops}
		}
		fmt.Fprintf(table, "%d more\t\t\t%s\t-\n", len(rest), rates(sum))
	}
	fmt.Fprintf(table, "whole call\t\t\t%s\t-\n", rates(t.Call))
	return table.Flush()
}

// writeNodeProfile lists the time of each operator, and then of each node.
func writeNodeProfile(w io.Writer, t *measure.Timing) error {
	nodes := t.ByNode()
	total, seconds, counts := 0.0, map[string]float64{}, map[string]int{}
	for _, n := range nodes {
		total += n.Seconds
		seconds[n.Operator] += n.Seconds
		counts[n.Operator]++
	}
	part := func(seconds float64) string {
		return fmt.Sprintf("%.1f%%\t%s", 100*measure.Work{Seconds: total}.Rate(seconds), shortDuration(seconds))
	}
	table := newTable(w)
	fmt.Fprintln(table, "\nSHARE\tTIME\tOPERATOR\tNODES")
	slowestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(seconds[b], seconds[a]), cmp.Compare(a, b)) }
	for _, operator := range slices.SortedFunc(maps.Keys(seconds), slowestFirst) {
		fmt.Fprintf(table, "%s\t%s\t%d\n", part(seconds[operator]), plainOrQuoted(operator), counts[operator])
	}
	fmt.Fprintln(table, "\nSHARE\tTIME\tOPERATOR\tNODE\tKERNELS")
	for _, n := range nodes {
		kernels := cmp.Or(strings.Join(n.Kernels, " "), "-")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", part(n.Seconds), plainOrQuoted(n.Operator), plainOrQuoted(n.Name), kernels)
	}
	return table.Flush()
}
