package library

import (
	"fmt"
	"io"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/opcc/opcc/internal/rt"
)

// Print writes a scalar on a line.
func Print(c *Call) { printLine(c, c.spell(0)) }

func printLine(c *Call, line string) {
	if c.host.Output != nil {
		_, err := io.WriteString(c.host.Output, line+"\n")
		c.check(err)
	}
}

// javaVerb matches a verb: its argument's number, flags, width, precision and letter.
var javaVerb = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%(?:(\d{1,3})\$)?([-+ 0,]*)(\d{0,3})(?:\.(\d{1,3}))?(?s:(.?))`)
})

// PrintFormatted writes (format, scalars...) on a line, as Java's String.format lays them out.
func PrintFormatted(c *Call) {
	next := 0
	line := javaVerb().ReplaceAllStringFunc(c.spell(0), func(verb string) string {
		parts := javaVerb().FindStringSubmatch(verb)
		flags, letter := parts[2], parts[5]
		if letter == "%" || letter == "n" {
			return rt.Choose(letter == "n", "\n", "%")
		}
		i, err := strconv.Atoi(parts[1])
		if err != nil {
			next++
			i = next
		}
		if i == 0 || i >= len(c.args) {
			c.fail("the format has no value for %s", verb)
		}
		precision, err := strconv.Atoi(parts[4])
		text := formatValue(c, i, strings.ToLower(letter), rt.Choose(err == nil, precision, -1))
		if letter != strings.ToLower(letter) {
			text = strings.ToUpper(text)
		}
		width, _ := strconv.Atoi(parts[3])
		text = decorate(text, flags, width)
		c.reserve(float64(len(text)))
		return text
	})
	printLine(c, line)
}

func formatValue(c *Call, i int, letter string, precision int) string {
	digits := rt.Choose(precision < 0, 6, precision)
	switch letter {
	case "s":
		text := []rune(c.spell(i))
		if c.args[i].elem == boolElem {
			text = []rune(strconv.FormatBool(c.flag(i)))
		}
		return string(text[:rt.Choose(precision < 0, len(text), min(precision, len(text)))])
	case "b":
		return strconv.FormatBool(c.args[i].elem != boolElem || c.flag(i))
	case "d", "x", "o":
		if c.args[i].elem != intElem {
			c.fail("%%%s needs an integer, not %s", letter, c.spell(i))
		}
		if letter == "d" {
			return c.spell(i)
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
		return rt.Text(x)
	case letter == "f": // Java rounds the shortest decimal form, with halves away from zero
		exact, _ := new(big.Rat).SetString(strconv.FormatFloat(math.Abs(x), 'e', -1, 64))
		return rt.Choose(math.Signbit(x), "-", "") + exact.FloatString(digits)
	case letter == "e":
		return strconv.FormatFloat(x, 'e', digits, 64)
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.*g", digits, x), ".")
}

// decorate applies a verb's flags and width.
func decorate(text, flags string, width int) string {
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	body, negative := strings.CutPrefix(text, "-")
	sign := rt.Choose(negative, "-", rt.Choose(has("+"), "+", rt.Choose(has(" "), " ", "")))
	if has(",") {
		for at := len(body) - len(strings.TrimLeft(body, "0123456789")) - 3; at > 0; at -= 3 {
			body = body[:at] + "," + body[at:]
		}
	}
	if has("0") {
		return sign + fmt.Sprintf("%0*s", max(0, width-len(sign)), body)
	}
	return fmt.Sprintf("%*s", rt.Choose(has("-"), -width, width), sign+body)
}

// ToString maps (X, rows, cols, decimals, sparse, separator, line separator) to the text of the top left of X.
func ToString(c *Call) {
	x, decimals, sparse, separator, lineEnd := &c.args[0], c.integer(3), c.flag(4), c.spell(5), c.spell(6)
	if x.elem == textElem || x.elem == boolElem {
		c.wanted[0].text = c.spell(0)
		return
	}
	if decimals > 1074 {
		c.fail("no number has %d decimals", decimals)
	}
	limited := func(i, size int) int { return rt.Choose(c.integer(i) < 0, size, min(size, c.integer(i))) }
	cells := argument[float64](c, 0)
	rows, cols := limited(1, cells.filledRows()), limited(2, cells.cols)
	var text strings.Builder
	for i := range rows {
		c.poll()
		for j, cell := range cells.row(i)[:cols] {
			var piece string
			switch {
			case !sparse:
				piece = fixedDecimals(cell, decimals) + rt.Choose(j == cols-1, lineEnd, separator)
			case cell != 0:
				piece = strings.Join([]string{strconv.Itoa(i + 1), strconv.Itoa(j + 1), fixedDecimals(cell, decimals)}, separator) + lineEnd
			}
			c.reserve(2 * float64(len(piece)))
			text.WriteString(piece)
		}
	}
	c.wanted[0].text = text.String()
}

// fixedDecimals gives as many as are needed, up to three, for a negative count.
func fixedDecimals(x float64, decimals int) string {
	switch {
	case math.IsNaN(x - x):
		return rt.Text(x)
	case decimals < 0:
		return strings.TrimSuffix(strings.TrimRight(fixedDecimals(x, 3), "0"), ".")
	}
	return strconv.FormatFloat(x+0, 'f', decimals, 64)
}
