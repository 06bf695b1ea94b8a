// Package onnxref evaluates ONNX models in plain Go, as their specification says. It shares no code with the
// compiler, so that tests can judge one by the other.
package onnxref
