package csr

import "embed"

// Source holds the files that are bundled into generated packages. They must need no Go newer than 1.21.
//
//go:embed csr.go validate.go
var Source embed.FS
