package sysmem

import (
	"os"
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

// Map returns the first bytes of a file, which must not be written to. It maps them where the system can.
func Map(file *os.File, bytes int) ([]byte, error) {
	mapping, err := syscall.CreateFileMapping(syscall.Handle(file.Fd()), nil, syscall.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer syscall.CloseHandle(mapping) // the view keeps the mapping
	address, err := syscall.MapViewOfFile(mapping, syscall.FILE_MAP_READ, 0, 0, uintptr(bytes))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), bytes), nil
}

// Unmap gives back what [Map] returned.
func Unmap(data []byte) { _ = syscall.UnmapViewOfFile(uintptr(unsafe.Pointer(unsafe.SliceData(data)))) }

func adviseHugePages([]byte) {}
