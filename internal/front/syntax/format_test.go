package syntax

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/testenv"
	"github.com/opcc/opcc/status"
)

const messyPlan = "\ufeff\r\n\r\nconst  a=f( 1,k = - 2 )   #one  \r\n\r\n\r\n" + `func g ( X : f32 [ n,d ],
k:int=2 )->( Y:f32[?,d] ){

	Y=X [ 1 : k , ]%*%t( X[,1] )^ 2+
/* why */ 1
if(k< -1)
Y=h(
# first
X,
)
else if (!k) {Y=X} else{
for(i in 1 : n){}
# last

}
}
# end`

const tidyPlan = `const a = f(1, k=-2) #one

func g(X: f32[n, d],
  k: int = 2) -> (Y: f32[?, d]) {
  Y = X[1:k, ] %*% t(X[, 1])^2 +
    /* why */ 1
  if (k < -1)
    Y = h(
      # first
      X,
    )
  else if (!k) { Y = X } else {
    for (i in 1:n) {}
    # last
  }
}
# end
`

func TestFormat(t *testing.T) {
	require.Equal(t, "const a = onnx::Pad(x, [0, -1], mode=\"edge\") + ai.onnx.ml::Scaler(`a::b`(x))\n",
		requireFormats(t, "const a=onnx::Pad (x,[ 0,- 1 ],mode = \"edge\")+ai.onnx.ml::Scaler(`a::b` (x))", Plan))
	require.Equal(t, tidyPlan, requireFormats(t, messyPlan, Plan))
	require.Equal(t, samplePlan, requireFormats(t, samplePlan, Plan))
	require.Equal(t, sampleScript, requireFormats(t, sampleScript, Script))
	require.Empty(t, requireFormats(t, "\n\n", Plan))
	_, err := Format("p", "func f(", Plan)
	require.ErrorIs(t, err, status.InvalidArguments)
}

// requireFormats formats a valid text, and checks that its tree and comments stay and that the result is stable.
func requireFormats(t *testing.T, text string, dialect Dialect) string {
	t.Helper()
	once, err := Format("p", text, dialect)
	require.NoError(t, err)
	require.Equal(t, dump(parse(t, text, dialect)), dump(parse(t, once, dialect)))
	require.Equal(t, commentsOf(text, dialect), commentsOf(once, dialect))
	twice, err := Format("p", once, dialect)
	require.NoError(t, err)
	require.Equal(t, once, twice)
	return once
}

func commentsOf(text string, dialect Dialect) (all []string) {
	for l := newLexer("p", text, dialect); l.rest != ""; {
		comments, _ := splitGap(l.next().gap)
		for _, c := range comments {
			all = append(all, c.text)
		}
	}
	return all
}

func TestSystemDSScripts(t *testing.T) {
	root := testenv.SystemDS(t)
	count := 0
	for _, dir := range []string{"scripts/builtin", "scripts/nn/layers", "src/test/scripts/functions/codegen"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(root, dir), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".dml" {
				return err
			}
			count++
			t.Run(filepath.Base(path), func(t *testing.T) {
				text, err := os.ReadFile(path)
				require.NoError(t, err)
				requireFormats(t, string(text), Script)
			})
			return nil
		}))
	}
	require.Greater(t, count, 240)
}

func FuzzFile(f *testing.F) {
	f.Add(samplePlan, false)
	f.Add(messyPlan, false)
	f.Add(sampleScript, true)
	for text := range faultyPlans {
		f.Add(text, false)
	}
	f.Fuzz(func(t *testing.T, text string, script bool) {
		dialect := Plan
		if script {
			dialect = Script
		}
		if _, err := Parse("p", text, dialect); err != nil {
			requirePlaced(t, err)
		} else {
			requireFormats(t, text, dialect)
		}
	})
}

func FuzzFragment(f *testing.F) {
	f.Add("-a^2 %*% t(`b c`[1:2, ]) >= f(k='x\\n', [1.5e3])")
	f.Add("X: sparse f32[n * 2, ?], a: int = 1,")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := ParseExpr("e", text); err != nil {
			requirePlaced(t, err)
		} else {
			parse(t, "const c = ("+newLexer("e", text, Plan).rest+"\n)", Plan)
		}
		if _, err := ParseParams("p", text); err != nil {
			requirePlaced(t, err)
		}
	})
}

func requirePlaced(t *testing.T, err error) {
	t.Helper()
	var errMsg *status.Error
	require.ErrorAs(t, err, &errMsg)
	require.Equal(t, status.InvalidArguments, errMsg.Status)
	require.Positive(t, errMsg.Primitive.Line)
	require.Contains(t, errMsg.Error(), errMsg.Message)
}
