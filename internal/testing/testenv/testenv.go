// Package testenv reads the environment variables that say which tests run, and how.
// It imports nothing of opcc, so that the tests of any package can use it.
package testenv

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// Long reports whether OPCC_LONG asks for the slow tests.
func Long() bool { return os.Getenv("OPCC_LONG") != "" }

// Emulator returns the command line in OPCC_EXEC, which runs programs built for the architecture under test.
// It is empty on a real processor.
func Emulator() []string { return strings.Fields(os.Getenv("OPCC_EXEC")) }

// Emulated reports whether the tests run under an emulator, where they should do less.
func Emulated() bool { return len(Emulator()) > 0 }

// Race reports whether the tests were built with the race detector.
func Race() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// SystemDS returns the checkout of apache/systemds that OPCC_SYSTEMDS names, and skips the test if there is none.
func SystemDS(t testing.TB) string {
	t.Helper()
	return checkout(t, "OPCC_SYSTEMDS", "apache/systemds")
}

// ONNX returns the checkout of onnx/onnx that OPCC_ONNX names, and skips the test if there is none.
func ONNX(t testing.TB) string {
	t.Helper()
	return checkout(t, "OPCC_ONNX", "onnx/onnx")
}

func checkout(t testing.TB, setting, repository string) string {
	t.Helper()
	root := os.Getenv(setting)
	if root == "" {
		t.Skipf("set %s to a checkout of %s", setting, repository)
	}
	return root
}
