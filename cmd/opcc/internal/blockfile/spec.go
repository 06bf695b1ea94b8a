package blockfile

import (
	"bytes"
	"context"
	"slices"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/cmd/opcc/internal/transform"
	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/fileerr"
	"github.com/opcc/opcc/tensor"
)

// Spec says how the rows of a table become arrays. It can be sent to another process.
type Spec struct {
	*Sample
	Reads []Read
}

// Read gives one array of a table, or one for each selection.
type Read struct {
	datafile.Options

	// For columns of a CSV file that are picked by their names:
	Names      []string // of those
	Selections []datafile.Selection
	Known      []string // see [Respell]

	Frame *FrameRead
}

// FrameRead reads a table as a frame, and gives a matrix of that.
type FrameRead struct {
	Schema    []frame.Type
	Transform string // the spec of transformapply; if it is empty, the cells must be numbers
	Meta      []byte // an Arrow file
	CountOnly bool   // the matrix has no columns
}

// portableRead is a [Read] for gob, which does not tell a pointer to zero from nil.
type portableRead struct {
	Read                           plainRead
	HasHeader, HasFill, HasDefault bool
}

type plainRead Read

// GobEncode implements gob.GobEncoder.
func (r Read) GobEncode() ([]byte, error) {
	r.FS, r.Context = nil, nil
	return partition.Marshal(portableRead{plainRead(r), r.Header != nil, r.Fill != nil, r.Default != nil})
}

// GobDecode implements gob.GobDecoder.
func (r *Read) GobDecode(data []byte) error {
	var p portableRead
	err := partition.Decode(bytes.NewReader(data), &p)
	*r = Read(p.Read)
	r.Header, r.Fill, r.Default = restore(r.Header, p.HasHeader), restore(r.Fill, p.HasFill), restore(r.Default, p.HasDefault)
	return err
}

func restore[T any](p *T, wasSet bool) *T {
	if p == nil && wasSet {
		return new(T)
	}
	return p
}

// Keys returns the keys of the columns that are needed, or nil if all are.
func (s *Spec) Keys() (keys []string) {
	for _, r := range s.Reads {
		if keys = append(keys, r.Key); r.Key == "" {
			return nil
		}
	}
	return keys
}

// CountsByDecoding reports whether the rows can be counted only by decoding the whole table: a line of CSV need not be a
// row, and a transform may omit rows.
func (s *Spec) CountsByDecoding() bool {
	return s.Format == CSV || slices.ContainsFunc(s.Reads, func(r Read) bool { return r.Frame != nil && r.Frame.Transform != "" })
}

// Decoder turns pieces of a table into its arrays.
type Decoder struct {
	*Spec
	ctx      context.Context
	sampled  []tensor.Tensor
	names    []string // of the sample's columns, if it is read as a frame
	encoders map[int]*transform.Encoder
}

// Decoder returns a decoder, which is safe for concurrent use once [Decoder.Sampled] has succeeded.
func (s *Spec) Decoder(ctx context.Context) *Decoder {
	return &Decoder{Spec: s, ctx: ctx, encoders: map[int]*transform.Encoder{}}
}

// Sampled returns the arrays of the sample.
func (d *Decoder) Sampled() (arrays []tensor.Tensor, err error) {
	switch {
	case d.sampled != nil:
		return d.sampled, nil
	case d.Format == CSV:
		arrays, err = d.fromText(d.Parts[0], d.Head, datafile.Gap{})
	case d.Format == Binary:
		var a datafile.Array
		a, err = d.Array(d.Reads[0].Options)
		arrays = []tensor.Tensor{a.Tensor}
	default:
		var f *frame.Frame
		if f, err = framefile.ReadArrow(d.Head, framefile.Options{Keys: d.Keys()}); err == nil {
			arrays, err = d.fromFrame(f)
		}
	}
	if err == nil {
		d.sampled = arrays
	}
	return arrays, err
}

// FromBatch decodes a batch of a part into arrays. first is the batch's first row in the part, for errors.
func (d *Decoder) FromBatch(part string, first int, f *frame.Frame) ([]tensor.Tensor, error) {
	if _, err := d.Sampled(); err != nil {
		return nil, err
	}
	f = framefile.WithPartitions(f, part)
	if d.Keys() != nil {
		f.Columns = slices.DeleteFunc(f.Columns, func(c *frame.Column) bool { return !slices.Contains(d.names, c.Name) })
	}
	if err := framefile.Arrange(f, d.names); err != nil {
		return nil, fileerr.At(d.PathOf(part), err)
	}
	arrays, err := d.fromFrame(f)
	return arrays, d.inRowsFrom(part, first, err)
}

// inRowsFrom adds the part and the batch's first row to an error, whose message counts rows from the start of the batch.
func (d *Decoder) inRowsFrom(part string, first int, err error) error {
	if err == nil || first == 0 && part == "" {
		return err
	}
	return array.Invalid("%w (counting from row %d of %s)", err, first+1, d.PathOf(part))
}

func (d *Decoder) fromFrame(f *frame.Frame) (arrays []tensor.Tensor, err error) {
	if d.names == nil {
		d.names = f.Names()
	}
	arrays = make([]tensor.Tensor, len(d.Reads))
	for i := range d.Reads {
		if arrays[i], err = d.arrayOf(i, f); err != nil {
			return nil, err
		}
	}
	return arrays, nil
}

func (d *Decoder) arrayOf(i int, f *frame.Frame) (_ tensor.Tensor, err error) {
	r := d.Reads[i]
	if r.Frame == nil {
		r.MaxBytes = 0 // a piece is small
		a, err := framefile.ArrayOf(f, d.Path, d.Format, r.Options)
		return a.Tensor, err
	}
	switch f, err = framefile.WithSchema(f, r.Frame.Schema); {
	case err != nil:
	case r.Frame.CountOnly:
		return tensor.Of([]float64{}, f.Rows, 0), nil
	case r.Frame.Transform == "":
		cells := make([]float64, f.Rows*len(f.Columns))
		if err = f.ToMatrix(cells); err == nil {
			return tensor.Of(cells, f.Rows, len(f.Columns)), nil
		}
	default:
		var t tensor.Tensor
		if t, err = d.encode(i, f); err == nil {
			return t, nil
		}
	}
	return tensor.Tensor{}, fileerr.At(d.Path, err)
}

func (d *Decoder) encode(i int, f *frame.Frame) (tensor.Tensor, error) {
	if r := d.Reads[i].Frame; d.encoders[i] == nil {
		meta, err := framefile.ReadArrow(r.Meta, framefile.Options{})
		if err == nil {
			d.encoders[i], err = transform.LoadFor(r.Transform, meta, f)
		}
		if err != nil {
			return tensor.Tensor{}, err
		}
	}
	return d.encoders[i].Apply(d.ctx, f)
}
