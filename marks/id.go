package marks

import (
	"fmt"
	"slices"
)

// ID identifies a mark. The names are those of GraalVM's SubstrateMarkId.
type ID int

// The marks, in the order in which they occur in a kernel.
const (
	PrologueDecdRSP   ID = iota // just past the instruction that lowers SP
	PrologueSavedRegs           // just past the last register save
	PrologueEnd                 // at the body's first instruction
	EpilogueStart               // at the first restore
	EpilogueIncdRSP             // just past the instruction that raises SP
	EpilogueEnd                 // just past the return
)

// Count is the number of marks.
const Count = 6

var names = [Count]string{
	"PROLOGUE_DECD_RSP", "PROLOGUE_SAVED_REGS", "PROLOGUE_END",
	"EPILOGUE_START", "EPILOGUE_INCD_RSP", "EPILOGUE_END",
}

// IDs lists the marks in the order in which they occur in a kernel.
func IDs() []ID {
	return []ID{PrologueDecdRSP, PrologueSavedRegs, PrologueEnd, EpilogueStart, EpilogueIncdRSP, EpilogueEnd}
}

// Parse returns the mark of the given name, such as "PROLOGUE_END".
func Parse(name string) (ID, error) {
	i := slices.Index(names[:], name)
	if i < 0 {
		return 0, fmt.Errorf("marks: no mark is named %q", name)
	}
	return ID(i), nil
}

// String returns the mark's name, such as "PROLOGUE_END".
func (id ID) String() string {
	if !id.valid() {
		return fmt.Sprintf("ID(%d)", int(id))
	}
	return names[id]
}

// Number returns the mark's place in [IDs], from 0.
func (id ID) Number() int { return int(id) }

// IsMarkAfter reports whether the mark lies just past the instruction that it is about, and not at it.
func (id ID) IsMarkAfter() bool { return id.valid() && id != EpilogueStart }

// MarshalText returns the mark's name.
func (id ID) MarshalText() ([]byte, error) {
	if !id.valid() {
		return nil, fmt.Errorf("marks: no mark has the number %d", int(id))
	}
	return []byte(names[id]), nil
}

// UnmarshalText reads a mark's name.
func (id *ID) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*id = parsed
	}
	return err
}

func (id ID) valid() bool { return 0 <= id && id < Count }

// Mark is a mark's place in one kernel.
type Mark struct {
	ID     ID  `json:"id"`
	Offset int `json:"offset"` // in bytes from the kernel's entry
}
