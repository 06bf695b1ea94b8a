package text

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
)

// printer gives an array of numbers or booleans as text. A text is valid until the next.
type printer struct {
	array.Array
	buffer [32]byte
}

func printerOf(a array.Array) (*printer, error) {
	if a.Cells.Type == elem.String {
		return nil, array.Unsupported("this format cannot hold a string")
	}
	return &printer{Array: a}, nil
}

// text returns the fewest digits that identify cell k, and infinities as both Java and Python read them.
// A 16-bit float is written as the float32 that it equals.
func (p *printer) text(cells elem.Slice, k int) []byte {
	switch {
	case cells.Type == elem.Uint64:
		return strconv.AppendUint(p.buffer[:0], elem.At[uint64](cells, k), 10)
	case !cells.Type.IsFloat():
		return strconv.AppendInt(p.buffer[:0], elem.At[int64](cells, k), 10)
	}
	x, size := elem.At[float64](cells, k), max(32, 8*cells.Type.Size())
	switch {
	case math.IsInf(x, 1):
		return []byte("Infinity")
	case math.IsInf(x, -1):
		return []byte("-Infinity")
	case x == 0 && math.Signbit(x):
		return []byte("-0.0")
	case math.Abs(x) >= 1 && math.Abs(x) < 1e15:
		return strconv.AppendFloat(p.buffer[:0], x, 'f', -1, size)
	}
	return strconv.AppendFloat(p.buffer[:0], x, 'g', -1, size)
}

func (p *printer) nonzeroCells(row int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for j, k := range p.Row(row) {
			if elem.At[float64](p.Cells, k) != 0 && !yield(j, p.text(p.Cells, k)) {
				return
			}
		}
	}
}

// looksLikeHeader reports whether reading would doubt that the first row is data.
func (p *printer) looksLikeHeader() bool {
	var head []line
	for row := range p.DenseRows() {
		l := line{fields: make([]string, row.Len)}
		for j := range row.Len {
			if l.fields[j] = string(p.text(row, j)); head == nil && !allDigits(l.fields[j]) {
				return false
			}
		}
		if head == nil {
			if _, ok := distinctIntegers(l.fields); !ok {
				return false
			}
		}
		if head = append(head, l); len(head) == headLines {
			break
		}
	}
	return head != nil && mayNumberColumns(head[0], head[1:])
}

func (p *printer) writeRows(w *bufio.Writer, sep rune, o Options) error {
	// A first row such as 0,1,2 is spelled as no header is, so that it reads back: 0.0,1.0,2.0 or, for integers, +0,1,2.
	suffix := ""
	if doubtful := o.Header == nil && p.looksLikeHeader(); doubtful && !p.Cells.Type.IsFloat() {
		_ = w.WriteByte('+')
	} else if doubtful {
		suffix = ".0"
	}
	for row := range p.DenseRows() {
		omitZeros := o.Sparse && row.Len > 1 && sep != ' ' // else an empty cell would leave no trace
		for j := range row.Len {
			if j > 0 {
				_, _ = w.WriteRune(sep) // an error stays, for the next write to report
			}
			if text := p.text(row, j); !omitZeros || string(text) != "0" {
				if _, err := w.Write(append(text, suffix...)); err != nil {
					return err
				}
			}
		}
		if suffix = ""; w.WriteByte('\n') != nil {
			break
		}
	}
	return w.Flush()
}

// WriteCSV writes the rows, under the names C1, C2 and so on if the options ask for a header.
func WriteCSV(w io.Writer, a array.Array, o Options) error {
	sep, err := separator(cmp.Or(o.Sep, ","))
	if err = cmp.Or(err, a.CheckDense()); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if _, cols := a.Shape.Matrix(); o.Header != nil && *o.Header && cols > 0 {
		for j := 1; j < cols; j++ {
			fmt.Fprintf(out, "C%d%c", j, sep)
		}
		fmt.Fprintf(out, "C%d\n", cols)
	}
	if a.Cells.Type == elem.String {
		return cmp.Or(writeStrings(out, a, sep), out.Flush())
	}
	return (&printer{Array: a}).writeRows(out, sep, o)
}

// asText marks as text a string that a spreadsheet would take for a formula.
func asText(s string) string {
	if _, isNumber := ParseNumber(s); !isNumber && strings.IndexAny(s, "=+-@\t\r") == 0 {
		return "'" + s
	}
	return s
}

// writeRecord writes to out, which buffers w. It quotes a lone empty cell, since readers skip an empty line.
func writeRecord(out *csv.Writer, w io.Writer, record []string) error {
	if len(record) != 1 || record[0] != "" {
		return out.Write(record)
	}
	out.Flush()
	_, err := io.WriteString(w, `""`+"\n")
	return err
}

func writeStrings(w io.Writer, a array.Array, sep rune) error {
	out := csv.NewWriter(w)
	out.Comma = sep
	for row := range a.DenseRows() {
		record := slices.Clone(elem.Cells[string](row))
		for j, s := range record {
			record[j] = asText(s)
		}
		if err := writeRecord(out, w, record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// WriteMarket writes the coordinate form of Matrix Market, which is the one that SystemDS reads.
func WriteMarket(w io.Writer, a array.Array, _ Options) error {
	p, err := printerOf(a)
	if err != nil {
		return err
	}
	rows, cols := a.Shape.Matrix()
	field := "real"
	if !a.Cells.Type.IsFloat() {
		field = "integer"
	}
	return writeCoordinates(w, fmt.Sprintf("%s matrix coordinate %s general\n%d %d %d\n", MarketBanner, field, rows, cols, p.Nonzeros()), p, rows)
}

// WriteIJV writes SystemDS's text format, in which a scalar is just its value.
func WriteIJV(w io.Writer, a array.Array, _ Options) error {
	if a.Cells.Type == elem.String && len(a.Shape) == 0 {
		_, err := fmt.Fprintln(w, elem.At[string](a.Cells, 0))
		return err
	}
	p, err := printerOf(a)
	if err != nil {
		return err
	}
	if len(a.Shape) == 0 {
		return WriteCSV(w, a, Options{})
	}
	start := ""
	if p.Nonzeros() == 0 {
		start = "0 0 0\n"
	}
	rows, _ := a.Shape.Matrix()
	return writeCoordinates(w, start, p, rows)
}

func writeCoordinates(w io.Writer, start string, p *printer, rows int) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, start)
	if p.Nonzeros() == 0 {
		return out.Flush() // however many empty rows there are
	}
	for i := range rows {
		for j, text := range p.nonzeroCells(i) {
			if _, err := fmt.Fprintf(out, "%d %d %s\n", i+1, j+1, text); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// WriteLibSVM writes the last column as the labels, and the others with indices from 1.
func WriteLibSVM(w io.Writer, a array.Array, o Options) error {
	p, err := printerOf(a)
	if err != nil {
		return err
	}
	rows, cols := a.Shape.Matrix()
	if cols == 0 {
		return array.Invalid("a libsvm file needs a last column of labels")
	}
	out := bufio.NewWriter(w)
	var features []byte
	for i := range rows {
		label := "0"
		features = features[:0]
		for j, text := range p.nonzeroCells(i) {
			if j == cols-1 {
				label = string(text)
			} else {
				features = fmt.Appendf(features, "%s%d%s%s", cmp.Or(o.Sep, " "), j+1, cmp.Or(o.IndSep, ":"), text)
			}
		}
		if _, err := fmt.Fprintf(out, "%s%s\n", label, features); err != nil {
			return err
		}
	}
	return out.Flush()
}
