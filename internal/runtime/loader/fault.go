package loader

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/opcc/opcc/status"
)

// Guard runs f, and returns a memory fault in a registered kernel that f calls on this goroutine as a
// RuntimeError at the plan's line. Any other panic goes on. It allocates nothing unless there is a fault.
//
// On Windows the runtime handles faults in the executable's own code alone, so there one is still fatal.
func Guard(f func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	returned := false
	defer func() {
		if returned {
			return
		}
		if at, ok := faultingKernel(); ok {
			cause, _ := recover().(error)
			fault := status.Errorf(status.RuntimeError, "fault in kernel %s: %w", at.Function, cause)
			// The runtime's string is part of the program's tables, which the error may outlive.
			fault.Primitive = &status.Primitive{File: strings.Clone(at.File), Line: at.Line, Column: 1}
			err = fault
		}
	}()
	f()
	returned = true
	return nil
}

// faultingKernel looks for a kernel just under the runtime's frames that have called a deferred function.
// A kernel calls nothing, so it is there only if it has faulted.
func faultingKernel() (runtime.Frame, bool) {
	const skip = 3 // runtime.Callers, this function and the deferred one
	var pcs [8]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(skip, pcs[:])])
	for {
		frame, more := frames.Next()
		if shared.contains(frame.PC) {
			return frame, true
		}
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return runtime.Frame{}, false
		}
	}
}
