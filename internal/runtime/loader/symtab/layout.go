package symtab

import "sync/atomic"

// The runtime's own types, from runtime/symtab.go and runtime/runtime2.go. The fields that the code here
// uses keep their names. What differs between releases is in the layout_go*.go files.

type moduledata struct {
	pcHeader     *pcHeader
	funcnametab  []byte
	cutab        []uint32
	filetab      []byte
	pctab        []byte
	pclntable    []byte
	ftab         []functab
	findfunctab  *findfuncbucket
	minpc, maxpc uintptr
	text, etext  uintptr
	_, _         uintptr // noptrdata
	data, edata  uintptr
	bss, ebss    uintptr

	_ releaseFields

	_                     uint8 // hasmain
	bad                   bool
	gcdatamask, gcbssmask bitvector
	_                     uintptr // typemap
	next                  atomic.Pointer[moduledata]
}

// pcHeader is the start of the runtime's, which reads it only at start-up.
type pcHeader struct {
	magic   uint32
	_, _    uint8
	minLC   uint8
	ptrSize uint8
	nfunc   int
}

const pclntabMagic = 0xfffffff1

type bitvector struct {
	n int32
	_ uintptr
}

type functab struct {
	entryoff, funcoff atomic.Uint32
}

// A findfuncbucket says where in ftab to start the search for a pc in each granule of bucketSize bytes.
type findfuncbucket struct {
	idx        uint32
	subbuckets [bucketSize / Granule]uint8
}

const bucketSize = 4096

// funcRecord is the runtime's _func.
type funcRecord struct {
	entryOff  uint32
	nameOff   int32
	_         int32  // args: none is declared, as a collection never sees a live kernel
	_         uint32 // deferreturn
	pcsp      uint32
	pcfile    uint32
	pcln      uint32
	_         uint32 // npcdata
	cuOffset  uint32
	startLine int32
	_         uint8 // funcID
	flag      uint8
	_, _      uint8 // padding and nfuncdata
}

// funcFlagAsm marks assembly, which the runtime does not preempt.
const funcFlagAsm = 1 << 2
