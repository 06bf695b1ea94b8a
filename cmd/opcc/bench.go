package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/cmd/opcc/internal/explain"
	"github.com/opcc/opcc/cmd/opcc/internal/measure"
	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/internal/ir/graph"
	"github.com/opcc/opcc/tensor"
)

type benchOptions struct {
	callOptions
	duration time.Duration
	profile  bool
}

func benchCommand() *cobra.Command {
	var o benchOptions
	cmd := &cobra.Command{
		Use:   "bench PLAN|MODEL",
		Short: "Time a function and each of its kernels",
		Long: `Bench calls a function again and again, and reports the time, GB/s and GFLOP/s of each kernel.
Matrices that no --in gives are filled with seeded random numbers between 0 and 1. A model gets a batch of one.
With --weights-as it also reports how far each result is from what the original weights give.`,
		Example: `  opcc bench softmax.ir --size n=4096 --size d=512 --threads 1
  opcc bench digits.ir --in X=images.npy --profile
  opcc bench model.onnx --size sequence=16 --profile`,
		Args:              requireOnePlan,
		ValidArgsFunction: completeFiles("ir", "onnx"),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.bench(cmd, args[0]) },
	}
	o.register(cmd)
	o.source.sizes.register(cmd, "a size of the random arguments, as `NAME=N`; a model is compiled for it")
	o.source.weightsAs.register(cmd)
	cmd.Flags().DurationVar(&o.duration, "time", time.Second, "how long to time the kernels, and then whole calls")
	cmd.Flags().BoolVar(&o.profile, "profile", false, "print the plan with each line's share of the time, or a model's time by node")
	return cmd
}

func (o *benchOptions) bench(cmd *cobra.Command, path string) error {
	if o.duration <= 0 {
		return usagef("--time must be more than 0")
	}
	flags := o.source
	if !onnxfile.IsModelName(path) {
		flags.sizes = sizeFlag{}
	}
	f, err := o.load(cmd.Context(), path, flags, io.Discard)
	if err != nil {
		return err
	}
	args, err := o.arguments(cmd.Context(), f)
	if err != nil {
		return err
	}
	timing, profile, err := o.measure(cmd.Context(), f, args)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	o.writeHeading(out, f, args)
	if err := scalar.Choose(f.declared.IsModel, writeModelTiming, writeTiming)(out, timing); err != nil {
		return err
	}
	if flags.weightsAs != "" {
		flags.weightsAs = ""
		original, err := o.load(cmd.Context(), path, flags, io.Discard)
		if err == nil {
			err = writeErrors(cmd.Context(), out, f, original, args)
		}
		if err != nil {
			return err
		}
	}
	if o.profile && !f.declared.IsModel {
		err = writeProfile(out, f.compiled, f.program.Backend(), profile)
	}
	if err == nil && o.profile && (f.declared.IsModel || len(timing.ByNode()) > 0) { // a plan may call a model
		err = writeNodeProfile(out, timing)
	}
	if err != nil {
		return err
	}
	return profileArtifact(o.cpuProfile).write(cmd.Context(), profile)
}

// measure times the kernels, and then whole calls. Only the calls are profiled, so that reading the clock is not in the profile.
func (o *benchOptions) measure(ctx context.Context, f *callee, args []tensor.Tensor) (*measure.Timing, []byte, error) {
	defer showProgress("timing " + f.Name())()
	frame := f.NewFrame()
	for i, arg := range args {
		if err := frame.SetArg(i, arg); err != nil {
			return nil, nil, err
		}
	}
	call := func(ctx context.Context) error { return f.Call(ctx, frame) }
	timing, err := measure.Kernels(ctx, call, o.duration)
	if err != nil {
		return nil, nil, err
	}
	profile, err := profiled(o.profile && !f.declared.IsModel || o.cpuProfile != "", func() (err error) {
		timing.Call.Seconds, err = measure.Seconds(ctx, call, o.duration)
		return err
	})
	return timing, profile, err
}

// arguments returns the given arguments, and generates the others.
func (o *benchOptions) arguments(ctx context.Context, f *callee) ([]tensor.Tensor, error) {
	given, err := o.inputs(ctx, f)
	if err != nil {
		return nil, err
	}
	sizes, err := o.source.sizes.values()
	if err != nil {
		return nil, err
	}
	given.mayBePartial = true
	args, err := f.arguments(given, &inputFiles{})
	if err != nil {
		return nil, err
	}
	if f.declared.IsModel {
		return measure.CompleteModel(f.declared, args, func(args []tensor.Tensor) error {
			_, err := f.Run(ctx, args...)
			return err
		})
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		if _, err := lookUp(name, measure.SizeNames(f.declared), f.Name(), "size"); err != nil {
			return nil, err
		}
	}
	return args, measure.Complete(f.declared, args, sizes)
}

func (o *benchOptions) writeHeading(w io.Writer, f *callee, args []tensor.Tensor) {
	var described []string
	for i, p := range f.Params() {
		switch {
		case f.declared.IsModel && p.Matrix:
			sizes := strings.Join(mapped(args[i].Shape(), strconv.Itoa), ", ")
			described = append(described, fmt.Sprintf("%s: %v[%s]", plainOrQuoted(p.Name), p.Type, sizes))
		case p.Matrix:
			described = append(described, p.Name+": "+graph.TypeOf(args[i]).Format(graph.Size.String))
		default:
			described = append(described, withoutControls(p.Name+" = "+args[i].Text()))
		}
	}
	fmt.Fprintf(w, "%s(%s)\nisa %s, threads %d\n\n", f.Name(), strings.Join(described, ", "),
		f.program.Backend().ISA, cmp.Or(o.threads, runtime.GOMAXPROCS(0)))
}

func writeTiming(w io.Writer, t *measure.Timing) error {
	table := newTable(w)
	fmt.Fprintln(table, "KERNEL\tTEMPLATE\tPLAN\tRUNS\tTIME\tGB/s\tGFLOP/s")
	for _, k := range t.Kernels {
		lines := explain.Kernel{Func: k.Func, Group: k.Group}.Lines()
		fmt.Fprintf(table, "%s\t%s\t%s\t%.6g\t%s\n", k.Group.Name(), k.Group.Template, lines, k.Runs, rates(k.Work))
	}
	fmt.Fprintf(table, "whole call\t\t\t\t%s\n", rates(t.Call))
	return table.Flush()
}

// rates returns the columns TIME, GB/s and GFLOP/s.
func rates(work measure.Work) string {
	return fmt.Sprintf("%s\t%.2f\t%.2f", shortDuration(work.Seconds), work.Rate(work.Bytes)/1e9, work.Rate(work.Flops)/1e9)
}

// shortDuration gives a time to three digits or so.
func shortDuration(seconds float64) string {
	units := []string{"s", "ms", "µs", "ns"}
	for ; seconds < 1 && len(units) > 1; units = units[1:] {
		seconds *= 1000
	}
	return fmt.Sprintf("%.4g %s", seconds, units[0])
}
