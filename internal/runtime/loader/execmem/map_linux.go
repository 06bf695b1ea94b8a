//go:build amd64 || arm64

package execmem

import "golang.org/x/sys/unix"

const (
	reservedFlags = 0
	discardAdvice = unix.MADV_DONTNEED
)
