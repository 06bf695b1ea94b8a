//go:build go1.27 && !go1.28

package symtab

// releaseFields is the part of moduledata between ebss and hasmain in Go 1.27.
type releaseFields struct {
	_ [7]uintptr // noptrbss to gcbss
	_ [5]uintptr // types, typedesclen, etypes, itaboffset, itabsize
	_ [3]uintptr // rodata, gofunc, epclntab
	_ [2][]byte  // textsectmap, ptab
	_ string     // pluginpath
	_ [2][]byte  // pkghashes, inittasks
	_ string     // modulename
	_ []byte     // modulehashes
}
