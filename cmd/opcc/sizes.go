package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// sizeFlag is the value of --size.
type sizeFlag struct{ lists []string }

const fixesSize = "fix a dynamic size of a model, as `NAME=N`"

func (f *sizeFlag) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArrayVar(&f.lists, "size", nil, usage)
}

// settings splits lists such as n=4096,d=512. A comma before a setting's = is part of its name.
func (f *sizeFlag) settings() (settings []string) {
	for _, list := range f.lists {
		var parts []string
		for part := range strings.SplitSeq(list, ",") {
			if parts = append(parts, part); strings.Contains(part, "=") {
				settings, parts = append(settings, strings.Join(parts, ",")), nil
			}
		}
		if parts != nil {
			settings = append(settings, strings.Join(parts, ","))
		}
	}
	return settings
}

// values returns the sizes by name.
func (f *sizeFlag) values() (map[string]int, error) {
	sizes := map[string]int{}
	for _, setting := range f.settings() {
		at := strings.LastIndexByte(setting, '=')
		if at < 0 {
			return nil, usagef("--size takes NAME=VALUE, not %q", setting)
		}
		name := setting[:at]
		if _, again := sizes[name]; again {
			return nil, usagef("--size gives %s twice", name)
		}
		size, err := strconv.Atoi(setting[at+1:])
		if err != nil || size < 0 {
			return nil, usagef("--size %s: a size is a whole number, 0 or more", setting)
		}
		sizes[name] = size
	}
	return sizes, nil
}
