// Package loadtest has what tests need to put the JIT and generated packages under load: models of any depth, as texts
// for package onnxtest, and the source of package driver.
package loadtest

import (
	"embed"
	"time"

	"github.com/opcc/opcc/internal/testing/testenv"
)

// Driver holds the folder of package driver.
//
//go:embed driver/*.go
var Driver embed.FS

// Duration returns how long a stress test runs.
func Duration() time.Duration {
	if testenv.Long() {
		return time.Minute
	}
	return 2 * time.Second
}
