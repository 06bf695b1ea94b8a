package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/internal/suggest"
	"github.com/opcc/opcc/internal/vir"
)

// operands checks that a command has from least to most of them, and words the error for a user.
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

func isaNames() (names []string) {
	for _, t := range vir.Targets {
		names = append(names, t.Name)
	}
	return names
}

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
	i := slices.Index(isaNames(), name)
	if i < 0 {
		return fmt.Errorf("it must be one of %s", strings.Join(isaNames(), ", "))
	}
	f.target = vir.Targets[i]
	return nil
}

// orHost returns the chosen instruction set, else the best that this processor has.
func (f *isaFlag) orHost() *vir.Target {
	if f.target == nil {
		return vir.Host()
	}
	return f.target
}

// lookUp returns the position of a name among those that the owner has. Its error lists them, or suggests the nearest.
func lookUp(name string, names []string, owner, kind string) (int, error) {
	const mostListed = 12
	i := slices.Index(names, name)
	if i >= 0 {
		return i, nil
	}
	hint := suggest.Hint(name, names)
	if hint == "" && len(names) > 0 && len(names) <= mostListed {
		hint = "; it has " + strings.Join(names, ", ")
	}
	return 0, usagef("%s has no %s %q%s", owner, kind, name, hint)
}

// assign matches the NAME=VALUE settings of a flag to the names that the owner has, and returns the values by name.
func assign(flag string, settings, names []string, owner, kind string) (map[string]string, error) {
	values := make(map[string]string, len(settings))
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, usagef("--%s takes NAME=VALUE, not %q", flag, setting)
		}
		if _, err := lookUp(name, names, owner, kind); err != nil {
			return nil, err
		}
		if _, again := values[name]; again {
			return nil, usagef("--%s gives %s twice", flag, name)
		}
		values[name] = value
	}
	return values, nil
}

// refuseSource catches the slip in "--html a.ir b.ir", which would replace a plan with output.
func refuseSource(flag, path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".ir" || extension == ".dml" {
		return usagef("--%s names a file to write, which cannot be a plan or a script as %s is", flag, path)
	}
	return nil
}
