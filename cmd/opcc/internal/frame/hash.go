package frame

import "unicode/utf16"

// HashCode returns Java's hash of a string, so that features land in the buckets that they have in SystemDS.
func HashCode(s string) (hash int32) {
	for _, unit := range utf16.Encode([]rune(s)) {
		hash = 31*hash + int32(unit)
	}
	return hash
}
