//go:build go1.28

package symtab

// A later release may lack the runtime's symbols, so none is named, and [Check] fails before these are called.

const knownRelease = false

type releaseFields struct{}

func findfunc(uintptr) (*funcRecord, *moduledata) { return nil, nil }
func replaceLastModule(_, _ *moduledata)          {}
func lastModule() *moduledata                     { return nil }
