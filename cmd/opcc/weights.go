package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/tensor"
)

// weightsFlag is the value of --weights-as.
type weightsFlag string

func weightTypeNames() []string { return mapped(compiler.WeightTypes(), tensor.Type.String) }

func (f *weightsFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "weights-as", "store large weights in a narrower `type`, at some loss of accuracy: "+strings.Join(weightTypeNames(), ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("weights-as", cobra.FixedCompletions(weightTypeNames(), cobra.ShellCompDirectiveNoFileComp)))
}

func (f *weightsFlag) Type() string { return "string" }

func (f *weightsFlag) String() string { return string(*f) }

func (f *weightsFlag) Set(name string) error {
	if !slices.Contains(weightTypeNames(), name) {
		return fmt.Errorf("it must be one of %s", strings.Join(weightTypeNames(), ", "))
	}
	*f = weightsFlag(name)
	return nil
}

// writeSavings says what the flag has saved, if it was given.
func (f *weightsFlag) writeSavings(w io.Writer, s compiler.Savings) {
	megabytes := func(bytes int64) string { return fmt.Sprintf("%.4g MB", float64(bytes)/1e6) }
	switch {
	case *f == "":
	case s.Before == 0:
		fmt.Fprintf(w, "weights as %s: there are no large ones that this would make smaller\n", *f)
	default:
		fmt.Fprintf(w, "weights as %s: %s in place of %s, which saves %s (%.0f%%)\n",
			*f, megabytes(s.After), megabytes(s.Before), megabytes(s.Before-s.After), 100*(1-float64(s.After)/float64(s.Before)))
	}
}

// writeErrors lists how far the results of a function with narrow weights are from those of the original.
func writeErrors(ctx context.Context, w io.Writer, narrow, original *callee, args []tensor.Tensor) error {
	got, err := narrow.Run(ctx, args...)
	if err != nil {
		return err
	}
	want, err := original.Run(ctx, args...)
	if err != nil {
		return err
	}
	table := newTable(w)
	fmt.Fprintln(table, "\nRESULT\tERROR AGAINST f32\tLARGEST")
	for i, result := range narrow.Results() {
		fmt.Fprintf(table, "%s\t%s\n", plainOrQuoted(result.Name), difference(got[i], want[i]))
	}
	return table.Flush()
}

// difference returns two columns of a report: the relative error in the norm, and the largest error. For cells that are
// not floats it counts those that differ.
func difference(got, want tensor.Tensor) string {
	switch {
	case !slices.Equal(got.Shape(), want.Shape()):
		return "its shape differs\t-"
	case got.Type() == tensor.String:
		return countDifferences(tensor.Cells[string](got), tensor.Cells[string](want))
	case !got.Type().IsFloat():
		return countDifferences(tensor.Cells[int64](got.Convert(tensor.Int64)), tensor.Cells[int64](want.Convert(tensor.Int64)))
	}
	var errors, cells, largest float64
	narrow := got.Dense().Convert(tensor.Float64).Float64s()
	for i, x := range want.Dense().Convert(tensor.Float64).Float64s() {
		if x-x == 0 {
			cells = math.Hypot(cells, x)
		}
		if y := narrow[i]; y != x && !(math.IsNaN(x) && math.IsNaN(y)) {
			errors, largest = math.Hypot(errors, y-x), max(largest, math.Abs(y-x))
		}
	}
	if errors == 0 {
		return "0\t0"
	}
	return fmt.Sprintf("%.2g of its norm\t%.2g", errors/cells, largest)
}

func countDifferences[T comparable](got, want []T) string {
	count := 0
	for i := range want {
		if got[i] != want[i] {
			count++
		}
	}
	return fmt.Sprintf("%d of %d cells differ\t-", count, len(want))
}
