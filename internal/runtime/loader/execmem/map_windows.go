//go:build amd64 || arm64

package execmem

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

func reserve(size int) (Code, error) {
	return virtualAlloc(size, windows.MEM_RESERVE, windows.PAGE_NOACCESS)
}

func allocate(size int) (Data, error) {
	return virtualAlloc(size, windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
}

func virtualAlloc(size int, kind, protection uint32) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), kind, protection)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil
}

func (c Code) write(fill func([]byte)) error {
	address, size := c.Address(), uintptr(len(c))
	if _, err := windows.VirtualAlloc(address, size, windows.MEM_COMMIT, windows.PAGE_READWRITE); err != nil {
		return err
	}
	fill(c)
	var previous uint32
	if err := windows.VirtualProtect(address, size, windows.PAGE_EXECUTE_READ, &previous); err != nil {
		return err
	}
	if ok, _, err := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), address, size); ok == 0 {
		return err
	}
	return nil
}

func (c Code) release() error {
	return windows.VirtualFree(c.Address(), uintptr(len(c)), windows.MEM_DECOMMIT)
}

func (c Code) abandon() error { return c.release() }

func (d Data) discard() error {
	_, err := windows.VirtualAlloc(Code(d).Address(), uintptr(len(d)), windows.MEM_RESET, windows.PAGE_READWRITE)
	return err
}

func deniedByPolicy(err error) bool {
	return errors.Is(err, windows.ERROR_DYNAMIC_CODE_BLOCKED) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
