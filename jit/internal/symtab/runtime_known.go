//go:build go1.26 && !go1.28

package symtab

import (
	"sync/atomic"
	"unsafe"
)

const knownRelease = true

//go:linkname lastmoduledatap runtime.lastmoduledatap
var lastmoduledatap unsafe.Pointer

//go:linkname findfunc runtime.findfunc
func findfunc(pc uintptr) (*funcRecord, *moduledata)

// swapLastModule makes m the module after which the next one will be linked, and returns the one that was.
func swapLastModule(m *moduledata) *moduledata {
	return (*moduledata)(atomic.SwapPointer(&lastmoduledatap, unsafe.Pointer(m)))
}

func lastModule() *moduledata { return (*moduledata)(atomic.LoadPointer(&lastmoduledatap)) }
