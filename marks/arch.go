package marks

// Arch is a processor architecture, spelled as GOARCH.
type Arch string

// The architectures that have kernels.
const (
	AMD64 Arch = "amd64"
	ARM64 Arch = "arm64"
)

// Quantum returns the number of bytes of which every instruction takes a multiple.
func (a Arch) Quantum() int { return a.convention().quantum }

// wordSize is the size of an address on both architectures.
const wordSize = 8

// convention is what unwinding needs to know of an architecture.
type convention struct {
	stackAlign int // a frame's size is a multiple of this
	quantum    int // an instruction's size is a multiple of this
	pushed     int // bytes that a call pushes: the return address, unless it goes to a link register

	dwarfSP, dwarfFP, dwarfReturn byte // register numbers in the System V ABI
}

// convention returns the zero value for an unknown architecture.
func (a Arch) convention() convention {
	switch a {
	case AMD64:
		return convention{stackAlign: 8, quantum: 1, pushed: wordSize, dwarfSP: 7, dwarfFP: 6, dwarfReturn: 16}
	case ARM64:
		return convention{stackAlign: 16, quantum: 4, dwarfSP: 31, dwarfFP: 29, dwarfReturn: 30}
	}
	return convention{}
}
