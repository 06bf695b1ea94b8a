package main

import (
	"errors"
	"math"

	"github.com/spf13/cobra"
)

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "check PLAN...",
		Short:             "Report the faults in plans",
		Long:              "Check parses plans, checks their types and shapes, and reads their constants. It prints nothing if all is well.",
		Example:           "  opcc check digits.ir",
		Args:              operands("plan", 1, math.MaxInt),
		ValidArgsFunction: completeFiles("ir"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return forEachFile(cmd, args, func(path string) error {
				_, err := compilePlan(cmd, path)
				return err
			})
		},
	}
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
