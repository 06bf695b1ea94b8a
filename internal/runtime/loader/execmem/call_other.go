//go:build !amd64 && !arm64

package execmem

// Call cannot be reached: there is no [Code] on this architecture.
func Call(*uint64, uintptr) { panic(errPlatform) }
