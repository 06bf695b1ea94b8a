//go:build !linux && !darwin && !windows

package sysmem

func physicalBytes() int { return assumedBytes }

func mappingLimits() (space, data float64) { return unlimited, unlimited }
