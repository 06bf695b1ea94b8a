package steptest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/opcc/opcc/marks"
)

// Call is the record of one call of a kernel.
type Call struct {
	Kernel
	steps     []snapshot
	stackBase uint64    // the address of each snapshot's stack
	caller    registers // just after the return: the truth that every rule must give
}

// Steps returns how many instructions the kernel ran.
func (c *Call) Steps() int { return len(c.steps) }

// Verify reports the first instruction that the frame describes wrongly.
func (c *Call) Verify(f marks.Frame) error {
	if c.caller.fp != c.steps[0].fp {
		return fmt.Errorf("%s does not restore the frame pointer", c.Name)
	}
	for _, s := range c.steps {
		offset := c.offset(s)
		if f.PhaseAt(offset) == marks.Outside {
			return fmt.Errorf("%s+%d: the instruction is outside the marks", c.Name, offset)
		}
		if err := errors.Join(c.verifyKept(s), c.verifyRule(s, f.RuleAt(offset))); err != nil {
			return fmt.Errorf("%s+%d, in the %s: %w", c.Name, offset, f.PhaseAt(offset), err)
		}
	}
	if end := c.end(); end != f.Offsets[marks.EpilogueEnd] {
		return fmt.Errorf("%s: the return ends at %d, not at %s", c.Name, end, marks.EpilogueEnd)
	}
	return nil
}

// verifyKept checks what a signal may rely on at any moment.
func (c *Call) verifyKept(s snapshot) error {
	first := c.steps[0]
	if s.link != first.link || s.reserved != first.reserved {
		return errors.New("R18, R28 or R30 has changed")
	}
	if !bytes.Equal(s.stack[c.ownBytes():], first.stack[c.ownBytes():]) {
		return errors.New("the caller's stack has changed")
	}
	return nil
}

func (c *Call) verifyRule(s snapshot, rule marks.Rule) error {
	cfa := s.sp + uint64(rule.CFA)
	if cfa != c.caller.sp {
		return fmt.Errorf("the rule gives the caller's SP as %#x, not %#x", cfa, c.caller.sp)
	}
	if got := c.value(s, rule.ReturnAddress, s.link); got != c.caller.pc {
		return fmt.Errorf("the rule gives the return address as %#x, not %#x", got, c.caller.pc)
	}
	if got := c.value(s, rule.FramePointer, s.fp); got != c.caller.fp {
		return fmt.Errorf("the rule gives the caller's frame pointer as %#x, not %#x", got, c.caller.fp)
	}
	if rule.FramePointer == marks.InRegister && s.sp != c.steps[0].sp && c.hasSaved(s, c.caller.fp) {
		return errors.New("the frame pointer has been saved, but the rule does not say so")
	}
	want := c.caller.fp
	if rule.Linked {
		want = cfa + uint64(rule.FramePointer)
	}
	if s.fp != want {
		return fmt.Errorf("the frame pointer is %#x, but by the rule it is %#x", s.fp, want)
	}
	return nil
}

// MovedMarks returns the frames in which one mark has moved to the instruction before or after.
func (c *Call) MovedMarks() []marks.Frame {
	boundaries := []int{c.end(), c.end() + c.Frame.Arch.Quantum()}
	for _, s := range c.steps {
		boundaries = append(boundaries, c.offset(s))
	}
	slices.Sort(boundaries)
	boundaries = slices.Compact(boundaries)

	var frames []marks.Frame
	for id, offset := range c.Frame.Offsets {
		at, _ := slices.BinarySearch(boundaries, offset)
		for _, neighbour := range []int{at - 1, at + 1} {
			if 0 <= neighbour && neighbour < len(boundaries) {
				moved := c.Frame
				moved.Offsets[id] = boundaries[neighbour]
				frames = append(frames, moved)
			}
		}
	}
	return frames
}

// value returns what is in a slot. Outside the snapshot that is poison, which equals nothing true.
func (c *Call) value(s snapshot, slot marks.Slot, register uint64) uint64 {
	if slot == marks.InRegister {
		return register
	}
	at := c.caller.sp + uint64(slot) - c.stackBase
	if at > reach {
		return poison
	}
	return binary.LittleEndian.Uint64(s.stack[at:])
}

func (c *Call) hasSaved(s snapshot, value uint64) bool {
	return bytes.Contains(s.stack[:c.ownBytes()], binary.LittleEndian.AppendUint64(nil, value))
}

// ownBytes returns how much of a snapshot's stack the kernel may write.
// On arm64, Go's frames keep their saved frame pointer just below SP.
func (c *Call) ownBytes() int {
	if c.Frame.Arch == marks.ARM64 {
		return reach - wordSize
	}
	return reach
}

func (c *Call) returnAddress() uint64 {
	if c.Frame.Arch == marks.ARM64 {
		return c.steps[0].link
	}
	return binary.LittleEndian.Uint64(c.steps[0].stack[reach:])
}

func (c *Call) offset(s snapshot) int { return int(s.pc - uint64(c.Entry)) }

// end returns the offset past the last instruction, a return, which is as short as an instruction can be.
func (c *Call) end() int { return c.offset(c.steps[len(c.steps)-1]) + c.Frame.Arch.Quantum() }
