package main

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/status"
	"github.com/opcc/opcc/tensor"
)

// readFlag is the value of --read, which gives the options of a plan's read on the command line.
type readFlag struct{ settings []string }

func (f *readFlag) register(cmd *cobra.Command, files string) {
	cmd.Flags().StringArrayVar(&f.settings, "read", nil, "an `OPTION=VALUE` of a plan's read for "+files+", such as default=0")
}

func (f *readFlag) options(ctx context.Context) (o datafile.Options, err error) {
	values := map[string]tensor.Tensor{}
	for _, setting := range f.settings {
		name, text, ok := strings.Cut(setting, "=")
		if !ok {
			return o, usagef("--read takes OPTION=VALUE, not %q", setting)
		}
		if values[name], ok = parseScalar(text); !ok {
			values[name] = tensor.Scalar(text)
		}
	}
	if o, err = datafile.ReadOptions(values); err != nil {
		return o, usagef("--read: %w", err)
	}
	o.Context = ctx
	return o, nil
}

// optionMention matches the name of an option as a plan spells it, or quoted text, which is the file's and stays as it is.
var optionMention = regexp.MustCompile(`"(?:[^"\\]|\\.)*"| [a-z][A-Za-z_]*=`)

// asReadFlags rewords an error from reading a file, which advises options as a plan spells them: header=TRUE becomes
// --read header=TRUE.
func asReadFlags(path string, err error) error {
	if err == nil {
		return nil
	}
	before, message, _ := strings.Cut(err.Error(), path)
	reworded := optionMention.ReplaceAllStringFunc(message, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return " --read" + match
	})
	if e, ok := errors.AsType[*status.Error](err); ok && reworded != message {
		return status.Errorf(e.Status, "%s", before+path+reworded)
	}
	return err
}

// withoutFormatAdvice rewords an error from writing a file of --out, whose format only its extension can give.
func withoutFormatAdvice(err error) error {
	if e, ok := errors.AsType[*status.Error](err); ok {
		if at := strings.LastIndex(err.Error(), ", or pass "); at >= 0 && strings.HasSuffix(err.Error(), " format=") {
			return status.Errorf(e.Status, "%s", err.Error()[:at])
		}
	}
	return err
}
