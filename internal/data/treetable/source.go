package treetable

import "embed"

// Source holds the files that are bundled into generated packages. They must need no Go newer than 1.21.
//
//go:embed treetable.go
var Source embed.FS
