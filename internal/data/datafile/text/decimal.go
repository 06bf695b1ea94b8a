package text

import (
	"strings"
	"unicode/utf8"
)

const (
	digits        = "0123456789"
	signs         = "+-\u2212"
	groupingMarks = ".,' \u00a0\u202f\u2019"
)

func allDigits(s string) bool { return strings.Trim(s, digits) == "" }

// IsGrouped reports whether s can be read as digits in groups of three, such as 1,234 or 1.234.567,5.
func IsGrouped(s string) bool {
	s = strings.TrimLeft(s, signs)
	rest := strings.TrimLeft(s, digits)
	mark, size := utf8.DecodeRuneInString(rest)
	if lead := len(s) - len(rest); lead < 1 || lead > 3 || s[0] == '0' || !strings.ContainsRune(groupingMarks, mark) {
		return false
	}
	groups := 0
	for ; len(rest) >= size+3 && strings.HasPrefix(rest, string(mark)) && allDigits(rest[size:size+3]); groups++ {
		rest = rest[size+3:]
	}
	return groups > 0 && (rest == "" || (rest[0] == '.' || rest[0] == ',') && rune(rest[0]) != mark && allDigits(rest[1:]))
}

// Delocalise rewrites a number that has the given decimal mark, and its thousands grouped by any other, with a point alone.
// If no mark is given, a point or a comma is the decimal one and nothing is grouped. It returns "" for what can be no number.
func Delocalise(s, decimal string) string {
	switch {
	case decimal != "" && IsGrouped(s):
		whole, fraction, _ := strings.Cut(s, decimal)
		return strings.TrimSuffix(strings.Map(withoutGrouping, whole)+"."+fraction, ".")
	case decimal == "," && strings.Contains(s, "."):
		return ""
	case decimal == ".":
		return s
	}
	return strings.Replace(s, ",", ".", 1)
}

func withoutGrouping(r rune) rune {
	if strings.ContainsRune(groupingMarks, r) {
		return -1
	}
	return r
}

// decimalMarks checks that the cells of a file leave no doubt about its decimal mark.
type decimalMarks struct {
	point, comma bool
	sure         bool  // some comma cannot be one that groups thousands
	doubt        error // about the first comma, as long as all could
}

func (d *decimalMarks) note(l line, field int) error {
	text := l.fields[field]
	hasComma := strings.Contains(text, ",")
	d.point, d.comma = d.point || strings.Contains(text, "."), d.comma || hasComma
	switch {
	case d.point && d.comma:
		return l.errorf(field, `with %.40q, the numbers have both points and commas; if one of these groups thousands, pass decimal="." or decimal=","`, text)
	case !hasComma || d.sure:
	case !IsGrouped(text):
		d.sure, d.doubt = true, nil
	case d.doubt == nil:
		d.doubt = l.errorf(field, `the comma in %q may be a decimal mark or may group thousands; pass decimal="," or decimal="."`, text)
	}
	return nil
}
