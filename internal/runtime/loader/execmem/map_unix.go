//go:build (linux || (darwin && !ios)) && (amd64 || arm64)

package execmem

import (
	"errors"
	"io/fs"
	"unsafe"

	"golang.org/x/sys/unix"
)

const anonymous = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE

func reserve(size int) (Code, error) {
	return unix.Mmap(-1, 0, size, reservedProtection, anonymous|reservedFlags)
}

// abandon maps afresh, which frees the page tables and lets the mapping merge with its neighbours.
func (c Code) abandon() error {
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&c[0]), uintptr(len(c)), unix.PROT_NONE, anonymous|unix.MAP_FIXED)
	return err
}

func allocate(size int) (Data, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, anonymous)
}

func (d Data) discard() error { return unix.Madvise(d, discardAdvice) }

// deniedByPolicy tells a security policy from a lack of memory. macOS answers EINVAL to a process that lacks the JIT entitlement.
func deniedByPolicy(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}
