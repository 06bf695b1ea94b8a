// Package testenv reads the environment variables that say which tests run, and how.
// It imports nothing of opcc, so that the tests of any package can use it.
package testenv

import (
	"os"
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

// SystemDS returns the checkout of apache/systemds that OPCC_SYSTEMDS names, and skips the test if there is none.
func SystemDS(t testing.TB) string {
	t.Helper()
	root := os.Getenv("OPCC_SYSTEMDS")
	if root == "" {
		t.Skip("set OPCC_SYSTEMDS to a checkout of apache/systemds")
	}
	return root
}
