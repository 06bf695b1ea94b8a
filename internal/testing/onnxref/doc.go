// Package onnxref evaluates ONNX models in plain Go, as their specification says. It shares no code with the
// compiler, so that tests can judge one by the other.
//
// Integers are exact. A float is computed in float64, beside a bound on how far rounding may take a right
// implementation from it. A cell is unknown, and any value passes for it, if the specification leaves it open, as for
// a cast of NaN to an integer, or if rounding decides it, as for a comparison of nearly equal floats.
package onnxref
