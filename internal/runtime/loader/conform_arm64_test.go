//go:build linux || darwin || windows

package loader

import (
	"testing"

	"github.com/opcc/opcc/arm64"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/virtest"
)

func TestNEONConforms(t *testing.T) { virtest.Conform(t, vir.NEON, loading(arm64.Assemble)) }

func TestNEONDotConforms(t *testing.T) {
	if !vir.NEONDot.RunsHere() {
		t.Skip("this processor lacks the dot product extension")
	}
	virtest.Conform(t, vir.NEONDot, loading(arm64.Assemble))
}
