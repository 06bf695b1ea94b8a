package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/onnxfile"
	"github.com/opcc/opcc/tensor"
)

func inspectCommand() *cobra.Command {
	var asJSON, pickle bool
	var read readFlag
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "List the arrays in a data file, or describe a model",
		Long: `Inspect lists the key, the stored type and the shape of each array in a PyTorch, NumPy, joblib, safetensors or text file.
Of an ONNX model it lists the inputs, outputs, operators and weights, even if it does not compile.
Nothing in a pickle is ever run.`,
		Example: `  opcc inspect mlp.pt
  opcc inspect mlp.pt --pickle
  opcc inspect model.onnx`,
		Args: operands("data file", 1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			reading, err := read.options(cmd.Context())
			if err != nil {
				return err
			}
			if pickle {
				out := bufio.NewWriter(cmd.OutOrStdout())
				return cmp.Or(datafile.WritePickleListing(out, args[0], reading), out.Flush())
			}
			if onnxfile.IsModelName(args[0]) {
				return inspectModel(cmd.OutOrStdout(), args[0], asJSON)
			}
			arrays, err := listArrays(args[0], reading)
			switch {
			case err != nil:
				return asReadFlags(args[0], err)
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), arrays)
			}
			return writeArrays(cmd.OutOrStdout(), "KEY", arrays)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&pickle, "pickle", false, "list the opcodes of the file's pickle instead")
	read.register(cmd, "the file")
	cmd.MarkFlagsMutuallyExclusive("json", "pickle")
	return cmd
}

func listArrays(path string, reading datafile.Options) ([]datafile.Info, error) {
	defer showProgress("reading " + path)()
	if framefile.HoldsArrays(path, reading) {
		return framefile.List(path, reading)
	}
	reading.As = tensor.Float64 // text is read to be listed, and its large integers are no error here
	f, err := datafile.Open(path, reading)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return append([]datafile.Info{}, f.Arrays()...), nil // never nil, which is null in JSON
}

func shapeText(shape []int) string {
	return cmp.Or(strings.Join(mapped(shape, strconv.Itoa), " x "), "scalar")
}

func writeArrays(w io.Writer, heading string, arrays []datafile.Info) error {
	table := newTable(w)
	fmt.Fprintln(table, heading+"\tTYPE\tSHAPE")
	for _, a := range arrays {
		shape := shapeText(a.Shape)
		if a.Sparse {
			shape += ", sparse"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", plainOrQuoted(a.Key), plainOrQuoted(string(a.DType)), shape)
	}
	return table.Flush()
}
