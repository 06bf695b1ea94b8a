package lambda

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	porterstemmer "github.com/blevesearch/go-porterstemmer"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/transform"
)

var constants = map[string]value{
	"true": true, "false": false, "null": nil, "Math.PI": math.Pi, "Math.E": math.E, "Double.NaN": math.NaN(),
}

func unary[T any](f func(value) T) function {
	return function{1, 1, func(v []value) value { return f(v[0]) }}
}

func onFloat[T any](f func(float64) T) function {
	return unary(func(v value) T { return f(floatOf(v)) })
}

func onChar[T any](f func(rune) T) function {
	return unary(func(v value) T { return f(rune(as[char](v))) })
}

func onTexts[T any](f func(s, t string) T) function {
	return function{2, 2, func(v []value) value { return f(as[string](v[0]), as[string](v[1])) }}
}

// statics holds the static methods of Java's classes and of SystemDS's.
var statics = map[string]function{
	"String.valueOf": unary(textOf), "Integer.toString": unary(textOf), "Long.toString": unary(textOf),
	"Double.toString":  onFloat(func(x float64) string { return textOf(x) }),
	"String.join":      {2, math.MaxInt, join},
	"Integer.parseInt": unary(parseInt), "Integer.valueOf": unary(parseInt), "Long.parseLong": unary(parseInt), "Long.valueOf": unary(parseInt),
	"Double.parseDouble": unary(parseDouble), "Double.valueOf": unary(parseDouble), "Float.parseFloat": unary(parseDouble),
	"Double.isNaN":         onFloat(math.IsNaN),
	"Boolean.parseBoolean": unary(func(v value) bool { return strings.EqualFold(textOf(v), "true") }),

	"Character.isDigit": onChar(unicode.IsDigit), "Character.isLetter": onChar(unicode.IsLetter), "Character.isWhitespace": onChar(unicode.IsSpace),
	"Character.isUpperCase": onChar(unicode.IsUpper), "Character.isLowerCase": onChar(unicode.IsLower),
	"Character.toUpperCase": onChar(func(r rune) char { return char(unicode.ToUpper(r)) }),
	"Character.toLowerCase": onChar(func(r rune) char { return char(unicode.ToLower(r)) }),

	"Math.sqrt": onFloat(math.Sqrt), "Math.exp": onFloat(math.Exp), "Math.log": onFloat(math.Log), "Math.log10": onFloat(math.Log10),
	"Math.floor": onFloat(math.Floor), "Math.ceil": onFloat(math.Ceil), "Math.sin": onFloat(math.Sin), "Math.cos": onFloat(math.Cos),
	"Math.min": {2, 2, extreme(-1)}, "Math.max": {2, 2, extreme(1)},
	"Math.abs":   unary(func(v value) value { return extreme(1)([]value{v, prefixes["-"](v)}) }),
	"Math.pow":   {2, 2, func(v []value) value { return math.Pow(floatOf(v[0]), floatOf(v[1])) }},
	"Math.round": onFloat(func(x float64) int64 { return intOf(math.Floor(x) + math.Floor(2*(x-math.Floor(x)))) }),

	"PorterStemmer.stem":             unary(func(v value) string { return string(porterstemmer.StemWithoutLowerCasing([]rune(as[string](v)))) }),
	"UtilFunctions.getAsciiAtIdx":    {2, 2, unitAt},
	"UtilFunctions.splitRecodeEntry": unary(splitRecodeEntry),
	"UtilFunctions.jaccardSim":       onTexts(jaccard),
	"UtilFunctions.getWordErrorRate": onTexts(wordErrorRate),
}

func join(v []value) value {
	items, isArray := v[1].([]value)
	if !isArray {
		items = v[1:]
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = textOf(item)
	}
	return strings.Join(texts, as[string](v[0]))
}

func parseInt(v value) int64 {
	n, err := strconv.ParseInt(textOf(v), 10, 64)
	if err != nil {
		fail("%.40q is not an integer", textOf(v))
	}
	return n
}

func parseDouble(v value) float64 {
	x, err := frame.ParseNumber(textOf(v))
	if err != nil {
		fail("%w", err)
	}
	return x
}

// unitAt returns the code of a character, counted from 1, or 0 past the end.
func unitAt(v []value) value {
	if units, i := unitsOf(as[string](v[0])), as[int64](v[1]); i >= 1 && i <= int64(len(units)) {
		return int64(units[i-1])
	}
	return int64(0)
}

func splitRecodeEntry(v value) []value {
	token, code, ok := transform.SplitEntry(as[string](v))
	if !ok {
		fail("%.40q is no entry of a transform's metadata", v)
	}
	return []value{token, code}
}

// jaccard returns the share of their distinct characters that two strings have in common.
func jaccard(s, t string) float64 {
	sides, common := map[rune]int{}, 0
	for side, text := range []string{s, t} {
		for _, r := range text {
			if sides[r] == 1 && side == 1 {
				common++
			}
			sides[r] |= 1 << side
		}
	}
	if len(sides) == 0 {
		return 1
	}
	return float64(common) / float64(len(sides))
}

// wordErrorRate returns the edits of words that turn a reference into a hypothesis, for each word of the reference.
func wordErrorRate(reference, hypothesis string) float64 {
	const firstLetter = 0x10000 // past the surrogates
	letters := map[string]rune{}
	spell := func(text string) (spelt []rune) {
		for word := range strings.FieldsSeq(text) {
			if letters[word] == 0 {
				letters[word] = firstLetter + rune(len(letters))
			}
			spelt = append(spelt, letters[word])
		}
		return spelt
	}
	words := spell(reference)
	return float64(levenshtein.ComputeDistance(string(words), string(spell(hypothesis)))) / float64(max(len(words), 1))
}
