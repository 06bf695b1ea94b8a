package library

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/opcc/opcc/internal/data/scalar"
)

// The routines here take and give strings as their codes in the call's table.

// textOf returns the string that has a code, and counts the work of reading it.
func textOf(c *Call, code int32) string {
	text := c.work.Strings.Text(code)
	c.advance(1 + len(text))
	return text
}

// codeOf returns the code of a string, which it adds to the table if need be.
func codeOf(c *Call, text string) int32 {
	code, err := c.work.AddString(text)
	c.check(err)
	return code
}

// mapStrings gives what f makes of each string of the first argument.
func mapStrings[T number](c *Call, f func(text string) T) {
	x := argument[int32](c, 0)
	out := result[T](c, 0, x.rows, x.cols).cells
	for i, code := range x.cells {
		out[i] = f(textOf(c, code))
	}
}

// JoinStrings maps (X, Y), of one shape, to each string of X followed by that of Y.
func JoinStrings(c *Call) {
	heads, tails := argument[int32](c, 0), argument[int32](c, 1).cells
	out := result[int32](c, 0, heads.rows, heads.cols).cells
	for i, code := range heads.cells {
		head, tail := textOf(c, code), textOf(c, tails[i])
		c.check(c.work.CheckLimit(float64(len(head)) + float64(len(tail))))
		out[i] = codeOf(c, head+tail)
	}
}

// ChangeCase maps (X, "upper" or "lower") to the strings in that case.
func ChangeCase(c *Call) {
	change := scalar.Choose(c.option(1, "the case", "upper", "lower") == "upper", strings.ToUpper, strings.ToLower)
	mapStrings(c, func(text string) int32 { return codeOf(c, change(text)) })
}

// MatchStrings maps (X, pattern) to whether the regular expression matches each string from end to end.
func MatchStrings(c *Call) {
	pattern, err := regexp.Compile(c.scalarText(1))
	if err != nil {
		c.fail("%v", err)
	}
	pattern.Longest()
	mapStrings(c, func(text string) uint8 {
		span := pattern.FindStringIndex(text)
		return scalar.Choose[uint8](span != nil && span[1]-span[0] == len(text), 1, 0)
	})
}

// ContainsStrings maps (X, set) to whether each string of X is in the set.
func ContainsStrings(c *Call) {
	x, set := argument[int32](c, 0), copyOf[int32](c, 1).cells
	slices.Sort(set)
	out := result[uint8](c, 0, x.rows, x.cols).cells
	for i, code := range x.cells {
		c.advance(1)
		_, found := slices.BinarySearch(set, code)
		out[i] = scalar.Choose[uint8](found, 1, 0)
	}
}

// RankStrings maps X to integers that are ordered as its strings are.
func RankStrings(c *Call) {
	x := argument[int32](c, 0)
	texts := scratch[string](c, x.rows, x.cols)
	for i, code := range x.cells {
		texts[i] = textOf(c, code)
	}
	slices.SortFunc(texts, func(a, b string) int {
		c.advance(1)
		return strings.Compare(a, b)
	})
	mapStrings(c, func(text string) int64 {
		rank, _ := slices.BinarySearch(texts, text)
		return int64(rank)
	})
}

// SplitStrings maps (X, delimiter, splits) to a row of parts for each string, padded with empty ones, and a column of
// their numbers. It makes at most so many splits, unless that is negative. An empty delimiter is any run of white space.
func SplitStrings(c *Call) {
	codes, delimiter, splits := argument[int32](c, 0).cells, c.scalarText(1), c.integer(2)
	counts, width := zeroResult[int64](c, 1, len(codes), 1).cells, 0
	for i, code := range codes {
		eachPart(textOf(c, code), delimiter, splits, func(string) { counts[i]++ })
		width = max(width, int(counts[i]))
	}
	out := result[int32](c, 0, len(codes), width)
	fillCells(out.cells, codeOf(c, ""))
	for i, code := range codes {
		row := out.row(i)[:0]
		eachPart(textOf(c, code), delimiter, splits, func(part string) { row = append(row, codeOf(c, part)) })
	}
}

func eachPart(text, delimiter string, splits int, visit func(part string)) {
	for ; ; splits-- {
		at := strings.Index(text, delimiter)
		if delimiter == "" {
			if text = strings.TrimSpace(text); text == "" {
				return
			}
			at = strings.IndexFunc(text, unicode.IsSpace)
		}
		if at < 0 || splits == 0 {
			visit(text)
			return
		}
		visit(text[:at])
		text = text[at+len(delimiter):]
	}
}

// FormatNumbers maps numbers to the shortest decimal strings, without an exponent, that read back as the same.
func FormatNumbers(c *Call) {
	c.dispatchExact(formatNumbersOf[float32], formatNumbersOf[float64], formatNumbersOf[int64], formatNumbersOf[uint64])
}

func formatNumbersOf[T number](c *Call) {
	x := argument[T](c, 0)
	out := result[int32](c, 0, x.rows, x.cols).cells
	for i, cell := range x.cells {
		var text string
		switch c.advance(16); {
		case math.IsInf(float64(cell), 0):
			text = scalar.Choose(cell < 0, "-INF", "INF")
		case isFloat[T]():
			text = strconv.FormatFloat(float64(cell), 'f', -1, 8*elemOf[T]().size())
		case cell < 0:
			text = strconv.FormatInt(int64(cell), 10)
		default:
			text = strconv.FormatUint(uint64(cell), 10)
		}
		out[i] = codeOf(c, text)
	}
}

// ParseNumbers maps strings to numbers of the wanted type: f32, f64, i64 or u64. An integer drops any fraction.
func ParseNumbers(c *Call) {
	switch c.wanted[0].elem {
	case f32Elem:
		mapStrings(c, func(text string) float32 { return float32(parseFloat(c, text, 32)) })
	case f64Elem:
		mapStrings(c, func(text string) float64 { return parseFloat(c, text, 64) })
	case u64Elem:
		mapStrings(c, func(text string) uint64 { return parseInteger(c, text, strconv.ParseUint) })
	default:
		mapStrings(c, func(text string) int64 { return parseInteger(c, text, strconv.ParseInt) })
	}
}

func parseFloat(c *Call, text string, bits int) float64 {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), bits)
	if errors.Is(err, strconv.ErrSyntax) {
		c.fail("the string %.40q is not a number", text)
	}
	return x
}

func parseInteger[T int64 | uint64](c *Call, text string, parse func(string, int, int) (T, error)) T {
	if x, err := parse(strings.TrimPrefix(strings.TrimSpace(text), "+"), 10, 64); err == nil {
		return x
	}
	return scalar.Saturate[T](parseFloat(c, text, 64))
}
