package marks

import "fmt"

// Phase is the part of a kernel that an instruction belongs to.
type Phase int

// The phases.
const (
	Outside Phase = iota // not in the kernel
	Prologue
	Body
	Epilogue
)

// String returns the phase's name in lower case.
func (p Phase) String() string {
	if p < Outside || p > Epilogue {
		return fmt.Sprintf("Phase(%d)", int(p))
	}
	return [...]string{"outside", "prologue", "body", "epilogue"}[p]
}

// Slot says where a value of the caller's is: that many bytes from the frame address, always below it.
type Slot int

// InRegister is the Slot of a value that is still, or again, in its own register.
const InRegister Slot = 0

// String returns "register" or, for instance, "[CFA-16]".
func (s Slot) String() string {
	if s == InRegister {
		return "register"
	}
	return fmt.Sprintf("[CFA%+d]", int(s))
}

// Rule says how to find the caller just before an instruction runs.
type Rule struct {
	CFA           int  // the frame address, which is the caller's SP, is SP plus this
	ReturnAddress Slot // the register is R30; on amd64 it is always on the stack
	FramePointer  Slot // the caller's BP or R29
	Linked        bool // the frame pointer register points at that slot, so a walk of the chain sees the caller
}

// PhaseAt returns the phase of the instruction at offset.
func (f Frame) PhaseAt(offset int) Phase {
	switch {
	case offset < 0 || offset >= f.Offsets[EpilogueEnd]:
		return Outside
	case offset < f.Offsets[PrologueEnd]:
		return Prologue
	case offset < f.Offsets[EpilogueStart]:
		return Body
	}
	return Epilogue
}

// SizeAt returns how far SP is below its value on entry, just before the instruction at offset runs.
func (f Frame) SizeAt(offset int) int {
	if f.between(PrologueDecdRSP, EpilogueIncdRSP, offset) {
		return f.Size
	}
	return 0
}

// RuleAt returns the rule that holds just before the instruction at offset runs.
func (f Frame) RuleAt(offset int) Rule {
	pushed, size := f.Arch.convention().pushed, f.SizeAt(offset)
	rule := Rule{CFA: pushed + size, ReturnAddress: Slot(-pushed)}
	if pushed == 0 {
		rule.ReturnAddress = Slot(-size) // the link register is stored at the bottom of an open frame
	}
	if f.between(PrologueSavedRegs, EpilogueIncdRSP, offset) {
		rule.FramePointer = rule.ReturnAddress - wordSize
	}
	// The restore at EpilogueStart has not run yet.
	rule.Linked = f.Offsets[PrologueEnd] <= offset && offset <= f.Offsets[EpilogueStart]
	return rule
}

func (f Frame) between(from, to ID, offset int) bool {
	return f.Offsets[from] <= offset && offset < f.Offsets[to]
}
