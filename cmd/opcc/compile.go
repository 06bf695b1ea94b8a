package main

import (
	"fmt"
	"go/token"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/codegen"
	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/status"
)

type compileOptions struct {
	source            compileFlags
	dir, pkg, weights string
	check             bool
}

func compileCommand() *cobra.Command {
	var o compileOptions
	cmd := &cobra.Command{
		Use:        "compile PLAN|MODEL",
		SuggestFor: []string{"build", "generate"},
		Short:      "Write a plan or an ONNX model as a Go package",
		Long: `Compile writes a plan or an ONNX model as a Go package with AVX-512, AVX2, NEON and plain Go kernels.
It replaces only files that it generated, and after a failure the folder is as it was.`,
		Example: `  opcc compile digits.ir
  opcc compile model.onnx -o internal/model --weights model.weights
  opcc compile model.onnx -o internal/model --weights model.weights --check`,
		Args:              operands("plan", 1, 1),
		ValidArgsFunction: completeFiles("ir", "onnx"),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.compile(cmd, args[0]) },
	}
	o.source.register(cmd)
	cmd.Flags().StringVarP(&o.dir, "output", "o", "", "the `folder` to write (default: the plan's name)")
	cmd.Flags().StringVar(&o.pkg, "pkg", "", "the `name` of the package (default: from the folder's)")
	cmd.Flags().StringVar(&o.weights, "weights", "", "keep the weights in this `file`, for the package's LoadWeights (default: embed them)")
	cmd.Flags().BoolVar(&o.check, "check", false, "write nothing, and fail if the package is out of date")
	cobra.CheckErr(cmd.MarkFlagDirname("output"))
	return cmd
}

func (o compileOptions) compile(cmd *cobra.Command, path string) error {
	if o.dir == "" {
		o.dir = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	if o.pkg == "" {
		absolute, err := filepath.Abs(o.dir)
		if err != nil {
			return err
		}
		o.pkg = packageName(filepath.Base(absolute))
	} else if !token.IsIdentifier(o.pkg) || o.pkg == "_" {
		return usagef("%q cannot be the name of a Go package", o.pkg)
	}
	prog, err := o.source.compile(path, compiler.Options{Context: cmd.Context()})
	if err != nil {
		return err
	}
	defer showProgress("generating " + o.dir)()
	generated, err := codegen.Generate(prog, o.pkg, codegen.WeightsFile(o.weights))
	switch {
	case err != nil:
		return err
	case !o.check:
		if err := codegen.Write(cmd.Context(), o.dir, generated); err != nil {
			return err
		}
		o.source.weightsAs.writeSavings(progressClearingWriter{cmd.OutOrStdout()}, prog.Savings)
		noteLargeFiles(progressClearingWriter{cmd.ErrOrStderr()}, o.dir, generated)
		return nil
	}
	stale, err := codegen.Stale(o.dir, generated)
	if err != nil || len(stale) == 0 {
		return err
	}
	return status.Errorf(status.InvalidArguments, "%s is out of date with %s: %s", o.dir, path, strings.Join(stale, ", "))
}

// maxCommittedBytes is the largest file that GitHub takes.
const maxCommittedBytes = 100 << 20

// noteLargeFiles warns before the commit, since a refused push means rewriting history.
func noteLargeFiles(w io.Writer, dir string, files []codegen.File) {
	for _, f := range files {
		if len(f.Data) > maxCommittedBytes {
			fmt.Fprintf(w, "opcc: %s has %d MiB, and GitHub refuses files over 100 MiB; --weights FILE keeps the weights out of the package\n",
				filepath.Join(dir, f.Name), (len(f.Data)-1)>>20+1)
		}
	}
}

// packageName returns the name of a folder if a package that others import can have it, and else one made from its
// letters and digits: "layer-norm" gives layernorm, and "3d" gives plan3d.
func packageName(folder string) string {
	usable := func(name string) bool {
		return token.IsIdentifier(name) && name != "_" && name != "main" && name != "init"
	}
	if usable(folder) {
		return folder
	}
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, folder)
	if usable(name) {
		return name
	}
	return "plan" + name
}
