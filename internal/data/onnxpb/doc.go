// Package onnxpb holds the protocol buffer messages of ONNX's files. It is generated from onnx.proto.
package onnxpb

//go:generate protoc --proto_path=opcc=. --go_out=../../.. --go_opt=module=github.com/opcc/opcc opcc/onnx.proto
