package library

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/opcc/opcc/internal/data/scalar"
)

// javaVerb matches a verb: its argument's number, flags, width, precision and letter.
var javaVerb = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%(?:(\d{1,3})\$)?([-+ 0,]*)(\d{0,3})(?:\.(\d{1,3}))?(?s:(.?))`)
})

// PrintFormatted writes (format, scalars...) on a line, as Java's String.format lays them out.
func PrintFormatted(c *Call) {
	next, shown := 0, scratch[bool](c, len(c.args), 1)
	line := javaVerb().ReplaceAllStringFunc(c.scalarText(0), func(verb string) string {
		parts := javaVerb().FindStringSubmatch(verb)
		flags, letter := parts[2], parts[5]
		if letter == "%" || letter == "n" {
			return scalar.Choose(letter == "n", "\n", "%")
		}
		i, err := strconv.Atoi(parts[1])
		if err != nil {
			next++
			i = next
		}
		if i == 0 || i >= len(c.args) {
			c.fail("the format has no value for %s", verb)
		}
		shown[i] = true
		precision, err := strconv.Atoi(parts[4])
		text := formatValue(c, i, strings.ToLower(letter), scalar.Choose(err == nil, precision, -1))
		if letter != strings.ToLower(letter) {
			text = strings.ToUpper(text)
		}
		width, _ := strconv.Atoi(parts[3])
		text = decorate(text, flags, width)
		c.advance(len(text) + 1)
		c.reserve(float64(len(text)))
		return text
	})
	if unused := slices.Index(shown[1:], false); unused >= 0 {
		c.fail("the format has no verb for value %d", unused+1)
	}
	printLine(c, line)
}

func formatValue(c *Call, i int, letter string, precision int) string {
	digits := scalar.Choose(precision < 0, 6, precision)
	switch letter {
	case "s":
		text := []rune(c.scalarText(i))
		if c.args[i].elem == boolElem {
			text = []rune(strconv.FormatBool(c.flag(i)))
		}
		return string(text[:scalar.Choose(precision < 0, len(text), min(precision, len(text)))])
	case "b":
		return strconv.FormatBool(c.args[i].elem != boolElem || c.flag(i))
	case "d", "x", "o":
		if c.args[i].elem != intElem {
			c.fail("%%%s needs an integer, not %s", letter, c.scalarText(i))
		}
		if letter == "d" {
			return c.scalarText(i)
		}
		return fmt.Sprintf("%"+letter, uint64(int64(c.integer(i))))
	case "f", "e", "g":
		return formatFloat(c.real(i), letter, digits)
	}
	c.fail("a format has no verb %q", "%"+letter)
	return ""
}

func formatFloat(x float64, letter string, digits int) string {
	switch {
	case math.IsNaN(x - x):
		return scalar.Text(x)
	case letter == "f": // Java rounds the shortest decimal form, with halves away from zero
		exact, _ := new(big.Rat).SetString(strconv.FormatFloat(math.Abs(x), 'e', -1, 64))
		return scalar.Choose(math.Signbit(x), "-", "") + exact.FloatString(digits)
	case letter == "e":
		return strconv.FormatFloat(x, 'e', digits, 64)
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.*g", digits, x), ".")
}

// decorate applies a verb's flags and width.
func decorate(text, flags string, width int) string {
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	body, negative := strings.CutPrefix(text, "-")
	sign := scalar.Choose(negative, "-", scalar.Choose(has("+"), "+", scalar.Choose(has(" "), " ", "")))
	if has(",") {
		body = groupThousands(body)
	}
	if has("0") {
		return sign + fmt.Sprintf("%0*s", max(0, width-len(sign)), body)
	}
	return fmt.Sprintf("%*s", scalar.Choose(has("-"), -width, width), sign+body)
}

// groupThousands puts commas among the leading digits.
func groupThousands(number string) string {
	rest := strings.TrimLeft(number, "0123456789")
	whole := len(number) - len(rest)
	var grouped strings.Builder
	for i := range whole {
		if i > 0 && (whole-i)%3 == 0 {
			grouped.WriteByte(',')
		}
		grouped.WriteByte(number[i])
	}
	return grouped.String() + rest
}
