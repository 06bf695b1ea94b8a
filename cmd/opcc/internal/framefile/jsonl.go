package framefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
)

// readJSONL reads an object from each line. The columns are the keys, in the order of their first appearance.
func readJSONL(content array.Section, o Options) (*frame.Frame, error) {
	f, columns, limit := &frame.Frame{}, map[string]*frame.Column{}, o.Limit()
	add := func(key string, cell frame.Cell) error {
		if columns[key] == nil {
			if err := limit.Holding(int64(f.Bytes())).Check(int64(f.Rows), 8); err != nil {
				return err
			}
			columns[key] = missingColumn(key, f.Rows)
			f.Columns = append(f.Columns, columns[key])
		} else if columns[key].Len() > f.Rows {
			return fmt.Errorf("the key %.40q is there twice", key)
		}
		columns[key].Append(cell)
		return nil
	}
	s := newScanner(openText(content), limit)
	for line := 1; s.Scan(); line++ {
		if err := checkText(line, s.Bytes()); err != nil {
			return nil, err
		} else if len(bytes.TrimSpace(s.Bytes())) == 0 {
			continue
		}
		if err := eachMember(s.Bytes(), add); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		f.Rows++
		for _, c := range f.Columns {
			if c.Len() < f.Rows {
				c.Append(nil)
			}
		}
		if err := checkMemory(f, limit); err != nil {
			return nil, err
		}
	}
	for len(f.Columns) < o.Cols && f.Rows == 0 {
		f.Columns = append(f.Columns, missingColumn("", 0))
	}
	return f, scanError(s)
}

func eachMember(line []byte, visit func(key string, cell frame.Cell) error) error {
	d := json.NewDecoder(bytes.NewReader(line))
	if open, _ := d.Token(); open != json.Delim('{') || !json.Valid(line) {
		return errors.New("JSON Lines needs one whole object on each line")
	}
	for d.More() { // the line is valid, so nothing here fails
		key, _ := d.Token()
		var value json.RawMessage
		_ = d.Decode(&value)
		if err := visit(key.(string), cellOfJSON(value)); err != nil {
			return err
		}
	}
	return nil
}

var tooManyDigits = regexp.MustCompile(`^-?[0.]*[1-9](\.?\d){16}[\d.]*[1-9]`)

// cellOfJSON converts a JSON value to a cell. Arrays, objects, integers of more than 64 bits and numbers with more digits
// than a double holds are kept as text.
func cellOfJSON(value json.RawMessage) (cell frame.Cell) {
	switch isInteger := len(bytes.Trim(value, "-0123456789")) == 0; {
	case isInteger:
		if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			return n
		}
	case tooManyDigits.Match(value):
	case value[0] != '[' && value[0] != '{' && json.Unmarshal(value, &cell) == nil:
		return cell
	}
	return string(value)
}

func writeJSONL(w io.Writer, f *frame.Frame, _ Options) error {
	var line bytes.Buffer
	e := json.NewEncoder(&line)
	e.SetEscapeHTML(false)
	encode := func(value any, end byte) {
		_ = e.Encode(value) // which fails only for a float that is not finite
		line.Bytes()[line.Len()-1] = end
	}
	for i := range f.Rows {
		line.WriteByte('{')
		for j, c := range f.Columns {
			cell := c.At(i)
			if x, isFloat := cell.(float64); math.IsInf(x, 0) {
				cell = c.Text(i)
			} else if isFloat { // with its point, so that it is read as a float again
				cell = json.Number(c.Text(i))
			}
			encode(f.Name(j), ':')
			encode(cell, ',')
		}
		line.Truncate(max(line.Len()-1, 1))
		line.WriteString("}\n")
		if _, err := line.WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}
