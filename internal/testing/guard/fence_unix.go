//go:build unix

package guard

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/opcc/opcc/internal/testing/testenv"
)

// mapFenced returns an inaccessible page, inner bytes, and another such page.
func mapFenced(inner int) []byte {
	fence := unix.PROT_NONE
	if strings.Contains(strings.Join(testenv.Emulator(), " "), "qemu-x86_64") {
		fence = unix.PROT_READ // qemu's masked loads fault on lanes that a processor leaves alone
	}
	memory, err := unix.Mmap(-1, 0, inner+2*page, fence, unix.MAP_PRIVATE|unix.MAP_ANON)
	must(err)
	must(unix.Mprotect(memory[page:page+inner], unix.PROT_READ|unix.PROT_WRITE))
	return memory
}

func unmap(memory []byte) { must(unix.Munmap(memory)) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}
