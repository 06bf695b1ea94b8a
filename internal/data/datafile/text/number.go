package text

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// number is a type that text is read as.
type number interface{ float64 | int | uint64 }

// plain returns a number in Go's notation, given one with the typographer's minus or with Fortran's exponent, as in 1.5D+01.
func plain(s string) string {
	if rest, ok := strings.CutPrefix(s, "\u2212"); ok {
		s = "-" + rest
	}
	// Without a point or a signed exponent, it is more likely a code such as 3D4.
	if i := strings.IndexAny(s, "Dd"); i > 0 && strings.ContainsAny(s[1:], ".+-") && !strings.ContainsAny(s, "Xx") {
		s = s[:i] + "e" + s[i+1:]
	}
	return s
}

// ParseNumber reads a number as C, Fortran, Python, R or a spreadsheet writes it. One that is too large is infinite.
func ParseNumber(s string) (float64, bool) {
	v, err := strconv.ParseFloat(s, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		v, err = strconv.ParseFloat(plain(s), 64)
	}
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return v, !strings.Contains(s, "_")
	}
	switch s {
	case "NA", "N/A", "n/a", "na", "#N/A", "<NA>", "NULL", "null", "None", "-nan":
		return math.NaN(), true
	case "TRUE", "True", "true":
		return 1, true
	case "FALSE", "False", "false":
		return 0, true
	}
	return 0, false
}

// ParseInt reads a whole number exactly, also one that a table of floats gives as 3.0 or 3e0.
func ParseInt(s string) (int, bool) {
	if n, err := strconv.Atoi(s); err == nil {
		return n, true
	}
	n, err := strconv.Atoi(wholeDigits(s))
	return n, err == nil
}

// ParseUint is [ParseInt] for a uint64.
func ParseUint(s string) (uint64, bool) {
	n, err := strconv.ParseUint(s, 10, 64)
	if err != nil {
		n, err = strconv.ParseUint(wholeDigits(s), 10, 64)
	}
	return n, err == nil
}

// wholeDigits returns a whole number of up to 64 bits in plain digits, and else the empty string.
func wholeDigits(s string) string {
	v, ok := ParseNumber(s)
	const longest = 100 // which bounds the time that exact arithmetic takes
	switch {
	case !ok || v != math.Trunc(v) || math.Abs(v) > 1<<64 || len(s) > longest:
		return ""
	case math.Abs(v) < array.MaxExact>>1: // any fraction of a half or more would show in v
		return strconv.FormatInt(int64(v), 10)
	}
	exact, ok := new(big.Rat).SetString(plain(s))
	if !ok || !exact.IsInt() {
		return ""
	}
	return exact.Num().String()
}

// IsRounded reports whether s is written as an integer of up to 64 bits, and float64 cannot hold that.
func IsRounded(s string) bool {
	n, err := strconv.ParseUint(strings.TrimLeft(s, signs), 10, 64)
	return err == nil && !array.FitsFloat(n)
}

// exactly returns the number v, whose text is s, as the type that the options ask for.
func exactly[T number](v float64, s string, o *Options) (T, error) {
	switch elem.TypeOf[T]() {
	case elem.Int:
		if n, ok := ParseInt(s); ok && array.Holds(o.As, int64(n)) {
			return T(n), nil
		}
		return 0, fmt.Errorf("%.40s is no %v", s, o.As)
	case elem.Uint64:
		if n, ok := ParseUint(s); ok {
			return T(n), nil
		}
		return 0, fmt.Errorf("%.40s is no %v", s, o.As)
	}
	if o.As == array.Lossless && math.Abs(v) >= array.MaxExact && IsRounded(s) {
		return 0, fmt.Errorf(array.WouldRound, s)
	}
	return T(v), nil
}

// value reads text, which is a field of the line or a part of one, as a number.
func value[T number](l line, field int, text string, o *Options) (T, error) {
	if slices.Contains(o.NAStrings, text) {
		text = "NaN"
	}
	v, ok := ParseNumber(text)
	if !ok && strings.Contains(text, ",") {
		return 0, l.errorf(field, "%.40q is not a number; this format needs a decimal point, and no commas", text)
	} else if !ok {
		return 0, l.errorf(field, "%.40q is not a number", text)
	}
	cell, err := exactly[T](v, text, o)
	if err != nil {
		return 0, l.errorf(field, "%v", err)
	}
	return cell, nil
}
