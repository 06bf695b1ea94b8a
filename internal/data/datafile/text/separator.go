package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/opcc/opcc/internal/data/datafile/array"
)

// headLines is how many lines decide the separator and the layout of a CSV file.
const headLines = 100

func separator(sep string) (rune, error) {
	if sep == `\t` {
		return '\t', nil
	}
	r, size := utf8.DecodeRuneInString(sep)
	if size != len(sep) || r == utf8.RuneError || strings.ContainsRune("\"\r\n\x00.+-"+digits, r) {
		return 0, array.Invalid("sep= must be one character that is no part of a number, not %q", sep)
	}
	return r, nil
}

// guessSeparator returns the candidate that most lines of numbers have. A comma loses a tie, since it may be a decimal
// mark, and spaces count only where nothing else does, or mixed with tabs.
func guessSeparator(content, decimal string) string {
	numeric, all := sampleLines(content)
	if len(numeric) == 0 {
		numeric = all
	}
	best, most := "", 0
	for _, sep := range []string{";", "\t", "|", ",", " "} {
		count := 0
		for _, l := range numeric {
			if separates(sep, l) {
				count++
			}
		}
		if count > most && sep != decimal && (sep != " " || best == "" || best == "\t") {
			best, most = sep, count
		}
	}
	switch {
	case best == "" && decimal == ",":
		return ";"
	case best == "":
		return ","
	}
	return best
}

// separates reports whether sep stands between cells in a line. A tab beside another separator is only padding.
func separates(sep, l string) bool {
	switch sep {
	case " ":
		return strings.ContainsAny(l, " \t")
	case "\t":
		l = strings.ReplaceAll(strings.ReplaceAll(l, ",\t", ","), "\t,", ",")
	}
	return strings.Contains(l, sep)
}

// sampleLines returns the first lines, trimmed and with nothing between their quotes, and those that start like a number.
func sampleLines(content string) (numeric, all []string) {
	for l := range strings.Lines(content) {
		if l = strings.TrimSpace(l); l == "" || isComment(l) {
			continue
		}
		var outside strings.Builder
		quoted := false
		for part := range strings.SplitSeq(l, `"`) {
			if !quoted {
				outside.WriteString(part)
			}
			quoted = !quoted
		}
		if startsLikeNumber(strings.TrimLeft(l, "\",;|\t ")) {
			numeric = append(numeric, outside.String())
		}
		if all = append(all, outside.String()); len(all) == headLines {
			break
		}
	}
	return numeric, all
}

func startsLikeNumber(s string) bool {
	s = strings.TrimLeft(s, signs+".")
	return s != "" && allDigits(s[:1])
}

// trimOutsideQuotes removes the padding between a quote and the separator, which encoding/csv refuses.
func trimOutsideQuotes(content string, sep rune) string {
	isPadding := func(r rune) bool { return r != sep && r != '\n' && unicode.IsSpace(r) }
	var b strings.Builder
	b.Grow(len(content))
	quoted := false
	for part := range strings.SplitSeq(content, `"`) {
		if !quoted {
			part = strings.TrimFunc(part, isPadding)
		}
		b.WriteString(part)
		b.WriteByte('"')
		quoted = !quoted
	}
	return b.String()[:b.Len()-1]
}
