package rt_test

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/runtime/rt"
)

func TestALargeFileOfWeightsIsCheckedBeforeItsFirstUse(t *testing.T) {
	file := make([]byte, 40<<20)
	sum := crc32.Checksum(file[rt.WeightsHeaderBytes:], crc32.MakeTable(crc32.Castagnoli))
	w := rt.Weights{Header: string(rt.WeightsHeader(len(file), sum, nil))}
	copy(file, w.Header)
	good, damaged := filepath.Join(t.TempDir(), "good"), filepath.Join(t.TempDir(), "damaged")
	require.NoError(t, os.WriteFile(good, file, 0o600))
	file[len(file)-1] = 1
	require.NoError(t, os.WriteFile(damaged, file, 0o600))
	uses := 0
	use := func([]byte) { uses++ }

	require.NoError(t, w.Load(damaged, use))
	require.ErrorContains(t, w.Check(), "damaged is damaged: its checksum is wrong")
	require.Error(t, w.Check())
	require.Zero(t, uses)

	require.NoError(t, w.Load(good, use))
	require.NoError(t, w.Check())
	require.ErrorContains(t, w.Load(damaged, use), "its checksum is wrong")
	require.NoError(t, w.Check())
	require.Equal(t, 1, uses)
}
