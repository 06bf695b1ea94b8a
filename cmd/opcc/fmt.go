package main

import (
	"context"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/internal/data/atomicfile"
	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/status"
)

type fmtOptions struct{ write, check bool }

func fmtCommand() *cobra.Command {
	var o fmtOptions
	cmd := &cobra.Command{
		Use:   "fmt FILE...",
		Short: "Format plans and scripts",
		Long:  "Fmt prints plans and .dml scripts with regular spacing and indents. It keeps comments and line breaks.",
		Example: `  opcc fmt digits.ir
  opcc fmt -w *.ir`,
		Args:              operands("plan or script", 1, math.MaxInt),
		ValidArgsFunction: completeFiles("ir", "dml"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return forEachFile(cmd, args, func(path string) error { return o.format(cmd.Context(), cmd.OutOrStdout(), path) })
		},
	}
	cmd.Flags().BoolVarP(&o.write, "write", "w", false, "replace the files instead of printing them")
	cmd.Flags().BoolVar(&o.check, "check", false, "change nothing, and fail if a file is not formatted")
	cmd.MarkFlagsMutuallyExclusive("write", "check")
	return cmd
}

func (o fmtOptions) format(ctx context.Context, out io.Writer, path string) error {
	text, err := readSource(path)
	if err != nil {
		return err
	}
	formatted, err := syntax.Format(path, text, dialectOf(path))
	switch {
	case err != nil:
		return err
	case !o.write && !o.check:
		return writes(formatted)(out)
	case formatted == text:
		return nil
	case o.check:
		return status.Errorf(status.InvalidArguments, "%s is not formatted", path)
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return atomicfile.Write(path, writes(formatted))
}
