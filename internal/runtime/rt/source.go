package rt

import "embed"

// Source holds the files that a generated package takes. They must need no Go newer than 1.21.
//
//go:embed cells.go divide.go failure.go generated.go join.go kernel.go machine.go overlap.go rlimit.go run.go scalar.go sparse.go spread.go wellformed.go workspace.go
var Source embed.FS

// SystemSource holds those that are for one operating system each.
//
//go:embed system_*.go
var SystemSource embed.FS
