//go:build go1.26 && !go1.27

package symtab

// releaseFields is the part of moduledata between ebss and hasmain in Go 1.26.
type releaseFields struct {
	_ [7]uintptr // noptrbss to gcbss
	_ [2]uintptr // types, etypes
	_ [3]uintptr // rodata, gofunc, epclntab
	_ [4][]byte  // textsectmap, typelinks, itablinks, ptab
	_ string     // pluginpath
	_ [2][]byte  // pkghashes, inittasks
	_ string     // modulename
	_ []byte     // modulehashes
}
