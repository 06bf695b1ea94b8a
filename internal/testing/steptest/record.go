package steptest

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/opcc/opcc/marks"
)

// A tracee is a child process, of which one thread is controlled.
type tracee interface {
	attach(thread int) error
	setBreakpoint(address uint64, on bool) error
	resume() (exited bool, err error) // until the pc is at a breakpoint
	step() error
	registers() (registers, error)
	read(address uint64, into []byte) error
	write(address uint64, data []byte) error
	wait() error // for the process to end, and reports a failure
}

type registers struct {
	pc, sp, fp uint64
	link       uint64    // R30 on arm64
	reserved   [2]uint64 // R18 and R28 on arm64
}

const (
	wordSize = 8
	reach    = marks.MaxFrameSize + 2*wordSize // how far below its first SP a kernel's frame may go
	poison   = 0xa5
	maxSteps = 1 << 20
)

// A snapshot is the thread's state just before one instruction.
type snapshot struct {
	registers
	stack [reach + wordSize]byte // ends with the word at the SP of the kernel's entry
}

func recordCalls(child tracee, ready announcement) ([]Call, error) {
	if err := child.attach(ready.Thread); err != nil {
		return nil, err
	}
	for _, k := range ready.Kernels {
		if err := child.setBreakpoint(uint64(k.Entry), true); err != nil {
			return nil, err
		}
	}
	var calls []Call
	for {
		if exited, err := child.resume(); exited || err != nil {
			return calls, err
		}
		call, err := recordCall(child, ready.Kernels)
		if err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
}

// recordCall steps from a kernel's entry to its caller. It takes nothing from the marks.
func recordCall(child tracee, kernels []Kernel) (Call, error) {
	first, err := child.registers()
	if err != nil {
		return Call{}, err
	}
	i := slices.IndexFunc(kernels, func(k Kernel) bool { return uint64(k.Entry) == first.pc })
	if i < 0 {
		return Call{}, fmt.Errorf("stopped at %#x, which is no kernel's entry", first.pc)
	}
	call := Call{Kernel: kernels[i], stackBase: first.sp - reach}
	// Poison the stack, so that registers saved by an earlier call are not mistaken for this one's.
	if err := child.write(call.stackBase, bytes.Repeat([]byte{poison}, call.ownBytes())); err != nil {
		return call, err
	}
	if err := child.setBreakpoint(first.pc, false); err != nil {
		return call, err
	}
	if err := call.stepToCaller(child); err != nil {
		return call, fmt.Errorf("%s: %w", call.Name, err)
	}
	return call, child.setBreakpoint(first.pc, true)
}

func (c *Call) stepToCaller(child tracee) (err error) {
	for range maxSteps {
		var s snapshot
		if s.registers, err = child.registers(); err != nil {
			return err
		}
		if len(c.steps) > 0 && s.pc == c.returnAddress() {
			c.caller = s.registers
			return nil
		}
		if err := child.read(c.stackBase, s.stack[:]); err != nil {
			return err
		}
		c.steps = append(c.steps, s)
		if err := child.step(); err != nil {
			return fmt.Errorf("at offset %d: %w", c.offset(s), err)
		}
	}
	return fmt.Errorf("no return after %d instructions", maxSteps)
}
