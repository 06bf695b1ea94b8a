package codegen_test

import (
	_ "embed"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/gentest"
	"github.com/opcc/opcc/internal/testing/loadtest"
	"github.com/opcc/opcc/internal/testing/onnxtest"
	"github.com/opcc/opcc/internal/testing/testenv"
)

//go:embed testdata/stress.go
var stressMain string

func TestAModelsPackageUnderLoad(t *testing.T) {
	if testenv.Emulated() || vir.Host() == vir.Go {
		t.Skip("needs machine code on a real processor")
	}
	t.Parallel()
	m := gentest.New(t)
	m.Generate("encoder", compileModel(t, onnxtest.Bytes(loadtest.Encoder(1))))
	require.NoError(t, os.CopyFS(m.Dir, loadtest.Driver))
	m.WriteFile("main.go", stressMain)
	report := m.Run(m.Build(), "DURATION="+loadtest.Duration().String())
	require.Contains(t, report, "Calls:")
	t.Log(report)
}
