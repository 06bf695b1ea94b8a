package compiler

import (
	"context"
	"io/fs"

	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/status"
)

// Options bound what compiling a plan may touch and spend. The zero value touches no file.
type Options struct {
	// Files is where read finds its paths, relative to the plan's name.
	Files fs.FS
	// HostFiles lets read use the operating system's paths instead, those that leave the plan's folder too.
	HostFiles bool

	MemoryLimit int             // in bytes, for constants and their computation; the memory of the host if 0
	MaxNodes    int             // in the plan, after inlining; a default if 0
	Threads     int             // the most goroutines that compute constants; GOMAXPROCS if 0
	Context     context.Context // stops compiling; may be nil

	// Sizes fixes dynamic sizes of a model, by their names.
	Sizes map[string]int

	// WeightsAs, unless it is empty, is the type to store large weights in: "f16", "bf16", "i8" or "i4".
	WeightsAs string

	// Name, unless it is empty, names a formula and its function.
	Name string

	// Host and Unregistered are for opcc alone. They pass on the JIT's options for the kernels that compute constants.
	Host         *vir.Target // the instruction set that may run; the best if nil
	Unregistered bool        // the Go runtime is not told of machine code

	// CheckOnly, for opcc alone, stops at [Program.Graph].
	CheckOnly bool

	// Unfused gives every operation a kernel of its own, for tests to compare with.
	Unfused bool

	machineBytes int // the default of MemoryLimit, as it was when compiling began
}

// Stopped returns an error at the given position once the context is done.
func (o Options) Stopped(pos source.Pos) error {
	if o.Context == nil || o.Context.Err() == nil {
		return nil
	}
	return pos.Errorf(status.RuntimeError, "compiling was stopped: %w", o.Context.Err())
}
