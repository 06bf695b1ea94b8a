package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/internal/front/syntax"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/status"
)

// operands checks that a command has from least to most operands, with an error written for a user.
func operands(what string, least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("%s needs a %s", cmd.Name(), what)
		case len(args) > most:
			return fmt.Errorf("%s takes one %s, so %q is one too many", cmd.Name(), what, args[most])
		}
		return nil
	}
}

// completeFiles offers the files that have one of the extensions.
func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

// isaFlag is the value of --isa. Its target is nil until the flag is given.
type isaFlag struct{ target *vir.Target }

func isaNames() []string { return mapped(vir.All, func(t *vir.Target) string { return t.Name }) }

func (f *isaFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "isa", "the instruction `set`: "+strings.Join(isaNames(), ", ")+" (default: this processor's best)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("isa", cobra.FixedCompletions(isaNames(), cobra.ShellCompDirectiveNoFileComp)))
}

func (f *isaFlag) Type() string { return "string" }

func (f *isaFlag) String() string {
	if f.target == nil {
		return ""
	}
	return f.target.Name
}

func (f *isaFlag) Set(name string) error {
	if f.target = vir.Named(name); f.target == nil {
		return fmt.Errorf("it must be one of %s", strings.Join(isaNames(), ", "))
	}
	return nil
}

// orHost returns the chosen instruction set, else the best that this processor has.
func (f *isaFlag) orHost() *vir.Target {
	if f.target == nil {
		return vir.Host().OnHost()
	}
	return f.target
}

// funcFlag is the value of --func.
type funcFlag struct{ name string }

func (f *funcFlag) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.name, "func", "", usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("func", completeFuncs))
}

func completeFuncs(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	for _, path := range args {
		text, _ := readSource(path) // a plan that cannot be read offers nothing
		if file, err := syntax.Parse(path, text, syntax.Plan); err == nil {
			for _, f := range file.Funcs {
				names = append(names, f.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// pick returns the position of the chosen function among a plan's, else that of the last.
func (f *funcFlag) pick(path string, names []string) (int, error) {
	switch {
	case len(names) == 0:
		return 0, status.Errorf(status.InvalidArguments, "%s has no function", path)
	case f.name == "":
		return len(names) - 1, nil
	}
	return lookUp(f.name, names, path, "function")
}
