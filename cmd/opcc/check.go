package main

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/front/syntax"
)

func checkCommand() *cobra.Command {
	var flags compileFlags
	var scripts scriptOptions
	cmd := &cobra.Command{
		Use:   "check PLAN|MODEL|SCRIPT...",
		Short: "Report the faults in plans, models and scripts",
		Long: `Check parses plans and ONNX models, checks their types and shapes, and reads their constants.
It lists all the operators of a model that are not supported, and prints nothing if all is well.
In a script it finds faults of syntax, unknown functions, wrong arguments and variables that nothing assigns.`,
		Example:           "  opcc check digits.ir\n  opcc check model.onnx\n  opcc check train.dml --lib systemds/scripts/builtin",
		Args:              operands("plan", 1, math.MaxInt),
		ValidArgsFunction: completeFiles("ir", "onnx", "dml"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return forEachFile(cmd, args, func(path string) error {
				if dialectOf(path) == syntax.Script {
					return scripts.check(cmd.Context(), path)
				}
				_, err := flags.compile(path, compiler.Options{Context: cmd.Context()})
				return err
			})
		},
	}
	flags.register(cmd)
	scripts.registerLibs(cmd)
	return cmd
}

// forEachFile goes on after an error in one file, and returns the errors of all.
func forEachFile(cmd *cobra.Command, paths []string, do func(path string) error) error {
	var faults []error
	for _, path := range paths {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		faults = append(faults, do(path))
	}
	return errors.Join(faults...)
}
