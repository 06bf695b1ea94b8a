//go:build !(linux && (amd64 || arm64))

package gdbjit

// The object files are ELF, so elsewhere the list is kept but no debugger is told.

func sharedDescriptor() *descriptor { return new(descriptor) }

func notify() {}
