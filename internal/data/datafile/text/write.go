package text

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
)

// printable is an array of numbers of any type, as text. A text is valid until the next.
type printable interface {
	nonzeroCells(row int) iter.Seq2[int, []byte]
	Nonzeros() int
	writeRows(w *bufio.Writer, sep rune, o Options) error
}

func printableOf(a array.Array) (printable, error) {
	switch cells := a.Cells.(type) {
	case []float32:
		return &printer[float32]{Array: a}, nil
	case []float64:
		return &printer[float64]{Array: a}, nil
	case []int:
		return &printer[int]{Array: a}, nil
	case []bool:
		if a.Cells = []int{0}; cells[0] {
			a.Cells = []int{1}
		}
		return printableOf(a)
	}
	return nil, array.Unsupported("this format cannot hold a string")
}

type printer[T array.Number] struct {
	array.Array
	buffer [32]byte
}

// text returns the fewest digits that identify v, and infinities as both Java and Python read them.
func (p *printer[T]) text(v T) []byte {
	size, x := 64, float64(v)
	switch any(T(0)).(type) {
	case int:
		return strconv.AppendInt(p.buffer[:0], int64(v), 10)
	case float32:
		size = 32
	}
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

func (p *printer[T]) nonzeroCells(row int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for j, v := range array.Row[T](p.Array, row) {
			if v != 0 && !yield(j, p.text(v)) {
				return
			}
		}
	}
}

// looksLikeHeader reports whether reading would doubt that the first row is data.
func (p *printer[T]) looksLikeHeader() bool {
	var head []line
	for row := range array.DenseRows[T](p.Array) {
		l := line{fields: make([]string, len(row))}
		for j, v := range row {
			if l.fields[j] = string(p.text(v)); head == nil && !allDigits(l.fields[j]) {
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

func (p *printer[T]) writeRows(w *bufio.Writer, sep rune, o Options) error {
	// A first row such as 0,1,2 is spelled as no header is, so that it reads back: 0.0,1.0,2.0 or, for integers, +0,1,2.
	suffix := ""
	if doubtful := o.Header == nil && p.looksLikeHeader(); doubtful && p.DType() == array.Int64 {
		_ = w.WriteByte('+')
	} else if doubtful {
		suffix = ".0"
	}
	for row := range array.DenseRows[T](p.Array) {
		omitZeros := o.Sparse && len(row) > 1 && sep != ' ' // else an empty cell would leave no trace
		for j, v := range row {
			if j > 0 {
				_, _ = w.WriteRune(sep) // an error stays, for the next write to report
			}
			if text := p.text(v); !omitZeros || string(text) != "0" {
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
	p, err := printableOf(a)
	if err != nil {
		return writeTextCell(w, a.Cells.(string), sep)
	}
	out := bufio.NewWriter(w)
	if _, cols := a.Shape.Matrix(); o.Header != nil && *o.Header && cols > 0 {
		for j := 1; j < cols; j++ {
			fmt.Fprintf(out, "C%d%c", j, sep)
		}
		fmt.Fprintf(out, "C%d\n", cols)
	}
	return p.writeRows(out, sep, o)
}

// writeTextCell quotes a string, and marks it as text if a spreadsheet would take it for a formula.
func writeTextCell(w io.Writer, s string, sep rune) error {
	if _, isNumber := parseNumber(s); !isNumber && strings.IndexAny(s, "=+-@\t\r") == 0 {
		s = "'" + s
	}
	out := csv.NewWriter(w)
	out.Comma = sep
	return out.WriteAll([][]string{{s}})
}

// WriteMarket writes the coordinate form of Matrix Market, which is the one that SystemDS reads.
func WriteMarket(w io.Writer, a array.Array, _ Options) error {
	p, err := printableOf(a)
	if err != nil {
		return err
	}
	rows, cols := a.Shape.Matrix()
	field := "real"
	if a.DType() == array.Int64 {
		field = "integer"
	}
	return writeCoordinates(w, fmt.Sprintf("%s matrix coordinate %s general\n%d %d %d\n", MarketBanner, field, rows, cols, p.Nonzeros()), p, rows)
}

// WriteIJV writes SystemDS's text format, in which a scalar is just its value.
func WriteIJV(w io.Writer, a array.Array, _ Options) error {
	p, err := printableOf(a)
	if err != nil {
		_, err := fmt.Fprintln(w, a.Cells)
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

func writeCoordinates(w io.Writer, start string, p printable, rows int) error {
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
	p, err := printableOf(a)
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
