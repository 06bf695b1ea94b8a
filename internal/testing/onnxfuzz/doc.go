// Package onnxfuzz has the tests that give the compiler broken models, since a model is untrusted input. Each must be
// refused with an error that names its place, or run within guard pages, and in little time and memory.
package onnxfuzz
