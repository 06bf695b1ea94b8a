package rt

import "embed"

// Source holds the files that a generated package takes. They must need no Go newer than 1.21.
//
//go:embed batch.go cells.go failure.go generated.go join.go kernel.go model.go overlap.go packed.go partition.go pool.go runner.go slices.go strings.go trim.go weights.go workspace.go
var Source embed.FS
