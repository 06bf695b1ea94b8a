//go:build !go1.28 && (amd64 || arm64)

package symtab

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// The loader's tests skip when this fails, so it alone holds the known releases to their layouts.
func TestKnownReleasePassesTheCheck(t *testing.T) {
	require.NoError(t, Check())
}

// A release that adds or drops a field shifts all that follows. The check must notice, wherever that is.
func TestCheckNoticesAShiftedLayout(t *testing.T) {
	pc := ownPC()
	record, module := findfunc(pc)
	const size = int(unsafe.Sizeof(*module) / unsafe.Sizeof(pc))
	words := unsafe.Slice((*uintptr)(unsafe.Pointer(module)), size)
	read := func(words []uintptr) string {
		return firstMismatch((*moduledata)(unsafe.Pointer(&words[0])), record, pc)
	}
	intact := append(slices.Clone(words), 0)
	intact[size-1] = uintptr(unsafe.Pointer(module)) // a copy is not the last module, so it needs a next
	require.Empty(t, read(intact))
	for at := range int(unsafe.Offsetof(module.gcbssmask)/unsafe.Sizeof(pc)) + 1 {
		require.NotEmpty(t, read(slices.Insert(slices.Clone(intact), at, 0)), "a word added at %d", at)
		require.NotEmpty(t, read(slices.Delete(slices.Clone(intact), at, at+1)), "a word dropped at %d", at)
	}
}

func TestCheckNoticesAnotherFunctionRecord(t *testing.T) {
	pc := ownPC()
	record, module := findfunc(pc)
	for want, damage := range map[string]func(*funcRecord){
		"the bounds of the code":   func(f *funcRecord) { f.entryOff++ },
		"the record of a function": func(f *funcRecord) { f.nameOff++ },
		"the table of files":       func(f *funcRecord) { f.cuOffset = 1 << 30 },
		"the index of functions":   func(*funcRecord) {}, // a copy is not where the index points
	} {
		damaged := *record
		damage(&damaged)
		require.Equal(t, want, firstMismatch(module, &damaged, pc))
	}
}
