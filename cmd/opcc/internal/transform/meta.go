package transform

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

// The metadata of a transform is a frame of strings, as in SystemDS. A recoded column has entries TEXT·CODE, a binned one
// FROM·TO, and a hashed one its number of buckets.

const (
	separator = "·"
	// ImputedMark starts the entry of an imputed value. SystemDS holds that beside the cells, where most formats would lose it.
	ImputedMark = "#Meta·MV"
	// imputedEnd tells that entry from a category, whose code is its end.
	imputedEnd = separator + "imputed"
)

// Meta returns the metadata.
func (e *Encoder) Meta() *frame.Frame {
	entries, imputed := make([][]string, len(e.columns)), make([]string, len(e.columns))
	for j, c := range e.columns {
		for k := 0; k < c.count && c.coding != hash; k++ {
			if c.coding == recode {
				entries[j] = append(entries[j], c.tokens[k]+separator+strconv.Itoa(k+1))
			} else {
				entries[j] = append(entries[j], frame.Text(c.edges[k])+separator+frame.Text(c.edges[k+1]))
			}
		}
		if imputed[j] = c.imputed; c.coding == hash {
			entries[j] = []string{strconv.Itoa(c.count)}
		}
	}
	return WithImputed(frameOf(e.names, entries), imputed)
}

// frameOf pads columns to one length.
func frameOf(names []string, entries [][]string) *frame.Frame {
	f := &frame.Frame{}
	for _, own := range entries {
		f.Rows = max(f.Rows, len(own))
	}
	for j, own := range entries {
		f.Columns = append(f.Columns, frame.ColumnOf(names[j], append(own, make([]string, f.Rows-len(own))...)))
	}
	return f
}

// WithImputed returns metadata with an entry for each value that is not empty.
func WithImputed(meta *frame.Frame, values []string) *frame.Frame {
	if strings.Join(values, "") == "" {
		return meta
	}
	var names []string
	var entries [][]string
	for j, c := range meta.Columns {
		names, entries = append(names, c.Name), append(entries, entriesOf(c))
		if j < len(values) && values[j] != "" {
			entries[j] = append(entries[j], values[j]+imputedEnd)
		}
	}
	return frameOf(names, entries)
}

func entriesOf(c *frame.Column) (entries []string) {
	for i := range c.Len() {
		if entry := c.Text(i); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// SplitEntry returns the two halves of an entry.
func SplitEntry(entry string) (before, after string, ok bool) {
	at := strings.LastIndex(entry, separator)
	if at < 0 {
		return "", "", false
	}
	return entry[:at], entry[at+len(separator):], true
}

// Load returns the encoder that a spec and its metadata stand for.
func Load(spec string, meta *frame.Frame) (*Encoder, error) {
	columns, _, err := parseSpec(spec, meta)
	if err != nil {
		return nil, err
	}
	e := &Encoder{columns: columns}
	for j, c := range meta.Columns {
		e.names = append(e.names, c.Name)
		if err := columns[j].load(entriesOf(c)); err != nil {
			return nil, fmt.Errorf("the metadata does not fit the spec in %w", meta.InColumn(j, err))
		}
	}
	return e, nil
}

// LoadFor is [Load] for frames that are to be encoded, and have the columns of f. Those are matched to the metadata by
// name, unless the spec gives positions or either frame has no names.
func LoadFor(spec string, meta, f *frame.Frame) (*Encoder, error) {
	if !meta.HasNames() && len(meta.Columns) == len(f.Columns) {
		meta = meta.Copy()
		for j, c := range meta.Columns {
			c.Name = f.Columns[j].Name
		}
	}
	_, byPosition, err := parseSpec(spec, meta)
	if err != nil {
		return nil, err
	}
	var order []int
	if names := f.Names(); !byPosition && f.HasNames() && meta.HasNames() && !slices.Equal(names, meta.Names()) {
		known, lacking := &frame.Frame{Rows: meta.Rows}, ""
		for k, name := range meta.Names() {
			if j := indexOfName(names, name); j >= 0 {
				order, known.Columns = append(order, j), append(known.Columns, meta.Columns[k])
			} else {
				lacking = name
			}
		}
		if lacking != "" && len(order) < len(f.Columns) { // a mere subset is meant, as in SystemDS
			return nil, fmt.Errorf("the frame lacks the column %.40q of the metadata", lacking)
		}
		meta = known
	} else if len(f.Columns) != len(meta.Columns) {
		return nil, fmt.Errorf("the frame has %d columns, but the metadata has %d", len(f.Columns), len(meta.Columns))
	}
	e, err := Load(spec, meta)
	if err == nil {
		e.order = order
	}
	return e, err
}

func (c *column) load(entries []string) error {
	if last := len(entries) - 1; last >= 0 && strings.HasSuffix(entries[last], imputedEnd) {
		if c.imputation != "" {
			c.imputed = strings.TrimSuffix(entries[last], imputedEnd)
		}
		entries = entries[:last]
	}
	switch {
	case c.imputation != "" && c.imputed == "":
		return errors.New("which has no value to impute")
	case c.coding == recode:
		return c.loadTokens(entries)
	case c.isBinned():
		return c.loadEdges(entries)
	case c.coding == hash && !slices.Equal(entries, []string{strconv.Itoa(c.count)}):
		return fmt.Errorf("which was not hashed with K = %d", c.count)
	}
	return nil
}

func (c *column) loadTokens(entries []string) error {
	c.count, c.tokens = len(entries), make([]string, len(entries))
	for _, entry := range entries {
		token, number, _ := SplitEntry(entry)
		code, _ := strconv.Atoi(number)
		if code < 1 || code > c.count || c.tokens[code-1] != "" {
			return fmt.Errorf("where %.40q is no category with a code of its own from 1 to %d", entry, c.count)
		}
		c.tokens[code-1] = token
	}
	return nil
}

func (c *column) loadEdges(entries []string) error {
	for k, entry := range entries {
		before, after, _ := SplitEntry(entry)
		from, badFrom := strconv.ParseFloat(before, 64)
		to, badTo := strconv.ParseFloat(after, 64)
		if badFrom != nil || badTo != nil || !(from <= to) || k > 0 && from < c.edges[k-1] {
			return fmt.Errorf("where %.40q is not the next bin", entry)
		}
		c.edges = append(c.edges[:k], from, to)
	}
	if c.count = len(entries); c.count == 0 {
		return errors.New("which has no bins")
	}
	return nil
}
