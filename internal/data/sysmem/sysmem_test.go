package sysmem

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestMemoryIsTheLeastLimitAboveTheProcess(t *testing.T) {
	root := fstest.MapFS{}
	require.Equal(t, assumedBytes, memoryIn(root))
	for _, step := range []struct {
		name, text string
		want       int
	}{
		{"proc/meminfo", "MemTotal:    900000 kB\nMemFree: 1 kB\n", 900000 << 10},
		{"sys/fs/cgroup/memory.max", "max\n", 900000 << 10},
		{"sys/fs/cgroup/memory/memory.limit_in_bytes", "800000\n", 800000},
		{"sys/fs/cgroup/system.slice/memory.max", "700000\n", 800000},
		{"proc/self/cgroup", "10::/other\n0::/system.slice/score.service\n", 700000},
		{"sys/fs/cgroup/system.slice/score.service/memory.max", "600000\n", 600000},
	} {
		root[step.name] = &fstest.MapFile{Data: []byte(step.text)}
		require.Equal(t, step.want, memoryIn(root), step.name)
	}
}
