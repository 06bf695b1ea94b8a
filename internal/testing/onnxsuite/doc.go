// Package onnxsuite has the tests that run ONNX's own backend tests, from the checkout that OPCC_ONNX names.
package onnxsuite
