// Package onnxfile decodes ONNX's files, which are untrusted: models, their tensors, and the data beside them.
// It does not import package tensor, which imports it. Every error is a *status.Error.
package onnxfile

import (
	"bytes"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/opcc/opcc/internal/data/onnxpb"
	"github.com/opcc/opcc/internal/data/sysmem"
	"github.com/opcc/opcc/status"
)

// The limits on a file. They are checked before anything is allocated.
const (
	MaxFileBytes = math.MaxInt32 // protobuf's own; larger models keep their weights in external data
	MaxMessages  = 1 << 21       // nodes, attributes, tensors, types and their dimensions, together
	MaxFields    = 1 << 27       // names and numbers, of which a packed list counts as one
	MaxDepth     = 200           // of messages; a subgraph takes three levels
)

// Parse decodes a model. The result does not refer to data, and its memory is limited to maxBytes or, if that is 0, to
// the machine's.
func Parse(data []byte, maxBytes int64) (*onnxpb.Model, error) {
	model := new(onnxpb.Model)
	if err := unmarshal(data, model, "model", maxBytes); err != nil {
		return nil, err
	}
	if model.GetGraph() == nil {
		return nil, invalid("it is cut short or is not an ONNX model: it has no graph")
	}
	return model, nil
}

// ParseTensor decodes a file that holds one tensor, within a limit like that of [Parse].
func ParseTensor(data []byte, maxBytes int64) (*onnxpb.Tensor, error) {
	t := new(onnxpb.Tensor)
	if err := unmarshal(data, t, "tensor", maxBytes); err != nil {
		return nil, err
	}
	if t.GetDataType() == onnxpb.DataType_UNDEFINED {
		return nil, invalid("it is cut short or is not an ONNX tensor: it has no element type")
	}
	return t, nil
}

// CheckSize refuses a file that is too long to be decoded, so that it need not be read.
func CheckSize(size int64) error {
	if size > MaxFileBytes {
		return tooLarge("it has %d bytes, and the limit for an ONNX file is 2 GiB; keep larger weights in external data", size)
	}
	return nil
}

func unmarshal(data []byte, m proto.Message, kind string, maxBytes int64) error {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return invalid("it is a Git LFS pointer, not the %s; run git lfs pull", kind)
	}
	if err := CheckSize(int64(len(data))); err != nil {
		return err
	}
	s := scanner{file: data, kind: kind}
	if err := s.scan(0, len(data), schemas()[m.ProtoReflect().Descriptor()], 1); err != nil {
		return err
	}
	if limit := orAvailable(maxBytes); s.bytes > limit {
		return tooLarge("decoding it needs %d bytes of memory; the limit is %d", s.bytes, limit)
	}
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, m); err != nil {
		return invalid("it is damaged or is not an ONNX %s: %w", kind, err)
	}
	return nil
}

func orAvailable(maxBytes int64) int64 {
	if maxBytes <= 0 {
		return int64(sysmem.AvailableBytes())
	}
	return maxBytes
}

func invalid(format string, args ...any) error {
	return status.Errorf(status.InvalidArguments, format, args...)
}

func unsupported(format string, args ...any) error {
	return status.Errorf(status.Unimplemented, format, args...)
}

func tooLarge(format string, args ...any) error {
	return status.Errorf(status.OutOfMemory, format, args...)
}
