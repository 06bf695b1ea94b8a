package sysmem

import (
	"encoding/binary"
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
