//go:build unix

package guard

import (
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// fenced returns an inaccessible page, inner bytes, and another such page.
func fenced(t T, inner, page int) []byte {
	t.Helper()
	memory, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(memory)) })
	if inner > 0 {
		require.NoError(t, unix.Mprotect(memory[page:page+inner], unix.PROT_READ|unix.PROT_WRITE))
	}
	return memory
}
