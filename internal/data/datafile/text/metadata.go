package text

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/elem"
	"github.com/opcc/opcc/internal/data/lenientjson"
)

// Metadata is SystemDS's .mtd file.
type Metadata struct {
	DataType  string       `json:"data_type"`
	ValueType string       `json:"value_type"`
	Schema    string       `json:"schema,omitempty"` // of a frame
	Rows      count        `json:"rows"`
	Cols      count        `json:"cols"`
	Nonzeros  count        `json:"nnz"`
	Format    string       `json:"format"`
	Header    *bool        `json:"header,omitempty"`
	Sep       string       `json:"sep,omitempty"`
	IndSep    string       `json:"indSep,omitempty"`
	Fill      *bool        `json:"fill,omitempty"`
	Default   *json.Number `json:"default,omitempty"`
	Sparse    bool         `json:"sparse,omitempty"` // zeros were written as empty cells
	NAStrings []string     `json:"naStrings,omitempty"`
	// Description is free text. SystemDS also allows an object.
	Description any `json:"description,omitempty"`
}

// count is a whole number, which tools also write as 3.0 or "3".
type count int

func (c *count) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	n, ok := ParseInt(strings.Trim(string(text), `"`))
	if *c = count(n); !ok {
		return fmt.Errorf("%.40s is not a whole number", text)
	}
	return nil
}

// ParseMetadata reads a .mtd file.
func ParseMetadata(content string) (Metadata, error) {
	m := Metadata{Format: "text"}
	if err := json.Unmarshal(lenientjson.Strict(content), &m); err != nil {
		return m, array.Invalid("its .mtd file is damaged: %w", err)
	}
	return m, nil
}

// Complete fills in the options that are not given.
func (m Metadata) Complete(o Options) Options {
	o.Rows, o.Cols, o.nonzeros = cmp.Or(o.Rows, max(int(m.Rows), 0)), cmp.Or(o.Cols, max(int(m.Cols), 0)), int(m.Nonzeros)
	o.Header, o.Sep, o.IndSep = cmp.Or(o.Header, m.Header), cmp.Or(o.Sep, m.Sep), cmp.Or(o.IndSep, m.IndSep)
	o.NAStrings = append(m.NAStrings, o.NAStrings...)
	if o.Default != nil {
		return o
	}
	if m.Default != nil {
		o.Default = new(float64)
		*o.Default, _ = ParseNumber(m.Default.String())
	}
	if o.Fill = cmp.Or(o.Fill, m.Fill); o.Fill == nil && m.Sparse {
		o.Fill = new(true)
	}
	return o
}

// WriteMetadata writes the .mtd file for an array that is written in the named format.
func WriteMetadata(w io.Writer, a array.Array, nonzeros int, format string, o Options) error {
	m := Metadata{DataType: "matrix", ValueType: "double", Format: format, Sep: o.Sep, IndSep: o.IndSep}
	if format == "csv" {
		m.Header, m.Sep, m.Sparse = cmp.Or(o.Header, new(false)), cmp.Or(o.Sep, ","), o.Sparse
	}
	if o.Description != "" {
		m.Description = o.Description
	}
	if len(a.Shape) == 0 && (format == "text" || format == "csv" && !*m.Header) {
		m.DataType = "scalar"
		switch t := a.Cells.Type; {
		case t.IsInteger():
			m.ValueType = "int"
		case t == elem.Bool:
			m.ValueType = "boolean"
		case t == elem.String:
			m.ValueType = "string"
		}
	}
	rows, cols := a.Shape.Matrix()
	m.Rows, m.Cols, m.Nonzeros = count(rows), count(cols), count(nonzeros)
	e := json.NewEncoder(w)
	e.SetIndent("", "    ")
	return e.Encode(m)
}
