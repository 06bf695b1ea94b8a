package lambda

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

// function is a method, with how many arguments it takes. Any receiver comes before those.
type function struct {
	least, most int
	apply       func([]value) value
}

func method[T any](least, most int, f func(s string, args []value) T) function {
	return function{least, most, func(v []value) value { return f(as[string](v[0]), v[1:]) }}
}

func plain[T any](f func(string) T) function {
	return method(0, 0, func(s string, _ []value) T { return f(s) })
}

func withText[T any](f func(s, t string) T) function {
	return method(1, 1, func(s string, args []value) T { return f(s, textOf(args[0])) })
}

func unitsOf(s string) []uint16 { return utf16.Encode([]rune(s)) }

// positionOf returns a place in bytes as Java counts it.
func positionOf(s string, at int) int64 {
	if at < 0 {
		return -1
	}
	return int64(frame.Length(s[:at]))
}

// methods holds those of String.
var methods = map[string]function{
	"length":           plain(func(s string) int64 { return int64(frame.Length(s)) }),
	"isEmpty":          plain(func(s string) bool { return s == "" }),
	"isBlank":          plain(func(s string) bool { return strings.TrimSpace(s) == "" }),
	"toLowerCase":      plain(func(s string) string { return cases.Lower(language.Und).String(s) }),
	"toUpperCase":      plain(func(s string) string { return cases.Upper(language.Und).String(s) }),
	"trim":             plain(func(s string) string { return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' }) }),
	"strip":            plain(strings.TrimSpace),
	"hashCode":         plain(func(s string) int64 { return int64(frame.HashCode(s)) }),
	"toString":         {0, 0, func(v []value) value { return textOf(v[0]) }},
	"equals":           {1, 1, func(v []value) value { return operate("==", v[0], v[1]) }},
	"equalsIgnoreCase": withText(strings.EqualFold),
	"contains":         withText(strings.Contains),
	"startsWith":       withText(strings.HasPrefix),
	"endsWith":         withText(strings.HasSuffix),
	"concat":           withText(func(s, t string) string { return s + t }),
	"indexOf":          method(1, 2, indexOf),
	"lastIndexOf":      method(1, 1, func(s string, v []value) int64 { return positionOf(s, strings.LastIndex(s, sought(v[0]))) }),
	"compareTo":        withText(compareTo),
	"matches":          withText(func(s, pattern string) bool { return compiled(`^(?:` + pattern + `)$`).MatchString(s) }),
	"charAt":           method(1, 1, func(s string, v []value) char { return char(unitsOf(s)[index(v[0], frame.Length(s)-1)]) }),
	"substring":        method(1, 2, substring),
	"repeat":           method(1, 1, func(s string, v []value) string { return strings.Repeat(s, index(v[0], maxTextBytes/(len(s)+1))) }),
	"replace":          method(2, 2, func(s string, v []value) string { return strings.ReplaceAll(s, textOf(v[0]), textOf(v[1])) }),
	"replaceAll":       method(2, 2, func(s string, v []value) string { return replaceMatches(s, v, -1) }),
	"replaceFirst":     method(2, 2, func(s string, v []value) string { return replaceMatches(s, v, 1) }),
	"split":            method(1, 2, split),
}

// sought returns what indexOf looks for, where an int is the code of a character.
func sought(v value) string {
	if code, isInt := v.(int64); isInt {
		return string(rune(code))
	}
	return textOf(v)
}

func indexOf(s string, args []value) int64 {
	from := int64(0)
	if len(args) == 2 {
		from = min(max(as[int64](args[1]), 0), int64(frame.Length(s)))
	}
	rest := substring(s, []value{from})
	if at := positionOf(rest, strings.Index(rest, sought(args[0]))); at >= 0 {
		return from + at
	}
	return -1
}

func compareTo(s, t string) int64 {
	a, b := unitsOf(s), unitsOf(t)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int64(a[i]) - int64(b[i])
		}
	}
	return int64(len(a) - len(b))
}

func substring(s string, bounds []value) string {
	units := unitsOf(s)
	if len(bounds) == 2 {
		units = units[:index(bounds[1], len(units))]
	}
	return string(utf16.Decode(units[index(bounds[0], len(units)):]))
}

var patterns = struct {
	sync.Mutex
	compiled map[string]*regexp.Regexp
}{}

var nestedClass = regexp.MustCompile(`^(?:\\.|[^\\\[]|\[(?:\\.|[^\\\[\]])*\])*\[(?:\\.|[^\\\[\]])*(?:\[|&&)`)

var posixClass = regexp.MustCompile(`\\p\{(Alpha|Alnum|Digit|Punct|Upper|Lower|Space)\}`)

// compiled returns a regular expression of Java, as far as Go's are the same.
func compiled(pattern string) *regexp.Regexp {
	patterns.Lock()
	defer patterns.Unlock()
	if patterns.compiled[pattern] != nil {
		return patterns.compiled[pattern]
	}
	if nestedClass.MatchString(pattern) { // which Go would take for other characters
		fail("the regular expression %.60q is not supported: it has a class within a class", pattern)
	}
	own := pattern
	for _, at := range slices.Backward(posixClass.FindAllStringSubmatchIndex(pattern, -1)) {
		class := "[:" + strings.ToLower(pattern[at[2]:at[3]]) + ":]"
		if strings.LastIndex(pattern[:at[0]], "[") <= strings.LastIndex(pattern[:at[0]], "]") {
			class = "[" + class + "]"
		}
		own = own[:at[0]] + class + own[at[1]:]
	}
	r, err := regexp.Compile(own)
	if err != nil {
		fail("the regular expression %.60q is not supported: %w", pattern, err)
	}
	const mostKept = 256
	if len(patterns.compiled)%mostKept == 0 {
		patterns.compiled = map[string]*regexp.Regexp{}
	}
	patterns.compiled[pattern] = r
	return r
}

var reference = regexp.MustCompile(`\$\d|\\.`)

func replaceMatches(s string, args []value, most int) string {
	template := reference.ReplaceAllStringFunc(as[string](args[1]), func(r string) string {
		if r[0] == '$' {
			return "${" + r[1:] + "}"
		}
		return strings.ReplaceAll(r[1:], "$", "$$")
	})
	var out []byte
	pattern, from := compiled(as[string](args[0])), 0
	for _, match := range pattern.FindAllStringSubmatchIndex(s, most) {
		out, from = pattern.ExpandString(append(out, s[from:match[0]]...), template, s, match), match[1]
	}
	return string(out) + s[from:]
}

// split drops the empty strings at the end, unless it is given a limit.
func split(s string, args []value) (items []value) {
	limit := 0
	if len(args) == 2 {
		limit = int(as[int64](args[1]))
	}
	if s == "" {
		return []value{""}
	}
	parts := compiled(as[string](args[0])).Split(s, limit-min(1, max(1-limit, 0)))
	for limit == 0 && len(parts) > 0 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	for _, part := range parts {
		items = append(items, part)
	}
	return items
}
