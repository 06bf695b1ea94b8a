// Package suggest finds the names that a user may have meant, for the "did you mean" of error messages.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Edit distance takes quadratic time, so both the characters compared and the number of candidates are limited.
const (
	maxLength     = 64
	maxCandidates = 10_000
)

func distance(a, b string) int {
	fold := func(s string) string { return strings.ToLower(s[:min(len(s), maxLength)]) }
	return levenshtein.ComputeDistance(fold(a), fold(b))
}

// Nearest returns up to n of the candidates, the most like name first.
func Nearest(name string, candidates []string, n int) []string {
	distances := make(map[string]int, len(candidates))
	for _, c := range candidates {
		distances[c] = distance(name, c)
	}
	ranked := slices.Clone(candidates)
	slices.SortFunc(ranked, func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	ranked = slices.Compact(ranked)
	return ranked[:min(n, len(ranked))]
}

// Hint returns "; did you mean X?" to end a message with, or nothing if no candidate is close.
func Hint(name string, candidates []string) string {
	if len(candidates) > maxCandidates {
		return ""
	}
	best := Nearest(name, candidates, 1)
	if len(best) == 0 || distance(name, best[0]) > min(1+len(name)/3, len(name)-1) {
		return ""
	}
	return "; did you mean " + best[0] + "?"
}
