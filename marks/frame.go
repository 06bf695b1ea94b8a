package marks

import "fmt"

// MaxFrameSize bounds a frame. Kernels do not check the stack, so they must fit in the margin that Go
// leaves for such functions; and arm64 stores R30 with a 9-bit offset.
const MaxFrameSize = 256

// Frame describes one kernel's use of the stack. What is derived from it holds only if it is valid.
type Frame struct {
	Arch    Arch
	Size    int        // bytes by which the prologue lowers SP
	Offsets [Count]int // in bytes from the kernel's entry, indexed by ID
}

// Marks lists the six marks in order.
func (f Frame) Marks() []Mark {
	list := make([]Mark, Count)
	for id, offset := range f.Offsets {
		list[id] = Mark{ID(id), offset}
	}
	return list
}

// Validate reports why no kernel could have this frame, or nil.
func (f Frame) Validate() error {
	c := f.Arch.convention()
	if c == (convention{}) {
		return fmt.Errorf("marks: unknown architecture %q", f.Arch)
	}
	if f.Size <= 0 || f.Size > MaxFrameSize || f.Size%c.stackAlign != 0 {
		return fmt.Errorf("marks: a frame on %s takes a multiple of %d bytes, from %[2]d to %d, not %d",
			f.Arch, c.stackAlign, MaxFrameSize, f.Size)
	}
	previous := 0
	for i, offset := range f.Offsets {
		id := ID(i)
		emptyBody := id == EpilogueStart && offset == previous
		if offset <= previous && !emptyBody {
			return fmt.Errorf("marks: %s is at %d, but must lie past %d", id, offset, previous)
		}
		if offset%c.quantum != 0 {
			return fmt.Errorf("marks: %s is at %d, inside an instruction", id, offset)
		}
		previous = offset
	}
	return nil
}
