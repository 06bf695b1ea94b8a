package framefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/internal/data/scalar"
	"github.com/opcc/opcc/status"
)

// IsFrame reports whether the .mtd file of a path says that it holds a frame.
func IsFrame(path string) bool {
	m, _, _ := format.Options{}.Metadata(path)
	return strings.EqualFold(m.DataType, "frame")
}

// Read reads a file, or a folder of parts.
func Read(path string, o Options) (*frame.Frame, error) {
	path = trimSlash(path)
	m, found, err := o.Metadata(path)
	if err == nil && found {
		err = o.complete(m)
	}
	if err != nil {
		return nil, fileerr.At(path, err)
	}
	f, err := scalar.Choose(IsFolder(path, o.Options), readParts, readFile)(path, o)
	if err != nil {
		return nil, err
	}
	if names := namesIn(m.Description); len(names) == len(f.Columns) && !f.HasNames() {
		for j, c := range f.Columns {
			c.Name = names[j]
		}
	}
	if f, err = o.conform(f); err != nil {
		return nil, fileerr.At(path, err)
	}
	return f, nil
}

// complete fills in the options that are not given from a .mtd file.
func (o *Options) complete(m text.Metadata) (err error) {
	o.Text, o.Format, o.exact = m.Complete(o.Text), cmp.Or(o.Format, m.Format), m.Rows > 0
	o.Header = cmp.Or(o.Header, new(false))
	if o.Schema == nil {
		o.Schema, err = ParseSchema(m.Schema)
	}
	return err
}

// ParseSchema reads the types of schema="string,double".
func ParseSchema(list string) ([]frame.Type, error) {
	names := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", *", r) })
	if len(names) == 0 {
		return nil, nil
	}
	return frame.ParseSchema(names)
}

func readFile(path string, o Options) (f *frame.Frame, err error) {
	err = o.withFile(path, func(in *fileFormat, content array.Section) (err error) {
		f, err = in.read(content, o)
		return err
	})
	return f, err
}

// withFile opens a file for as long as read takes, and finds its format.
func (o Options) withFile(path string, read func(*fileFormat, array.Section) error) error {
	err := o.WithContent(path, func(content array.Section) (err error) {
		defer func() { // the libraries of the binary formats panic on some damage
			switch cause := recover().(type) {
			case nil:
			case *status.Error:
				err = cause
			default:
				err = array.Damaged(fmt.Errorf("%v", cause))
			}
		}()
		chosen := named(cmp.Or(o.Format, format.ExtensionOf(path)))
		if i := slices.IndexFunc(formats, func(f *fileFormat) bool { return !f.isText && content.HasPrefix(f.magic) }); i >= 0 && o.Format == "" && chosen == nil {
			chosen = formats[i]
		}
		if chosen == nil {
			return errUnknownFormat(o.Format)
		}
		return read(chosen, content)
	})
	if done := o.Limit().Context.Err(); done != nil {
		err = status.Errorf(status.RuntimeError, "%w", done)
	}
	if err != nil {
		return fileerr.At(path, err)
	}
	return nil
}

// conform checks the size of a frame, and gives it its schema.
func (o Options) conform(f *frame.Frame) (*frame.Frame, error) {
	switch cols := len(f.Columns); {
	case o.Rows > 0 && o.Rows != f.Rows:
		return nil, array.Invalid("it has %d rows, not the %d that rows= or the .mtd file gives", f.Rows, o.Rows)
	case o.Cols > 0 && o.Cols != cols:
		return nil, array.Invalid("it has %d columns, not the %d that cols= or the .mtd file gives", cols, o.Cols)
	case o.Nonzeros != nil:
		return nil, errors.New("nnz= is for a matrix")
	}
	return WithSchema(f, o.Schema)
}

// WithSchema gives a frame the types of [Options.Schema].
func WithSchema(f *frame.Frame, schema []frame.Type) (*frame.Frame, error) {
	switch {
	case len(schema) == 1:
		return f.ApplySchema(slices.Repeat(schema, len(f.Columns)))
	case schema != nil:
		return f.ApplySchema(schema)
	}
	return f, nil
}

// checkMemory fails if a frame that is being read has passed the limit, or if the context is done. It looks now and then.
func checkMemory(f *frame.Frame, limit array.Limit) error {
	if f.Rows%1024 != 0 {
		return nil
	}
	return limit.Check(int64(f.Bytes()), 1)
}
