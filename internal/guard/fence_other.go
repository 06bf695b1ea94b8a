//go:build !unix

package guard

import "testing"

func fenced(_ testing.TB, inner, page int) []byte { return make([]byte, inner+2*page) }
