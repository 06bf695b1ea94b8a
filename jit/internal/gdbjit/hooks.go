//go:build linux && (amd64 || arm64)

package gdbjit

// sharedDescriptor returns the address of __jit_debug_descriptor.
func sharedDescriptor() *descriptor

// notify calls __jit_debug_register_code.
func notify()
