package script

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// A script fills empty cells with 0, but those around the table are not cells.
func TestSeparatorsAroundATableAddNoZeros(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"clean":                   "1,2\n3,4\n",
		"at the ends of lines":    "1,2,\n3,4,\n",
		"after some lines":        "a,b,\n1,2,,\n3,4\n",
		"rows of bare separators": ",\n1,2\n,\n3,4\n,\n",
		"semicolons":              "1;2;;\r\n;;;\r\n3;4;;\r\n",
		"tabs":                    "1\t2\t\n\t\t\n3\t4\t\n",
	} {
		require.NoError(t, os.WriteFile("x.csv", []byte(content), 0o600))
		got, _ := run(t, `X = read("x.csv"); print(nrow(X) + "x" + ncol(X) + " " + toString(X, decimal=0))`)
		require.Equal(t, "2x2 1 2 3 4", got, name)
	}
}
