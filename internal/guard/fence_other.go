//go:build !unix

package guard

func fenced(_ T, inner, page int) []byte { return make([]byte, inner+2*page) }
