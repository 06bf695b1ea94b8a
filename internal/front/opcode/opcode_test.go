package opcode

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTable(t *testing.T) {
	require.Len(t, All(), 305)
	for _, o := range append(All(), Builtins()...) {
		require.Equal(t, []*Opcode{o}, Lookup(o.Name), "names are unique")
		require.NotEmpty(t, o.Doc, o.Name)
		require.NotEmpty(t, o.code, o.Name)
	}
}

func TestFind(t *testing.T) {
	for _, name := range []string{"UARKP", "rowSums", "uark+"} {
		require.Equal(t, Lookup("UARKP"), Find(name))
	}
	require.Empty(t, Find(""))
}
