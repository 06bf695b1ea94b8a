package codegen

import (
	"cmp"
	"go/token"
	"go/types"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/ir/host"
)

// Names of different kinds cannot clash. Only the plan's functions start with a capital, only kernels and constants
// have an underscore inside, and the runtime's names start with supportPrefix, which variables avoid.

// maxHint is how many characters of a value's name go into that of its variable. A model's names are long paths.
const maxHint = 40

// words splits a name of the plan, which may hold any character, at whatever is not a letter or a digit.
func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func mapFirst(change func(rune) rune, s string) string {
	if s == "" {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(change(first)) + s[size:]
}

func camelCase(name string) string {
	parts := words(name)
	for i, part := range parts {
		parts[i] = mapFirst(unicode.ToUpper, part)
	}
	return strings.Join(parts, "")
}

func exportedName(name string) string {
	if name = camelCase(name); token.IsExported(name) {
		return name
	}
	return "X" + name
}

// initialisms are the words that Go writes in capitals.
var initialisms = map[string]string{
	"id": "ID", "ids": "IDs", "url": "URL", "urls": "URLs", "uri": "URI", "uid": "UID", "uuid": "UUID", "ip": "IP",
	"api": "API", "cpu": "CPU", "html": "HTML", "http": "HTTP", "json": "JSON", "sql": "SQL", "utf8": "UTF8", "xml": "XML",
}

// fieldNames returns an exported name for each port of a model. Of those that would be equal, the second ends in _2.
func fieldNames(ports []host.Port) []string {
	names, counts := make([]string, len(ports)), map[string]int{}
	for i, port := range ports {
		parts := words(port.Name)
		for j, part := range parts {
			parts[j] = cmp.Or(initialisms[part], part)
		}
		name := exportedName(strings.Join(parts, " "))
		if counts[name]++; counts[name] > 1 {
			name += "_" + strconv.Itoa(counts[name])
		}
		names[i] = name
	}
	return names
}

// private makes letters, digits and underscores into a name that is not exported.
func private(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	name = mapFirst(unicode.ToLower, name)
	if first, _ := utf8.DecodeRuneInString(name); name == "" || unicode.IsDigit(first) || token.IsExported(name) {
		return "v" + name
	}
	return name
}

// scope holds the names that are in use, each with the last number that was put after it.
type scope map[string]int

func (s scope) isFree(name string) bool {
	switch name {
	case "w", "err", "fmt", "math":
		return false
	}
	rest, prefixed := strings.CutPrefix(name, supportPrefix)
	isSupport := prefixed && token.IsExported(rest) && !strings.Contains(rest, "_")
	return s[name] == 0 && !isSupport && !token.IsKeyword(name) && types.Universe.Lookup(name) == nil
}

// param claims a name for a parameter, with trailing underscores if it clashes.
func (s scope) param(name string) string {
	name = private(camelCase(name))
	for !s.isFree(name) {
		name += "_"
	}
	s[name] = 1
	return name
}

// local claims a name for a variable.
func (s scope) local(name string) string {
	name = private(camelCase(name))
	if strings.HasPrefix(name, supportPrefix) {
		name = "v" + name
	}
	return s.numbered(name)
}

// global claims a name for a kernel or a constant.
func (s scope) global(name, suffix string) string {
	return s.numbered(private(strings.Join(words(name), "_")) + "_" + suffix)
}

func (s scope) numbered(base string) string {
	name := base
	for !s.isFree(name) {
		s[base] = max(s[base], 1) + 1
		name = base + strconv.Itoa(s[base])
	}
	s[name] = 1
	return name
}

// oneLine puts a space for each character that is not printed.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

// comment returns text as a comment of one line that no tool takes for a directive.
func comment(text string) string {
	text = oneLine(text)
	if start := strings.TrimLeft(text, " \t/"); strings.HasPrefix(start, "+build") || strings.HasPrefix(start, "go:") {
		text = `"` + text + `"`
	}
	return strings.TrimSpace("// " + text)
}
