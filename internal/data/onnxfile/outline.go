package onnxfile

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcc/opcc/internal/data/onnxpb"
)

// Decoding a whole file would hold its weights twice. So Open first makes an outline of it, in which each large tensor
// is external data that lies in the file itself. That is read when it is needed, straight into memory of its own.

const (
	largeBytes   = 64 << 10
	rawDataField = 9
	// ownLocation names the model's file among those of external data. No file has such a name.
	ownLocation = "\x00"
)

// Open is [Parse] for a file that stays open until its tensors are decoded. That needs a Folder from [Beside].
func Open(file *io.SectionReader, maxBytes int64) (*onnxpb.Model, error) {
	if err := CheckSize(file.Size()); err != nil {
		return nil, err
	}
	o := outliner{file: file, reader: bufio.NewReader(file), maxBytes: orAvailable(maxBytes)}
	outline, err := o.message(0, file.Size(), schemas()[(*onnxpb.Model)(nil).ProtoReflect().Descriptor()], 1)
	if err != nil {
		return nil, err
	}
	return Parse(outline, maxBytes)
}

// Beside returns a Folder that reads up to maxBytes of the tensors that [Open] left in a file. It leaves other files to
// external.
func Beside(file *io.SectionReader, external Folder, maxBytes int64) Folder {
	own := newBudget(maxBytes)
	return func(location string, offset, length int64) ([]byte, error) {
		if location != ownLocation {
			return external.read(location, offset, length)
		}
		data, err := own.take(length)
		if err == nil {
			_, err = io.ReadFull(io.NewSectionReader(file, offset, length), data)
		}
		return data, err
	}
}

type outliner struct {
	file     *io.SectionReader
	reader   *bufio.Reader
	fields   int
	maxBytes int64 // that are left for the outline
}

// message returns the outline of the message that lies between two offsets. It leaves whatever it cannot make sense of
// as it is, for the decoder to report.
func (o *outliner) message(at, end int64, message *schema, depth int) (outline []byte, err error) {
	copied := at // the bytes up to here are in the outline
	for o.seek(at); end-at >= largeBytes && o.fields < MaxMessages && depth <= MaxDepth; o.fields++ {
		head, _ := o.reader.Peek(2 * binary.MaxVarintLen64) // an error leaves it short, and recurs in appendBytes
		number, kind, tagSize := protowire.ConsumeTag(head)
		if tagSize < 0 {
			break
		}
		size, length := protowire.ConsumeFieldValue(number, kind, head[tagSize:]), uint64(0)
		if kind == protowire.BytesType {
			length, size = protowire.ConsumeVarint(head[tagSize:])
		}
		value := at + int64(tagSize+size)
		if size < 0 || length > uint64(end-value) {
			break
		}
		next := value + int64(length)
		if length < largeBytes {
			_, _ = o.reader.Discard(int(next - at))
			at = next
			continue
		}
		var field []byte
		if field, err = o.field(value, next, message, number, depth); field != nil {
			outline, err = o.appendBytes(outline, copied, at)
			outline, copied = append(outline, field...), next
		}
		if err != nil {
			return nil, err
		}
		at = next
		o.seek(at)
	}
	return o.appendBytes(outline, copied, end)
}

// field returns what stands for a large field in the outline, or nil if it is to stay as it is.
func (o *outliner) field(at, end int64, in *schema, number protowire.Number, depth int) ([]byte, error) {
	switch {
	case in == schemas()[(*onnxpb.Tensor)(nil).ProtoReflect().Descriptor()] && number == rawDataField:
		return proto.Marshal(&onnxpb.Tensor{DataLocation: onnxpb.Tensor_EXTERNAL, ExternalData: []*onnxpb.Entry{
			{Key: "location", Value: ownLocation}, {Key: "offset", Value: strconv.FormatInt(at, 10)}, {Key: "length", Value: strconv.FormatInt(end-at, 10)},
		}})
	case int(number) >= len(in.fields) || in.fields[number].message == nil:
		return nil, nil
	}
	inner, err := o.message(at, end, in.fields[number].message, depth+1)
	if err != nil {
		return nil, err
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), inner), nil
}

func (o *outliner) seek(at int64) { o.reader.Reset(io.NewSectionReader(o.file, at, o.file.Size()-at)) }

func (o *outliner) appendBytes(outline []byte, from, to int64) ([]byte, error) {
	if o.maxBytes -= to - from; o.maxBytes < 0 {
		return nil, tooLarge("decoding it needs more memory than the limit allows")
	}
	outline = slices.Grow(outline, int(to-from))
	_, err := io.ReadFull(io.NewSectionReader(o.file, from, to-from), outline[len(outline):][:to-from])
	return outline[:len(outline)+int(to-from)], err
}
