package script

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// broken says why some of SystemDS's library scripts cannot run, as part of the error that they give.
var broken = map[string]string{
	"xdummy1": "unknown function", // it tests SystemDS's message for a function of the wrong name
	"xdummy2": "unknown function",
}

func TestEveryLibraryScriptRuns(t *testing.T) {
	folder := systemDS(t, "scripts/builtin")
	text, err := os.ReadFile("testdata/library.dml")
	require.NoError(t, err)
	parts := strings.Split(string(text), "\n## ")
	scripts, err := filepath.Glob(filepath.Join(folder, "*.dml"))
	require.NoError(t, err)
	require.Len(t, parts[1:], len(scripts))
	for _, part := range parts[1:] {
		name, call, _ := strings.Cut(part, "\n")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.Contains(t, call, name+"(")
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			// The last lines keep the results alive, since work that nothing reads is not done.
			targets, _, _ := strings.Cut(call[strings.LastIndexAny(call[:strings.LastIndex(call, name+"(")], ";\n")+1:], " = "+name)
			var uses string
			for target := range strings.FieldsFuncSeq(targets, func(r rune) bool { return strings.ContainsRune("[], ", r) }) {
				if !strings.Contains(targets, "(") {
					uses += "\nprint(toString(" + target + "))"
				}
			}
			options := Options{Libs: []string{folder}, Args: map[string]string{"pipelines": systemDS(t, "scripts/pipelines")}}
			stats, err := Run(ctx, name+"_call.dml", parts[0]+"\n"+call+uses, options)
			if broken[name] != "" {
				require.ErrorContains(t, err, broken[name])
			} else {
				require.NoError(t, err)
				require.Zero(t, stats.HeldBytes)
			}
		})
	}
}
