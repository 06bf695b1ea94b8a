//go:build !ios && (amd64 || arm64)

package execmem

import "golang.org/x/sys/unix"

const (
	// Under the hardened runtime, MAP_JIT needs the entitlement com.apple.security.cs.allow-jit.
	reservedFlags = unix.MAP_JIT
	discardAdvice = unix.MADV_FREE
)
