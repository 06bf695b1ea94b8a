//go:build !unix

package guard

func mapFenced(inner int) []byte { return make([]byte, inner+2*page) }

func unmap([]byte) {}
