package onnxfile

import (
	"reflect"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/opcc/opcc/internal/data/onnxpb"
)

// schema is what the scanner needs to know of a message.
type schema struct {
	bytes  int64   // of its Go struct
	fields []field // by number
}

type field struct {
	message *schema
	// A value takes perValue bytes once it is decoded, and perByte more for each of its bytes if it has a length.
	perValue, perByte int64
}

var schemas = sync.OnceValue(func() map[protoreflect.MessageDescriptor]*schema {
	all := map[protoreflect.MessageDescriptor]*schema{}
	describe((*onnxpb.Model)(nil).ProtoReflect().Descriptor(), all)
	return all
})

func describe(d protoreflect.MessageDescriptor, all map[protoreflect.MessageDescriptor]*schema) *schema {
	if s := all[d]; s != nil {
		return s
	}
	generated, _ := protoregistry.GlobalTypes.FindMessageByName(d.FullName()) // package onnxpb has registered it
	s := &schema{bytes: int64(reflect.TypeOf(generated.Zero().Interface()).Elem().Size())}
	all[d] = s
	for i := range d.Fields().Len() {
		fd := d.Fields().Get(i)
		f := field{perValue: 8, perByte: 8} // a varint of one byte becomes an int64
		switch fd.Kind() {
		case protoreflect.MessageKind:
			f = field{message: describe(fd.Message(), all), perValue: 8}
		case protoreflect.StringKind, protoreflect.BytesKind:
			f = field{perValue: 24, perByte: 1}
		case protoreflect.FloatKind, protoreflect.DoubleKind:
			f.perByte = 1
		case protoreflect.Int32Kind:
			f.perByte = 4
		}
		for len(s.fields) <= int(fd.Number()) {
			s.fields = append(s.fields, field{})
		}
		s.fields[fd.Number()] = f
	}
	return s
}

// scanner walks the wire format and counts what decoding would allocate. Two bytes of a file can make a message of
// hundreds, and the decoder has no limit on that.
type scanner struct {
	file             []byte
	kind             string // what the file should be, for errors
	messages, fields int
	bytes            int64
}

// scan counts the message in file[at:end].
func (s *scanner) scan(at, end int, message *schema, depth int) error {
	if depth > MaxDepth {
		return tooLarge("its graphs or types are nested too deeply; the limit is %d levels of messages", MaxDepth)
	}
	if s.messages++; s.messages > MaxMessages {
		return tooLarge("it has too many nodes, attributes and tensors; the limit is %d messages", MaxMessages)
	}
	s.bytes += message.bytes
	for at < end {
		if s.fields++; s.fields > MaxFields {
			return tooLarge("it has too many names and numbers; the limit is %d fields", MaxFields)
		}
		number, length, size := nextField(s.file[at:end])
		if size <= 0 {
			return invalid("it is cut short, damaged or not an ONNX %s: the field at byte %d cannot be decoded", s.kind, at)
		}
		if at += size; number >= uint64(len(message.fields)) {
			continue
		}
		f := &message.fields[number]
		s.bytes += f.perValue + f.perByte*int64(max(length, 0))
		if f.message != nil && length >= 0 {
			if err := s.scan(at-length, at, f.message, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// nextField returns the number of the first field, the length of its value or -1 if it has none, and the bytes
// that the whole field takes. Those are 0 if it is malformed.
func nextField(data []byte) (number uint64, length, size int) {
	tag, n := protowire.ConsumeVarint(data)
	if n < 0 {
		return 0, 0, 0
	}
	length, size = -1, -1
	switch protowire.Type(tag & 7) {
	case protowire.VarintType:
		_, size = protowire.ConsumeVarint(data[n:])
	case protowire.Fixed32Type:
		_, size = protowire.ConsumeFixed32(data[n:])
	case protowire.Fixed64Type:
		_, size = protowire.ConsumeFixed64(data[n:])
	case protowire.BytesType:
		var value []byte
		value, size = protowire.ConsumeBytes(data[n:])
		length = len(value)
	}
	if size < 0 || tag>>3 == 0 {
		return 0, 0, 0
	}
	return tag >> 3, length, n + size
}
