package spark

import (
	"bytes"
	"context"
	"errors"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/frame"
	"github.com/opcc/opcc/cmd/opcc/internal/framefile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/datafile/array"
	"github.com/opcc/opcc/internal/data/datafile/format"
	"github.com/opcc/opcc/internal/data/datafile/text"
	"github.com/opcc/opcc/tensor"
)

// Folder is a sink whose rows the executors write, as a folder of parts. [Cluster.Commit] puts it in place.
type Folder struct{ *blockfile.Output }

// Writes reports whether Spark writes tall results to a path.
func Writes(path string, o format.Options) bool {
	in := framefile.FormatOf(path, "", o)
	return in == blockfile.CSV || in == blockfile.Parquet
}

// FolderFor returns the sink of an output if Spark can write it from a value, and otherwise nil.
func FolderFor(v *partition.Value, o *blockfile.Output) *Folder {
	if _, isOnSpark := v.Table().(*table); !isOnSpark || !Writes(o.Path, o.Read.Options) {
		return nil
	}
	return &Folder{o}
}

// Write implements [partition.Sink].
func (*Folder) Write([]tensor.Tensor) error { return errors.New("only Spark writes this folder") }

var sparkTypes = map[frame.Type]string{
	frame.Boolean: "boolean", frame.Int32: "int", frame.Int64: "long", frame.Float32: "float", frame.Float64: "double", frame.String: "string",
}

// request makes a job write the folder.
func (f *Folder) request(m message) (message, error) {
	o := f.Read.Options
	m.Kind, m.Path, m.Form = "write", urlOf(f.Path), framefile.FormatOf(f.Path, "", o)
	like, err := framefile.FromArrays(f.Outline())
	if err != nil {
		return m, format.CannotWrite(f.Path, err)
	}
	if m.Form == blockfile.Parquet {
		for j, c := range like.Columns {
			m.Names, m.Types = append(m.Names, like.Name(j)), append(m.Types, sparkTypes[c.Type()])
		}
		return m, nil
	}
	var metadata bytes.Buffer
	if o.Script {
		const unknown = -1
		err = text.WriteMetadata(&metadata, array.Array{Shape: array.Shape{f.Rows, len(like.Columns)}}, unknown, m.Form, o.WithSeparator(f.Path).Text)
	}
	m.Names, m.Types, m.Metadata = []string{"lines"}, []string{"string"}, metadata.Bytes()
	return m, err
}

// Commit puts the folders that have been written in place of what was there.
func (c *Cluster) Commit(ctx context.Context) error {
	_, err := c.call(ctx, message{Kind: "commit"}, nil)
	return about("cannot replace the output", err)
}
