package symtab

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

// Check reports why code cannot be registered with this process's runtime, or nil.
func Check() error { return checkOnce() }

var checkOnce = sync.OnceValue(func() error {
	if !knownRelease {
		return fmt.Errorf("the runtime tables of %s are unknown to this version of opcc", runtime.Version())
	}
	pc := ownPC()
	record, module := findfunc(pc)
	if part := firstMismatch(module, record, pc); part != "" {
		return fmt.Errorf("the runtime tables of %s are not as expected: %s", runtime.Version(), part)
	}
	return nil
})

//go:noinline
func ownPC() uintptr {
	pc, _, _, _ := runtime.Caller(0)
	return pc
}

// firstMismatch reads the linker's module through our types, and compares it with what the runtime says of pc.
// It follows no pointer until the fields around it have proved right.
func firstMismatch(m *moduledata, f *funcRecord, pc uintptr) string {
	const word = unsafe.Sizeof(pc)
	want := runtime.FuncForPC(pc)
	file, line := want.FileLine(want.Entry())
	switch {
	case pc < m.minpc || pc >= m.maxpc || m.text > m.minpc || m.text+uintptr(f.entryOff) != want.Entry():
		return "the bounds of the code"
	case uintptr(m.gcdatamask.n) != (m.edata-m.data)/word || uintptr(m.gcbssmask.n) != (m.ebss-m.bss)/word || m.bad:
		return "the last fields of the module"
	case m != lastModule() && m.next.Load() == nil: // in this order, since a plugin may be linked meanwhile
		return "the list of modules"
	case m.pcHeader.magic != pclntabMagic || m.pcHeader.nfunc != len(m.ftab)-1:
		return "the header"
	case !hasString(m.funcnametab, int(f.nameOff), want.Name()) || int(f.startLine) != line:
		return "the record of a function"
	case !hasFile(m, f, file):
		return "the table of files"
	case !indexFinds(m, f, pc):
		return "the index of functions"
	}
	return ""
}

func hasString(table []byte, offset int, s string) bool {
	return 0 <= offset && offset < len(table) && bytes.HasPrefix(table[offset:], []byte(s+"\x00"))
}

func hasFile(m *moduledata, f *funcRecord, file string) bool {
	if int(f.pcfile) >= len(m.pctab) {
		return false
	}
	change, _ := binary.Varint(m.pctab[f.pcfile:])
	i := int(f.cuOffset) + int(change) + initialValue
	return 0 <= i && i < len(m.cutab) && hasString(m.filetab, int(m.cutab[i]), file)
}

// indexFinds reports whether the bucket for pc leads to f.
func indexFinds(m *moduledata, f *funcRecord, pc uintptr) bool {
	x := pc - m.minpc
	bucket := unsafe.Slice(m.findfunctab, x/bucketSize+1)[x/bucketSize]
	for i := int(bucket.idx) + int(bucket.subbuckets[x%bucketSize/Granule]); i < len(m.ftab)-1; i++ {
		if offset := int(m.ftab[i].funcoff.Load()); m.ftab[i].entryoff.Load() == f.entryOff {
			return offset < len(m.pclntable) && unsafe.Pointer(&m.pclntable[offset]) == unsafe.Pointer(f)
		}
	}
	return false
}
