//go:build !linux && !darwin && !windows

package sysmem

import "os"

func physicalBytes() int { return assumedBytes }

func mappingLimits() (space, data float64) { return unlimited, unlimited }

// Map returns the first bytes of a file, which must not be written to. Here it reads them.
func Map(file *os.File, bytes int) ([]byte, error) {
	data := make([]byte, bytes)
	_, err := file.ReadAt(data, 0)
	return data, err
}

// Unmap gives back what [Map] returned.
func Unmap([]byte) {}

func adviseHugePages([]byte) {}
