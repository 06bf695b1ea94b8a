package text

import (
	"slices"
	"strconv"
	"strings"
)

// This file finds the lines at the top of a CSV file that could be either data or not. They get a message, never a guess.

// placeholders are words that stand for a missing value in some files, and could name a column in others.
var placeholders = []string{
	"absent", "bdl", "blank", "empty", "failed", "invalid", "miss", "missing", "n.a", "n.d", "n/a", "n/d", "na", "nan", "nat", "nd", "nil",
	"no data", "no value", "nodata", "none", "not applicable", "not available", "not measured", "null", "pending", "tbd",
	"unavailable", "undef", "undefined", "unk", "unknown", "void", `\n`,
}

func isPlaceholder(cell string) bool {
	return slices.Contains(placeholders, strings.ReplaceAll(strings.ToLower(strings.Trim(cell, "#<>()[]*_.?-")), "_", " "))
}

// mayBeMissingRow reports whether a line of words holds placeholders alone, or one word over and over.
func mayBeMissingRow(l line) bool {
	words := slices.DeleteFunc(slices.Clone(l.fields), func(cell string) bool { return cell == "" })
	if len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return !strings.EqualFold(word, words[0]) }) {
		return true
	}
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !isPlaceholder(word) })
}

// mayBeDamagedRow reports whether a line that has the place of a title has more numbers than words, or no words but placeholders.
func (t *table) mayBeDamagedRow(l line) bool {
	numbers, words := 0, 0
	for _, cell := range l.fields {
		switch {
		case cell == "" || isPlaceholder(cell):
		case !t.isText(cell):
			numbers++
		case t.isName(cell):
			words++
		}
	}
	return l.filled() > 0 && (words == 0 || numbers > words)
}

// mayNumberColumns reports whether a first line of integers is so unlike the rows below that it may be a header:
// years, pandas' 0, 1, 2, or any distinct integers above fractions.
func mayNumberColumns(l line, below []line) bool {
	start := one(l.width() > 2 && l.fields[0] == "") // the corner above the labels of the rows
	labels, ok := distinctIntegers(l.fields[start:l.width()])
	if !ok {
		return false
	}
	var cells, fractions, years, inRange int
	for _, row := range below {
		for _, cell := range row.fields[min(start, len(row.fields)):] {
			if v, ok := ParseNumber(Delocalise(cell, "")); ok && strings.ContainsAny(cell, digits) {
				cells++
				fractions += one(strings.ContainsAny(cell, ".,eE"))
				years += one(v >= firstYear && v <= lastYear && allDigits(cell))
				inRange += one(v >= 0 && v < float64(len(labels)))
			}
		}
	}
	ordered := slices.IsSorted(labels) || slices.IsSortedFunc(labels, func(a, b int) int { return b - a })
	areYears, fromZero := slices.Min(labels) >= firstYear && slices.Max(labels) <= lastYear, counts(l.fields[:l.width()])
	switch {
	case cells == 0:
		return false
	case len(labels) == 1: // a year, or pandas' name for a series unless the column runs on from 0
		return fractions == cells && (areYears || labels[0] == 0 && cells > 2 && !isMonotonic(below))
	case areYears && ordered && 2*years < cells:
		return true
	case fromZero && !slices.ContainsFunc(below[0].fields, func(cell string) bool { return !strings.Contains(cell, ".") }):
		return true
	case fromZero && len(labels) > 2 && (fractions > 0 || inRange == 0 && !evenlySpaced(below[0])):
		return true
	}
	return 4*fractions >= 3*cells && (ordered || len(below) > 2) && (len(labels) > 2 || fractions == cells || labels[1] == labels[0]+1)
}

const firstYear, lastYear = 1800, 2200

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// integers reads cells that are all unsigned integers, of which there is at least one.
func integers(cells []string) ([]int, bool) {
	numbers := make([]int, len(cells))
	for i, cell := range cells {
		var err error
		if numbers[i], err = strconv.Atoi(cell); err != nil || !allDigits(cell) {
			return nil, false
		}
	}
	return numbers, len(numbers) > 0
}

func distinctIntegers(cells []string) ([]int, bool) {
	numbers, ok := integers(cells)
	return numbers, ok && len(slices.Compact(slices.Sorted(slices.Values(numbers)))) == len(numbers)
}

// evenlySpaced reports whether a row is integers at equal steps, as in a table of counts that starts with 0, 1, 2.
func evenlySpaced(l line) bool {
	numbers, ok := integers(l.fields[:l.width()])
	for i := 2; i < len(numbers); i++ {
		ok = ok && numbers[i]-numbers[i-1] == numbers[1]-numbers[0]
	}
	return ok
}

// isMonotonic reports whether the first column moves steadily away from 0.
func isMonotonic(rows []line) bool {
	distances := make([]float64, len(rows))
	for i, l := range rows {
		v, _ := ParseNumber(Delocalise(l.fields[0], ""))
		distances[i] = max(v, -v)
	}
	return slices.IsSorted(distances)
}
