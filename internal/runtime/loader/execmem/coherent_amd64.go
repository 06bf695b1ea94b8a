//go:build linux || (darwin && !ios)

package execmem

// makeCoherent has nothing to do: on x86, instruction fetches see stores, and no core could fetch
// from these pages before their protection changed.
func (c Code) makeCoherent() {}
