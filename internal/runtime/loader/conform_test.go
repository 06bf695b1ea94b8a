//go:build (linux || darwin || windows) && (amd64 || arm64)

package loader

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/object"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/virtest"
)

// loading returns the compiler that loads what a back end assembles.
func loading(assemble func(k *vir.Kernel, listing bool) (*object.Kernel, error)) virtest.Compiler {
	return func(t *testing.T, k *vir.Kernel) (code func(block *uint64), blockBytes int) {
		assembled, err := assemble(k, false)
		require.NoError(t, err)
		p := mustLoad(t, Options{}, object.Symbol{Name: "plan.kernel", File: "plan.ir", Kernel: assembled})
		return p.Entry(0).Call, assembled.BlockBytes
	}
}
