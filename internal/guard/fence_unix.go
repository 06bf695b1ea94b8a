//go:build unix

package guard

import (
	"os"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// fenced returns an inaccessible page, inner bytes, and another such page.
func fenced(t T, inner, page int) []byte {
	t.Helper()
	fence := unix.PROT_NONE
	if strings.Contains(os.Getenv("OPCC_EXEC"), "qemu-x86_64") {
		fence = unix.PROT_READ // qemu's masked loads fault on lanes that a processor leaves alone
	}
	memory, err := unix.Mmap(-1, 0, inner+2*page, fence, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(memory)) })
	if inner > 0 {
		require.NoError(t, unix.Mprotect(memory[page:page+inner], unix.PROT_READ|unix.PROT_WRITE))
	}
	return memory
}
