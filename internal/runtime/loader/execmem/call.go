//go:build amd64 || arm64

package execmem

// Call runs the ABI0 function func(block *uint64) at entry. It jumps there with its own arguments in
// place, so it leaves no frame between the function and the caller.
//
//go:noescape
func Call(block *uint64, entry uintptr)
