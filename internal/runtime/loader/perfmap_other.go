//go:build !linux

package loader

import "github.com/opcc/opcc/internal/ir/object"

// appendPerfMap does nothing: perf is Linux's.
func appendPerfMap([]object.Symbol, uintptr, []int) error { return nil }
