package sysmem

import (
	"encoding/binary"
	"os"
	"syscall"
)

func physicalBytes() int {
	text, err := syscall.Sysctl("hw.memsize")
	if err != nil {
		return assumedBytes
	}
	var word [8]byte // Sysctl takes the number for a string, and drops a last byte of 0
	copy(word[:], text)
	return int(min(binary.LittleEndian.Uint64(word[:]), AddressableBytes))
}

func mappingLimits() (space, data float64) { return unlimited, unlimited }

// Map returns the first bytes of a file, which must not be written to. It maps them where the system can.
func Map(file *os.File, bytes int) ([]byte, error) {
	return syscall.Mmap(int(file.Fd()), 0, bytes, syscall.PROT_READ, syscall.MAP_SHARED)
}

// Unmap gives back what [Map] returned.
func Unmap(data []byte) { _ = syscall.Munmap(data) }

func adviseHugePages([]byte) {}
