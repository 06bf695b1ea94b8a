package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/internal/front/opcode"
	"github.com/opcc/opcc/internal/front/suggest"
)

// opcodeRow is what opcc ops says of one opcode.
type opcodeRow struct {
	Name      string         `json:"name"`
	Mnemonic  string         `json:"mnemonic"`
	Support   opcode.Support `json:"support"`
	Family    string         `json:"family"`
	Spellings []string       `json:"spellings,omitempty"`
	Operands  string         `json:"operands,omitempty"`
	SameAs    string         `json:"same_as,omitempty"`
	Doc       string         `json:"doc"`
}

func opsCommand() *cobra.Command {
	var asJSON, ofONNX bool
	cmd := &cobra.Command{
		Use:   "ops [NAME]",
		Short: "List the opcodes, or describe one",
		Long:  "Ops lists the opcodes. Given a name, a mnemonic, an operator or a built-in function, it describes those that match.",
		Example: `  opcc ops
  opcc ops rowSums
  opcc ops --json
  opcc ops --onnx`,
		Args: operands("name", 0, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return slices.Sorted(slices.Values(opcode.Names())), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if ofONNX {
				return listOperators(cmd.OutOrStdout(), args, asJSON)
			}
			found, write := opcode.All(), writeOpcodeTable
			if len(args) > 0 {
				if found, write = opcode.Find(args[0]), writeOpcodeDetails; len(found) == 0 {
					return usagef("there is no opcode %q%s", args[0], suggest.Hint(args[0], opcode.Names()))
				}
			}
			rows := make([]opcodeRow, len(found))
			for i, o := range found {
				rows[i] = opcodeRow{o.Name, o.Mnemonic, o.Support(), o.Family, o.Spellings(), o.Operands(), o.SameAs, o.Doc}
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), rows)
			}
			return write(cmd.OutOrStdout(), rows)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&ofONNX, "onnx", false, "list the operators of ONNX instead, with the opsets of each meaning")
	return cmd
}

func writeOpcodeTable(w io.Writer, rows []opcodeRow) error {
	table := newTable(w)
	fmt.Fprintln(table, "NAME\tMNEMONIC\tFAMILY\tSUPPORT\tWRITTEN AS")
	for _, o := range rows {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", o.Name, o.Mnemonic, o.Family, o.Support, cmp.Or(strings.Join(o.Spellings, " "), "-"))
	}
	return table.Flush()
}

func writeOpcodeDetails(w io.Writer, rows []opcodeRow) error {
	table := newTable(w)
	for i, o := range rows {
		if i > 0 {
			fmt.Fprintln(table)
		}
		fmt.Fprintf(table, "%s(%s)\n  %s\n", o.Name, o.Operands, o.Doc)
		for _, fact := range [][2]string{
			{"written as", strings.Join(o.Spellings, " ")}, {"mnemonic", o.Mnemonic}, {"family", o.Family}, {"support", string(o.Support)},
		} {
			if fact[1] != "" {
				fmt.Fprintf(table, "  %s\t%s\n", fact[0], fact[1])
			}
		}
	}
	return table.Flush()
}
