package main

import (
	"github.com/spf13/cobra"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/tensor"
)

type runOptions struct {
	callOptions
	scriptOptions
	scaleOptions
	out []string
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run PLAN|MODEL|SCRIPT",
		Short: "Compile a plan or an ONNX model in process and call it, or run a script",
		Long: `Run compiles a plan in process, calls one of its functions, and prints the results that no --out takes.
Arguments are converted to the types of their parameters. The output files are replaced together or not at all.
A file whose name ends in .onnx is a model. --in FILE binds its inputs by name to the columns of a table or the arrays
of a file, and --out FILE takes all its outputs.
A file whose name ends in .dml is a script, which takes --arg and --lib instead of --func, --in and --out.
SystemDS's -f SCRIPT, -nvargs NAME=VALUE... and -args VALUE... work too.
An input that is too large for --memory is read in blocks of rows. With --spark, Parquet and CSV are read on a cluster.`,
		Example: `  opcc run digits.ir --in X=images.npy --out P=p.npy
  opcc run linear.ir --func scale --in W=model.pt:fc1.weight --in a=2.5
  opcc run model.onnx --in input_ids=ids.npy --in attention_mask=mask.npy --out embedding=e.npy
  opcc run pipeline.onnx --in people.csv --out scores.csv
  opcc run trees.onnx --in events.parquet --out scores.parquet --memory 2GB
  opcc run train.dml --arg X=x.csv --arg 1=out.npy --lib systemds/scripts/builtin`,
		Args:              requireOnePlan,
		ValidArgsFunction: completeFiles("ir", "onnx", "dml"),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	o.callOptions.register(cmd)
	o.scriptOptions.register(cmd)
	o.scaleOptions.register(cmd)
	o.memory.register(cmd)
	o.source.register(cmd)
	cmd.Flags().StringArrayVar(&o.out, "out", nil, "write a result, as `NAME=FILE`; the extension gives the format; for a model also a FILE for all of them")
	return cmd
}

// run runs a script or a plan, as the file's name says.
func (o *runOptions) run(cmd *cobra.Command, path string) error {
	run, foreign, advice := o.runPlan, []string{"arg", "lib", "ca"}, "a script, whose name ends in .dml; a plan takes --in"
	if dialectOf(path) == syntax.Script {
		run, foreign, advice = o.runScript, []string{"func", "in", "read", "out", "size", "weights-as"}, "a plan; a script takes --arg, and reads and writes its own files"
	}
	for _, flag := range foreign {
		if cmd.Flags().Changed(flag) {
			return usagef("--%s is for %s", flag, advice)
		}
	}
	if err := o.open(cmd); err != nil {
		return err
	}
	defer o.close()
	o.memory.limitHeap()
	return run(cmd, path)
}

func (o *runOptions) runPlan(cmd *cobra.Command, path string) error {
	for _, output := range filesIn(o.out) {
		if sameFile(output, path) {
			return usagef("--out %s would replace the plan %s", output, path)
		}
	}
	printed := progressClearingWriter{cmd.OutOrStdout()}
	f, err := o.load(cmd.Context(), path, o.source, printed)
	if err != nil {
		return err
	}
	given, err := o.inputs(cmd.Context(), f)
	if err != nil {
		return err
	}
	if err := f.require(given); err != nil {
		return err
	}
	outputs, err := f.outputs(o.out, o.cpuProfile, o.cluster != nil)
	if err != nil {
		return err
	}
	outputs.batch.Context = cmd.Context()
	defer outputs.batch.Discard()
	files := &inputFiles{ctx: cmd.Context(), stores: new(o.cluster.Stores(int(o.memory), o.threads))}
	args, err := f.arguments(given, files)
	if err != nil {
		return err
	}
	if f, args, err = f.withDefaults(args, o.compilerOptions(cmd.Context())); err != nil {
		return err
	}
	if o.memory > 0 && files.held > 0 && files.tables == nil {
		if f, err = f.within(int(o.memory) - files.held); err != nil {
			return err
		}
	}
	var results []tensor.Tensor
	profile, err := profiled(o.cpuProfile != "", func() (err error) {
		defer showProgress("running " + f.Name())()
		if files.tables == nil {
			if results, err = f.Run(cmd.Context(), args...); !f.mayFitInBlocks(err) {
				return err
			}
		}
		results, err = o.runInBlocks(cmd.Context(), f, args, files, outputs, printed)
		return err
	})
	if err != nil {
		return err
	}
	if err := outputs.write(results, profile); err != nil {
		return err
	}
	return outputs.print(cmd.OutOrStdout(), results)
}
