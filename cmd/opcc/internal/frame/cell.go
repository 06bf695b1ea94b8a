package frame

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/internal/data/scalar"
)

// Cell is a string, a bool, an int64 or a float64, or nil for a missing value.
type Cell = any

// Type is the type of a column. The zero value is that of one with no value yet, and counts as String.
type Type uint8

// The types. Each of the numeric ones holds those before it, if their values are small enough.
const (
	untyped Type = iota
	Boolean
	Int32
	Int64
	Float32
	Float64
	String
)

func (t Type) String() string {
	return [...]string{"STRING", "BOOLEAN", "INT32", "INT64", "FP32", "FP64", "STRING"}[t]
}

// IsFloat reports whether t is Float32 or Float64, in which NaN is the missing value.
func (t Type) IsFloat() bool { return t == Float32 || t == Float64 }

// IsInt reports whether t is Int32 or Int64.
func (t Type) IsInt() bool { return t == Int32 || t == Int64 }

// nullable follows the name of a type in a detected schema, if the column has missing values.
const nullable = "·n"

var typeNames = map[string]Type{
	"STRING": String, "CHARACTER": String, "HASH32": String, "HASH64": String, "UNKNOWN": String, "BOOLEAN": Boolean,
	"UINT8": Int32, "INT32": Int32, "INT64": Int64, "INT": Int64, "INTEGER": Int64, "FP32": Float32, "FP64": Float64, "DOUBLE": Float64,
}

// ParseSchema reads the names of types, in any letter case.
func ParseSchema(names []string) ([]Type, error) {
	types := make([]Type, len(names))
	for j, name := range names {
		if types[j] = typeNames[strings.ToUpper(strings.TrimSpace(strings.TrimSuffix(name, nullable)))]; types[j] == untyped {
			return nil, fmt.Errorf("%.40q is no type of a column; those are STRING, FP64, FP32, INT64, INT32 and BOOLEAN", name)
		}
	}
	return types, nil
}

// TypeOf returns the widest type for a cell of that kind.
func TypeOf(c Cell) Type {
	switch c.(type) {
	case bool:
		return Boolean
	case int64:
		return Int64
	case float64:
		return Float64
	case string:
		return String
	}
	return untyped
}

// Text spells a cell as Java does. A missing one is empty.
func Text(c Cell) string {
	switch c := c.(type) {
	case nil:
		return ""
	case string:
		return c
	case bool:
		return strconv.FormatBool(c)
	}
	return scalar.Text(c)
}

// ParseNumber reads a number or a boolean, with any padding. Empty text, NA and the like give NaN.
func ParseNumber(s string) (float64, error) {
	if x, ok := text.ParseNumber(s); ok {
		return x, nil
	}
	switch s = strings.TrimSpace(s); strings.ToLower(s) {
	case "":
		return math.NaN(), nil
	case "true":
		return 1, nil
	case "false":
		return 0, nil
	}
	if x, ok := text.ParseNumber(s); ok {
		return x, nil
	}
	if _, ok := text.ParseNumber(text.Delocalise(s, ",")); ok || text.IsGrouped(s) {
		return 0, fmt.Errorf(`%.40q may have a decimal comma or groups of thousands; read the file with decimal="," or decimal="."`, s)
	}
	return 0, fmt.Errorf("%.40q is not a number", s)
}

// Number returns a cell as a float, which is NaN for a missing one. It refuses an integer that a float would round.
func Number(c Cell) (float64, error) {
	switch c := c.(type) {
	case bool:
		return scalar.Choose(c, 1.0, 0), nil
	case int64:
		if !array.FitsFloat(c) {
			return 0, errWouldRound(Text(c))
		}
		return float64(c), nil
	case float64:
		return c, nil
	case string:
		return numberIn(c)
	}
	return math.NaN(), nil
}

func numberIn(s string) (float64, error) {
	x, err := ParseNumber(s)
	if math.Abs(x) >= array.MaxExact && text.IsRounded(strings.TrimSpace(s)) {
		return 0, errWouldRound(s)
	}
	return x, err
}

func errWouldRound(s string) error {
	return fmt.Errorf("a double would round the integer %s; recode the column, or leave it out", s)
}

// convert returns a cell as a type holds it. Only a float is rounded.
func convert(c Cell, to Type) (Cell, error) {
	if c == nil || TypeOf(c) == to {
		return c, nil
	}
	if to == String {
		return Text(c), nil
	}
	if s, _ := c.(string); to == Boolean && (strings.EqualFold(s, "t") || strings.EqualFold(s, "f")) {
		return strings.EqualFold(s, "t"), nil
	}
	if n, ok := wholeNumber(c); ok && (to == Int64 || to == Int32 && n == int64(int32(n))) {
		return n, nil
	}
	switch x, err := Number(c); {
	case err != nil || math.IsNaN(x):
		return nil, err
	case to == Float64 || to == Float32 && isShort(x):
		return x, nil
	case to == Float32:
		return float64(float32(x)), nil
	case to == Boolean && (x == 0 || x == 1):
		return x == 1, nil
	case x == 0 || x == 1:
		return int64(x), nil
	}
	return nil, fmt.Errorf("%.40q is no %v", Text(c), to)
}

func wholeNumber(c Cell) (int64, bool) {
	switch c := c.(type) {
	case int64:
		return c, true
	case float64:
		return int64(c), c == math.Trunc(c) && math.Abs(c) < 1<<63
	case string:
		n, err := strconv.ParseInt(strings.TrimSpace(c), 10, 64)
		if err != nil {
			m, ok := text.ParseInt(strings.TrimSpace(c))
			return int64(m), ok
		}
		return n, true
	}
	return 0, false
}

// isShort reports whether x has so few digits that a float32 tells them. An FP32 column keeps such a number as it is, so
// that 0.1 is still 0.1 in a matrix.
func isShort(x float64) bool {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(float64(float32(x)), 'g', -1, 32), 64)
	return short == x
}

// Decimal returns an exact decimal number as an integer or a float if that keeps its digits, and else as its text.
func Decimal(s string) Cell {
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return n
	}
	const sureDigits = 15
	digits := strings.Trim(strings.NewReplacer("-", "", ".", "").Replace(s), "0")
	if x, err := strconv.ParseFloat(s, 64); err == nil && len(digits) <= sureDigits {
		return x
	}
	return s
}

// Time returns an instant as a cell, in the form of ISO 8601. A time without a zone has none.
func Time(t time.Time, hasZone bool) Cell {
	return t.UTC().Format("2006-01-02T15:04:05.999999999" + scalar.Choose(hasZone, "Z", ""))
}
