package blockfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/tensor"
)

const (
	// HeadLines is the number of lines in a head: more than the readers of whole files look at to find a table's layout.
	HeadLines = 128
	// A head of long lines has fewer, so that it stays a small part of each piece.
	headBytes, leastHeadLines = 256 << 10, 16
	pieceBytes                = 1 << 20
	maxRecordBytes            = 64 << 20
)

// HeadOf returns the first records of a CSV file.
func HeadOf(r io.Reader) ([]byte, error) {
	var head []byte
	pieces := newPieces(r, 1)
	for lines := 0; lines < HeadLines && (len(head) < headBytes || lines < leastHeadLines) && pieces.Scan(); {
		if head = append(head, pieces.Bytes()...); len(bytes.TrimSpace(pieces.Bytes())) > 0 {
			lines++
		}
	}
	if !bytes.HasSuffix(head, []byte("\n")) && !bytes.HasSuffix(head, []byte("\r")) {
		head = append(head, '\n')
	}
	return head, scanError(pieces)
}

// newPieces returns a scanner that cuts CSV into pieces of whole records. All but the last have at least the given number
// of bytes.
func newPieces(r io.Reader, least int) *bufio.Scanner {
	s := bufio.NewScanner(r)
	s.Buffer(make([]byte, least+64<<10), least+maxRecordBytes)
	s.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := recordEnd(data, least, atEOF); end > 0 {
			return end, data[:end], nil
		}
		return 0, nil, nil
	})
	return s
}

// recordEnd returns the end of the first line, from some byte on, that closes all quotes. It is 0 if that takes more data.
// A lone quote in a cell, as in 5", never closes, so after a megabyte any line will do.
func recordEnd(data []byte, from int, atEOF bool) int {
	if len(data) < from && !atEOF {
		return 0
	}
	end := min(from-1, len(data))
	for quotes := bytes.Count(data[:end], []byte(`"`)); ; {
		next := lineEnd(data, end)
		if next < 0 || next == len(data) && !atEOF { // a \n may yet follow a \r
			break
		}
		if quotes, end = quotes+bytes.Count(data[end:next], []byte(`"`)), next; quotes%2 == 0 {
			return end
		} else if end > from+pieceBytes {
			return lineEnd(data, from-1)
		}
	}
	if atEOF {
		return len(data)
	}
	return 0
}

// lineEnd returns the place after the next end of a line, or -1.
func lineEnd(data []byte, from int) int {
	i := bytes.IndexAny(data[from:], "\r\n")
	switch {
	case i < 0:
		return -1
	case bytes.HasPrefix(data[from+i:], []byte("\r\n")):
		return from + i + 2
	}
	return from + i + 1
}

func countLines(text []byte) int {
	return cmp.Or(bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r")))
}

func scanError(s *bufio.Scanner) error {
	if errors.Is(s.Err(), bufio.ErrTooLong) {
		return array.TooLarge("one of its rows is longer than %d MiB", maxRecordBytes>>20)
	}
	return s.Err()
}

// Place is where some lines of a table start.
type Place struct {
	Part string
	Line int // how many of that part come before them
}

// FromText parses CSV in pieces, up to threads of them at once, and gives visit their arrays in order until it returns
// false.
func (d *Decoder) FromText(r io.Reader, at Place, threads int, visit func([]tensor.Tensor) bool) error {
	if _, err := d.Sampled(); err != nil {
		return err
	}
	type parsed struct {
		arrays []tensor.Tensor
		err    error
	}
	var running []chan parsed
	for pieces, more := newPieces(r, max(pieceBytes, 8*len(d.Head))), true; ; running = running[1:] {
		for more && len(running) < threads {
			if more = pieces.Scan(); more {
				text, from, done := bytes.Clone(pieces.Bytes()), at, make(chan parsed, 1)
				running, at.Line = append(running, done), at.Line+countLines(text)
				go func() {
					arrays, err := d.fromPiece(text, from)
					done <- parsed{arrays, err}
				}()
			}
		}
		if len(running) == 0 {
			return d.inPart(at.Part, scanError(pieces))
		}
		if p := <-running[0]; p.err != nil || p.arrays[0].Rows() > 0 && !visit(p.arrays) {
			return p.err
		}
	}
}

func (d *Decoder) inPart(part string, err error) error {
	if err == nil {
		return nil
	}
	return fileerr.At(d.PathOf(part), err)
}

// fromPiece parses a piece of CSV. Unless the piece starts the table, the head is put before it, and the head's rows are
// dropped from the result.
func (d *Decoder) fromPiece(piece []byte, at Place) (_ []tensor.Tensor, err error) {
	text, skipped, gap := piece, 0, datafile.Gap{}
	if at != (Place{Part: d.Parts[0]}) {
		skipped, gap = d.sampled[0].Rows(), datafile.Gap{After: countLines(d.Head), Lines: at.Line - countLines(d.Head)}
		if at.Line == 0 {
			if text, err = d.withoutHeader(piece, skipped); err != nil {
				return nil, d.inPart(at.Part, err)
			}
			gap.Lines += countLines(piece) - countLines(text)
		}
		text = slices.Concat(d.Head, text)
	}
	arrays, err := d.fromText(at.Part, text, gap)
	for i, t := range arrays {
		if !slices.Equal(t.Shape()[1:], d.sampled[i].Shape()[1:]) || t.Rows() < skipped {
			return nil, d.inPart(at.Part, array.Invalid("the rows after line %d do not have the columns of the first ones", at.Line))
		}
		arrays[i] = partition.RowsOf(t, skipped, t.Rows()-skipped)
	}
	return arrays, err
}

// withoutHeader returns the start of a later part without the header, which Spark repeats in each.
func (d *Decoder) withoutHeader(text []byte, rows int) ([]byte, error) {
	firstLine := func(text []byte) []byte { return text[:cmp.Or(max(lineEnd(text, 0), 0), len(text))] }
	cells := func(line string) []string {
		return slices.Sorted(strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(",;|\t\" ", r) }))
	}
	switch header, line := string(bytes.TrimSpace(firstLine(d.Head))), string(bytes.TrimSpace(firstLine(text))); {
	case !slices.Equal(cells(line), cells(header)) || !d.hasHeader(rows):
		return text, nil
	case line != header:
		return nil, array.Invalid("its header is %.200q, but that of the first part is %.200q", line, header)
	}
	return text[len(firstLine(text)):], nil
}

// hasHeader reports whether the first line of the table names its columns.
func (d *Decoder) hasHeader(rows int) bool {
	if slices.ContainsFunc(d.Reads, func(r Read) bool { return r.Selections != nil && (r.Header == nil || *r.Header) }) {
		return true
	}
	f, err := framefile.Read(d.Path, framefile.Options{Options: d.Reading(d.Reads[0].Options)})
	return err == nil && f.HasNames() && countLines(d.Head) > rows
}

// fromText reads lines as if they were all of a part.
func (d *Decoder) fromText(part string, text []byte, gap datafile.Gap) (arrays []tensor.Tensor, _ error) {
	for i, r := range d.Reads {
		o := d.holding(r.Options, part, text)
		o.Context, o.Gap = d.ctx, gap
		var read []datafile.Array
		var err error
		switch {
		case r.Selections != nil:
			read, err = d.selected(r, part, o)
		case r.Frame != nil || d.IsFolder():
			read = make([]datafile.Array, 1)
			var f *frame.Frame
			if f, err = d.frameOf(o); err == nil {
				read[0].Tensor, err = d.arrayOf(i, f)
			}
		default:
			read = make([]datafile.Array, 1)
			read[0], err = datafile.Read(d.Path, o)
		}
		if err != nil {
			return nil, err
		}
		for _, a := range read {
			arrays = append(arrays, a.Tensor)
		}
	}
	return arrays, nil
}

func (d *Decoder) selected(r Read, part string, o datafile.Options) ([]datafile.Array, error) {
	isWanted := func(name string) bool { return slices.Contains(r.Names, name) }
	read, err := datafile.ReadColumns(d.PathOf(part), o, isWanted, func([]string) ([]datafile.Selection, error) { return r.Selections, nil })
	for _, a := range read {
		Respell(tensor.Cells[string](a.Tensor), r.Known)
	}
	return read, err
}

// frameOf reads a piece as a frame with the columns of the head.
func (d *Decoder) frameOf(o datafile.Options) (*frame.Frame, error) {
	if o.Key != "" {
		o.Cols = 0
	}
	f, err := framefile.Read(d.Path, framefile.Options{Options: o})
	if err != nil {
		return nil, err
	}
	if d.names == nil {
		d.names = f.Names()
	}
	if len(f.Columns) == len(d.names)+1 && f.Columns[0].Name == "" && f.HasNames() {
		f.Columns = f.Columns[1:] // it numbers the rows, which only the head shows
	}
	if len(f.Columns) != len(d.names) {
		return nil, fileerr.At(d.Path, array.Invalid("its first rows fill %d columns, but later ones %d; pass cols=", len(d.names), len(f.Columns)))
	}
	return f, nil
}
