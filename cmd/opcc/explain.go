package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/cmd/opcc/internal/explain"
	"github.com/opcc/opcc/cmd/opcc/internal/measure"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/status"
)

type explainOptions struct {
	source          compileFlags
	function        funcFlag
	isa             isaFlag
	ops, loops, asm bool
	page, profile   string
}

func explainCommand() *cobra.Command {
	var o explainOptions
	cmd := &cobra.Command{
		Use:   "explain PLAN|MODEL",
		Short: "Show what was fused and why",
		Long: `Explain lists each function's kernels: what they fuse, read and store, and why. It then lists the passes
that the function takes over an input that is too large for memory, or on a cluster.
Its flags show the other steps from the plan to machine code, for any instruction set on any host.`,
		Example: `  opcc explain digits.ir
  opcc explain digits.ir --func softmax --asm --isa neon
  opcc explain digits.ir --html digits.html --profile cpu.pprof`,
		Args:              operands("plan", 1, 1),
		ValidArgsFunction: completeFiles("ir", "onnx"),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.explain(cmd, args[0]) },
	}
	o.function.register(cmd, "explain the `function` of this name alone")
	o.isa.register(cmd)
	o.source.register(cmd)
	cmd.Flags().BoolVar(&o.ops, "ops", false, "print the opcode graph, as a plan with one opcode a line")
	cmd.Flags().BoolVar(&o.loops, "loops", false, "print each kernel's loops, in the vector IR")
	cmd.Flags().BoolVar(&o.asm, "asm", false, "print each kernel's code, with its marks")
	cmd.Flags().StringVar(&o.page, "html", "", "write all of it, side by side, to this `file`")
	cmd.Flags().StringVar(&o.profile, "profile", "", "with --html, show the CPU profile in this `file` as heat")
	cmd.MarkFlagsMutuallyExclusive("ops", "loops", "asm", "html")
	return cmd
}

func (o *explainOptions) explain(cmd *cobra.Command, path string) error {
	switch {
	case o.page == "" && cmd.Flags().Changed("html"):
		return usagef("--html needs a file")
	case o.page == "" && o.profile != "":
		return usagef("--profile needs --html")
	}
	if err := pageArtifact(o.page).try(path, o.profile); err != nil {
		return err
	}
	prog, err := o.source.compileFunc(cmd, path, o.function)
	if err != nil {
		return err
	}
	var text string
	switch {
	case o.page != "":
		return o.writePage(cmd.Context(), prog)
	case o.ops:
		text = prog.Ops()
	case o.loops:
		text = explain.Loops(prog, o.isa.orHost())
	case o.asm:
		text, err = explain.Code(prog, o.isa.orHost())
	default:
		text, err = withDivision(cmd.Context(), explain.Fusion(prog), prog)
	}
	if err != nil {
		return err
	}
	return writes(text)(cmd.OutOrStdout())
}

// withDivision adds the passes that each function takes over an input that is read in blocks of rows.
func withDivision(ctx context.Context, text string, prog *compiler.Program) (string, error) {
	for _, f := range prog.Graph.Funcs {
		passes, err := partition.Explain(ctx, f)
		if errors.Is(err, status.Unimplemented) {
			passes = err.Error() + "\n"
		} else if err != nil {
			return "", err
		}
		if passes != "" {
			text += "\n" + withoutControls(f.Name+", in blocks of rows:\n"+passes)
		}
	}
	return text, nil
}

func (o *explainOptions) writePage(ctx context.Context, prog *compiler.Program) error {
	var heat explain.Heat
	if o.profile != "" {
		data, err := os.ReadFile(o.profile)
		if err != nil {
			return fileError(o.profile, err)
		}
		samples, err := measure.ParseProfile(data, prog.Graph.File)
		if err != nil {
			return fileError(o.profile, err)
		}
		if heat = samples.Shares(); len(heat) == 0 {
			return status.Errorf(status.InvalidArguments, "%s has no samples in the kernels of %s", o.profile, prog.Graph.File.Name)
		}
	}
	page, err := explain.Page(prog, o.isa.orHost(), heat)
	if err != nil {
		return err
	}
	return pageArtifact(o.page).write(ctx, []byte(page))
}
