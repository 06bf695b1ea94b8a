// Package text reads and writes the text formats: CSV, Matrix Market, libsvm, and SystemDS's ijv with its .mtd file.
package text

// Options describe a text file. They are named after the arguments of read and write, and each may be left zero.
type Options struct {
	Rows, Cols int      // the size; a file that states or shows another is refused
	Header     *bool    // whether a CSV file starts with a row of names; nil to find out
	Sep        string   // the separator of CSV cells or libsvm entries; empty to find out
	IndSep     string   // what follows an index in a libsvm file, if not ":"
	Decimal    string   // the decimal mark of a CSV file, "." or ","; the other one may then group thousands
	Default    *float64 // the value of an empty CSV cell; nil makes it an error
	NAStrings  []string // further spellings of NaN in a CSV file
	nonzeros   int      // by the .mtd file
}
