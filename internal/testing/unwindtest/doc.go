// Package unwindtest holds the tests of what Go's tools see of compiled plans, from the JIT and from generated
// packages alike: profiles, traces, panics and unwind tables.
package unwindtest
