package layering_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLayering(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	const module = "github.com/opcc/opcc/"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "\n"+module+"tensor ")
	for line := range strings.Lines(string(out)) {
		pkg, deps, _ := strings.Cut(strings.TrimPrefix(line, module), " ")
		under := func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }
		if under("tensor") || under("internal/data") || under("internal/ir/graph") || under("internal/front") {
			assert.False(t, strings.Contains(deps, module+"internal/runtime/"), "%s depends on the runtime", pkg)
		}
		for _, library := range []string{"/arrow-go/", "/parquet-go/", "modernc.org/", "/pgx/"} {
			assert.False(t, !under("cmd") && strings.Contains(deps, library), "%s depends on %s, which is for the command alone", pkg, library)
		}
		if !under("internal/testing") {
			assert.False(t, strings.Contains(deps, module+"internal/testing/"), "%s depends on a test helper", pkg)
		}
	}
}
