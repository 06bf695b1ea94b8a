package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/cmd/opcc/internal/script"
)

// scriptOptions are the flags that only a script takes.
type scriptOptions struct{ args, libs []string }

func (o *scriptOptions) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.args, "arg", nil, "a script's $NAME, as `NAME=VALUE`; 1=out.npy sets $1")
	o.registerLibs(cmd)
}

func (o *scriptOptions) registerLibs(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.libs, "lib", nil, "a `folder` of library scripts, such as SystemDS's scripts/builtin")
	cobra.CheckErr(cmd.MarkFlagDirname("lib"))
}

func (o *scriptOptions) parse() (script.Options, error) {
	options := script.Options{Args: map[string]string{}, Libs: o.libs}
	for _, setting := range o.args {
		name, value, ok := strings.Cut(strings.TrimPrefix(setting, "$"), "=")
		if !ok || name == "" {
			return options, usagef("--arg, like -nvargs, takes NAME=VALUE, not %q", setting)
		}
		if _, again := options.Args[name]; again {
			return options, usagef("--arg gives %s twice", name)
		}
		options.Args[name] = value
	}
	for _, folder := range o.libs {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return options, usagef("--lib needs a folder, which %s is not", folder)
		}
	}
	return options, nil
}

func (o *scriptOptions) check(ctx context.Context, path string) error {
	if _, err := o.parse(); err != nil {
		return err
	}
	text, err := readSource(path)
	if err != nil {
		return err
	}
	return script.Check(ctx, path, text, o.libs)
}

// withSystemDSFlags rewrites the flags of SystemDS's command, which have one dash and take several values, as those of run.
func withSystemDSFlags(args []string) (own []string) {
	if len(args) > 0 && args[0] == "-f" {
		args = append([]string{"run"}, args...)
	}
	if len(args) == 0 || args[0] != "run" {
		return args
	}
	others := []string{"-stats", "-explain", "-exec", "-config", "-debug", "-gpu", "-seed"}
	for listing, count := "", 0; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case arg == "-f" || arg == "-lineage": // which is traced whenever a script asks for it
			listing = ""
		case arg == "-nvargs" || arg == "-args":
			listing = arg
		case slices.Contains(others, arg): // to be refused by its whole name
			own, listing = append(own, "-"+arg), ""
		case listing == "" || strings.HasPrefix(arg, "--"):
			own, listing = append(own, arg), ""
		case listing == "-nvargs":
			own = append(own, "--arg="+arg)
		default:
			count++
			own = append(own, fmt.Sprintf("--arg=%d=%s", count, arg))
		}
	}
	return own
}

func (o *runOptions) runScript(cmd *cobra.Command, path string) error {
	options, err := o.parse()
	if err != nil {
		return err
	}
	text, err := readSource(path)
	if err != nil {
		return err
	}
	options.Output = progressClearingWriter{cmd.OutOrStdout()}
	options.JIT = o.jitOptions(cmd.Context(), options.Output)
	options.Threads, options.Target, options.MemoryLimit = o.threads, o.isa.target, int(o.memory)
	options.Spark, options.Workers, options.Explain = o.cluster, &o.workers, o.log()
	options.Loaded = o.warnOfFallback
	defer showProgress("running " + path)()
	profile, err := profiled(o.cpuProfile != "", func() error {
		_, err := script.Run(cmd.Context(), path, text, options)
		return err
	})
	if err != nil {
		return err
	}
	return profileArtifact(o.cpuProfile).write(cmd.Context(), profile)
}
