package text

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// unitPattern matches a unit: symbols with their prefixes and powers, multiplied or divided, as in km/h or kg m^-3.
var unitPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		si     = `[pnuµμmcdhkMGT]?(?:m|g|s|A|K|mol|cd|Hz|N|Pa|J|W|Wh|Ah|C|V|Ω|[Oo]hm|S|H|L|l|t|B|bit|bar|eV|cal|rad|lm|lx|Bq|Gy|Sv)|[pnuµμm][FTM]` // alone, F, T and M may be data
		signs  = `[%‰$€£¥]|°[CF]?|USD|EUR|GBP|JPY|CHF|CNY|INR|CAD|AUD|[KMGT]iB|mmHg|dB[Am]?|pH|a\.u\.|[hd]`
		spelt  = `(?i:(?:kilo|centi|milli)?(?:meter|metre|gram|liter|litre|second)|sec|min|minute|hr|hour|day|week|month|yr|year|deg[CF]?|degree|in|inch|ft|feet|yd|mi|mile|lb|oz|gal|ha|psi|atm|rpm|bpm|mph|kph|mpg|hp|pp[mb]|px|pixel|pc|piece|count|unit|percent|pct|ratio|dollar|euro|byte|volt|watt|kelvin|celsius)s?`
		factor = `(?:` + si + `|` + signs + `|` + spelt + `)(?:\^?-?[1-4]|[²³])?`
	)
	return regexp.MustCompile(`^(?:1/)?` + factor + `(?:[/*· ]` + factor + `)*$`)
})

// isUnit reports whether a cell is a known unit, or any words in brackets.
func isUnit(cell string) bool {
	inner := strings.Trim(cell, "()[]")
	if len(inner) == len(cell)-2 && !isPlaceholder(inner) && !startsLikeNumber(inner) {
		return true
	}
	return unitPattern().MatchString(inner)
}

// isUnits reports whether a line holds units, with "-" or nothing for the columns that have none.
// Any other words below a header may be data, such as "missing".
func (t *table) isUnits(l line) bool {
	isOther := func(cell string) bool { return cell != "" && cell != "-" && (!isUnit(cell) || !t.isText(cell)) }
	return l.filled() > 1 && slices.ContainsFunc(l.fields, t.isName) && !slices.ContainsFunc(l.fields, isOther)
}

// AreUnits reports whether the cells of a row are units, with "-" or nothing for the columns that have none.
func AreUnits(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && cell != "-" && !isUnit(cell) })
}
