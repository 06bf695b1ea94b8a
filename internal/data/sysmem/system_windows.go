package sysmem

import (
	"syscall"
	"unsafe"
)

func physicalBytes() int {
	var state struct { // MEMORYSTATUSEX
		length, _ uint32
		totalPhys uint64
		_         [6]uint64
	}
	state.length = uint32(unsafe.Sizeof(state))
	query := syscall.NewLazyDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&state))); ok == 0 {
		return assumedBytes
	}
	return int(min(state.totalPhys, AddressableBytes))
}

func mappingLimits() (space, data float64) { return unlimited, unlimited }
