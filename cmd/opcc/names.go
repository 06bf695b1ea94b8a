package main

import (
	"os"
	"slices"
	"strings"

	"github.com/opcc/opcc/internal/front/suggest"
	"github.com/opcc/opcc/jit"
)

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
		name, value, ok := cutName(setting, names)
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

// cutName splits a setting after the longest of the names that it starts with, since a model's may hold an =.
// If there is none, it splits at the first =.
func cutName(setting string, names []string) (name, value string, ok bool) {
	for at := strings.LastIndexByte(setting, '='); at >= 0; at = strings.LastIndexByte(setting[:at], '=') {
		if slices.Contains(names, setting[:at]) {
			return setting[:at], setting[at+1:], true
		}
	}
	return strings.Cut(setting, "=")
}

// splitFiles tells the settings that are just a FILE from those of the form NAME=VALUE.
func splitFiles(settings, names []string) (files, named []string) {
	for _, setting := range settings {
		name, _, hasName := cutName(setting, names)
		if _, err := os.Stat(setting); !hasName || err == nil && !slices.Contains(names, name) {
			files = append(files, setting)
		} else {
			named = append(named, setting)
		}
	}
	return files, named
}

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func paramName(p jit.Param) string { return p.Name }
