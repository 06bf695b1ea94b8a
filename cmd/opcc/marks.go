package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/cmd/opcc/internal/explain"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/marks"
)

// kernelMarks is what opcc marks says of one kernel.
type kernelMarks struct {
	Func      string       `json:"func"`
	Kernel    string       `json:"kernel"`
	Operator  string       `json:"operator,omitempty"` // of its main node, in a model
	Node      string       `json:"node,omitempty"`
	Template  string       `json:"template"`
	ISA       string       `json:"isa"`
	FrameSize int          `json:"frame_size"`
	Code      string       `json:"code"`
	Marks     []marks.Mark `json:"marks"`
}

type marksOptions struct {
	source   compileFlags
	function funcFlag
	isa      isaFlag
	asJSON   bool
}

func marksCommand() *cobra.Command {
	var o marksOptions
	cmd := &cobra.Command{
		Use:   "marks PLAN|MODEL",
		Short: "List a plan's kernels and their marks",
		Long:  "Marks lists each kernel with the six places in its code that describe its stack frame at any instruction.",
		Example: `  opcc marks digits.ir
  opcc marks digits.ir --func softmax --isa neon --json`,
		Args:              operands("plan", 1, 1),
		ValidArgsFunction: completeFiles("ir", "onnx"),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.list(cmd, args[0]) },
	}
	o.function.register(cmd, "list the `function` of this name alone")
	o.isa.register(cmd)
	o.source.register(cmd)
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print JSON, with the code in hexadecimal")
	return cmd
}

func (o *marksOptions) list(cmd *cobra.Command, path string) error {
	target := o.isa.orHost()
	if target == vir.Go {
		return usagef("plain Go kernels have no marks; pick another instruction set with --isa")
	}
	prog, err := o.source.compileFunc(cmd, path, o.function)
	if err != nil {
		return err
	}
	kernels, err := prog.Kernels(target.Name)
	if err != nil {
		return err
	}
	var list []kernelMarks
	for i, group := range explain.Kernels(prog) {
		k := kernels[i]
		node, _ := group.MainPos().Node()
		list = append(list, kernelMarks{
			k.Func, k.Name, node.Operator, node.Name, k.Template, k.ISA, k.Frame.Size, hex.EncodeToString(k.Code), k.Frame.Marks(),
		})
	}
	if o.asJSON {
		return writeJSONLines(cmd.OutOrStdout(), list)
	}
	return writeMarks(cmd.OutOrStdout(), list)
}

func writeMarks(w io.Writer, list []kernelMarks) error {
	table := newTable(w)
	for i, k := range list {
		if i > 0 {
			fmt.Fprintln(table)
		}
		if k.Node != "" {
			k.Kernel += " " + source.Node{Operator: k.Operator, Name: k.Node}.String()
		}
		fmt.Fprintf(table, "%s.%s: %s, %s, a frame of %d bytes\n", k.Func, k.Kernel, k.Template, k.ISA, k.FrameSize)
		for _, m := range k.Marks {
			fmt.Fprintf(table, "  %s\t%d\n", m.ID, m.Offset)
		}
	}
	return table.Flush()
}

// writeJSONLines prints one object a line.
func writeJSONLines(w io.Writer, list []kernelMarks) error {
	encoder := json.NewEncoder(w)
	for _, k := range list {
		if err := encoder.Encode(k); err != nil {
			return err
		}
	}
	return nil
}
