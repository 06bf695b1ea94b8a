// Opcc compiles plans of array maths to fused SIMD kernels, runs them, and explains them.
//
// Run "opcc --help" for the commands. The exit status is 0 for success, 1 for an error in a plan or in data,
// 2 for a wrong call, and 130 after an interrupt.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/status"
)

// The exit statuses.
const (
	exitError       = 1
	exitWrongCall   = 2
	exitInterrupted = 130
)

// usageError is a mistake in the command line, rather than in the files that it names.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second interrupt ends the process at once
	limitHeapToUlimit()

	err := untilInterrupt(ctx, func() error { return dispatch(ctx) })
	_, wrongCall := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "opcc: interrupted")
		return exitInterrupted
	case wrongCall:
		fmt.Fprintf(os.Stderr, "opcc: %v\n", err)
		return exitWrongCall
	}
	report(err)
	return exitError
}

// limitHeapToUlimit sets Go's memory limit, so that the collector runs before the process reaches its ulimit.
func limitHeapToUlimit() {
	if left := sysmem.UnmappedBytes(); left < float64(debug.SetMemoryLimit(-1)) {
		const least = 32 << 20 // with less, it would do little but collect
		debug.SetMemoryLimit(max(int64(left), least))
	}
}

// dispatch runs the command that the arguments name.
func dispatch(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	root, accepted := newRoot(), false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups()
		accepted = err == nil
		return err
	}
	root.SetArgs(append([]string{}, withSystemDSFlags(os.Args[1:])...))
	cmd, err := root.ExecuteContextC(ctx)
	if _, wrongCall := errors.AsType[usageError](err); wrongCall || err != nil && !accepted {
		return usagef("%w\nRun '%s --help' for usage.", err, cmd.CommandPath())
	}
	return err
}

// report prints an error. One with a source position starts with it, where editors look for it.
func report(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			report(err)
		}
		return
	}
	text := err.Error()
	if e, ok := errors.AsType[*status.Error](err); !ok || e.Primitive == nil || e.Primitive.Line == 0 {
		text = "opcc: " + text
	}
	fmt.Fprintln(os.Stderr, withoutControls(text))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "opcc",
		Short: "Compile array maths to fused SIMD kernels",
		Long:  "Opcc compiles plans of array maths to fused SIMD kernels, as a Go package or in process, with no cgo.",
		Example: `  opcc run softmax.ir --in X=x.npy
  opcc compile softmax.ir`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("opcc {{.Version}}\n")
	root.AddCommand(
		compileCommand(), runCommand(), checkCommand(), fmtCommand(), explainCommand(), marksCommand(),
		benchCommand(), inspectCommand(), opsCommand(), workerCommand(), executorCommand(), versionCommand(),
	)
	addHelpCommands(root)
	return root
}

// addHelpCommands adds cobra's help and completion, and has them refuse an unknown topic or shell.
func addHelpCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  opcc help run"
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			cmd.Example = "  source <(opcc completion bash)"
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() } // only a runnable command checks its arguments
		}
	}
}
