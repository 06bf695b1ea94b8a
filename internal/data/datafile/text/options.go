// Package text reads and writes the text formats: CSV, Matrix Market, libsvm, and SystemDS's ijv with its .mtd file.
package text

import (
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// Options describe a text file. They are named after the arguments of read and write, and each may be left zero.
type Options struct {
	Rows, Cols  int       // the size; a file that states or shows another is refused
	Part        string    // the one key of a libsvm file that is to be read, if that is known
	As          elem.Type // the type to read as
	Header      *bool     // whether a CSV file starts with a row of names; nil to find out
	Sep         string    // the separator of CSV cells or libsvm entries; empty to find out
	IndSep      string    // what follows an index in a libsvm file, if not ":"
	Decimal     string    // the decimal mark of a CSV file, "." or ","; the other one may then group thousands
	Fill        *bool     // whether a CSV cell may be empty; nil allows it if there is a Default
	EmptyIsZero bool      // without Fill or Default, an empty cell inside the table is 0. Empty rows and ends of lines are still dropped
	Default     *float64  // the value of an empty CSV cell; nil for 0
	NAStrings   []string  // further spellings of NaN
	Sparse      bool      // write the zeros of a CSV file as empty cells
	Description string    // to write into the .mtd file
	Gap         Gap       // for a piece of a CSV file
	nonzeros    int       // by the .mtd file
}

// Gap is some lines that are left out of a text, but that its errors count.
type Gap struct{ After, Lines int }

// Line returns the number in the whole file of a line of the text.
func (g Gap) Line(n int) int {
	if n > g.After {
		return n + g.Lines
	}
	return n
}

// emptyCell returns the value of an empty CSV cell, or nil if that is an error.
func (o Options) emptyCell() *float64 {
	switch {
	case o.Fill != nil && !*o.Fill:
		return nil
	case o.Default == nil && (o.Fill != nil || o.EmptyIsZero && o.Cols > 0): // a stated size says where the table ends
		return new(0.0)
	}
	return o.Default
}

// Parser reads the content of a file in one of the text formats.
type Parser func(content string, o Options, limit array.Limit) ([]array.Entry, error)

// The parsers. Each reads straight to ints if the options ask for those, so that no integer passes through a float.
var (
	ParseCSV    = byType(parseCSV[float64], parseCSV[int], parseCSV[uint64])
	ParseMarket = byType(parseMarket[float64], parseMarket[int], parseMarket[uint64])
	ParseLibSVM = byType(parseLibSVM[float64], parseLibSVM[int], parseLibSVM[uint64])
	ParseIJV    = byType(parseIJV[float64], parseIJV[int], parseIJV[uint64])
	ParseScalar = byType(parseScalar[float64], parseScalar[int], parseScalar[uint64])
)

func byType(floats, ints, unsigned Parser) Parser {
	return func(content string, o Options, limit array.Limit) ([]array.Entry, error) {
		switch {
		case o.As == elem.Uint64:
			return unsigned(content, o, limit)
		case o.As.IsInteger():
			return ints(content, o, limit)
		}
		return floats(content, o, limit)
	}
}
