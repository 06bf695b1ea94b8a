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

// replaceLastModule makes m the module after which a plugin will be linked, unless one has taken the place of old.
func replaceLastModule(old, m *moduledata) {
	atomic.CompareAndSwapPointer(&lastmoduledatap, unsafe.Pointer(old), unsafe.Pointer(m))
}

func lastModule() *moduledata { return (*moduledata)(atomic.LoadPointer(&lastmoduledatap)) }
