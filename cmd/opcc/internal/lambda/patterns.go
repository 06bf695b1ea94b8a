package lambda

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

var wholeCall = regexp.MustCompile(`(?s)^\s*([\w.]+)\((.*)\)\s*$`)

// mapWhole runs one of the two helpers of SystemDS that take the whole frame, and are given to map in place of a lambda.
func mapWhole(f *frame.Frame, text string) (*frame.Frame, error) {
	switch call := append(wholeCall.FindStringSubmatch(text), "", ""); call[1] {
	case "UtilFunctions.syntacticalPatternDiscovery":
		threshold, replacement, _ := strings.Cut(call[2], ",")
		return replaceOddCells(f, parseDouble(threshold), replacement), nil
	case "UtilFunctions.exponentialMovingAverageImputation":
		return smoothColumns(f, strings.Split(call[2], ";"))
	}
	return nil, fmt.Errorf("%.60q is no lambda, such as x -> x.trim()", text)
}

// The pattern of a cell has a letter for each character: d for a digit, l and u for the two cases, s for a space, and y
// for any other but a point or a minus. These make it more general, step by step.
var generalisations = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`(d)d+|(l)l+|(u)u+|(s)s+|(y)y+|(\.)\.+|(-)-+`), "$1$2$3$4$5$6$7"},
	{regexp.MustCompile(`[lu]+`), "a"},
	{regexp.MustCompile(`d[d.]*`), "d"},
	{regexp.MustCompile(`a[as]*`), "a"},
	{regexp.MustCompile(`-d`), "d"},
}

func classOf(r rune) rune {
	switch {
	case unicode.IsDigit(r):
		return 'd'
	case unicode.IsLower(r):
		return 'l'
	case unicode.IsUpper(r):
		return 'u'
	case unicode.IsSpace(r):
		return 's'
	case r == '.' || r == '-':
		return r
	}
	return 'y'
}

// replaceOddCells finds disguised missing values: the cells that lack the first pattern which more than a share of their column has.
func replaceOddCells(f *frame.Frame, share float64, replacement string) *frame.Frame {
	out := f.Copy()
	for _, c := range out.Columns {
		patterns := make([]string, f.Rows)
		for i := range patterns {
			patterns[i] = strings.Map(classOf, c.Text(i))
		}
		dominant, found := dominantOf(patterns, share)
		for step := 0; !found && step < len(generalisations); step++ {
			for i, pattern := range patterns {
				patterns[i] = generalisations[step].pattern.ReplaceAllString(pattern, generalisations[step].with)
			}
			dominant, found = dominantOf(patterns, share)
		}
		for i, pattern := range patterns {
			if found && pattern != dominant {
				c.Set(i, replacement)
			}
		}
	}
	return out
}

func dominantOf(patterns []string, share float64) (commonest string, isDominant bool) {
	counts := map[string]int{}
	for _, pattern := range patterns {
		if counts[pattern]++; counts[pattern] > counts[commonest] {
			commonest = pattern
		}
	}
	return commonest, float64(counts[commonest]) > share*float64(len(patterns))
}
