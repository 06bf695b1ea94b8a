// Package status defines the error type of opcc.
//
// Every failure is an [*Error] that carries a [Status], so callers can branch on its kind:
//
//	if errors.Is(err, status.InvalidArguments) { ... }
//
// The same test works on the errors of a generated package, which does not import this one.
package status

import (
	"fmt"
	"strings"
)

// Status is the kind of a failure. It is an error itself, to serve as the target of [errors.Is].
type Status int

// The statuses, named after oneDNN's.
const (
	Success          Status = iota // no failure
	InvalidArguments               // a fault in a plan, an argument or a file
	Unimplemented                  // valid, but beyond what opcc does
	OutOfMemory                    // past a limit on memory or size
	NotReady                       // used too early, or after Close
	RuntimeError                   // a failure while running
)

var names = [...]string{"Success", "InvalidArguments", "Unimplemented", "OutOfMemory", "NotReady", "RuntimeError"}

// String returns the name of the constant.
func (s Status) String() string {
	if s < 0 || int(s) >= len(names) {
		return fmt.Sprintf("Status(%d)", int(s))
	}
	return names[s]
}

// Error returns the name of the constant.
func (s Status) Error() string { return s.String() }

// Status returns the name of the constant. The errors of a generated package have the same method,
// and match a target by it.
func (s Status) Status() string { return s.String() }

// Primitive is the place in a plan that is at fault.
type Primitive struct {
	Opcode       string // empty when no one opcode is to blame
	Node         string // in a model, the name of the node, whose operator is Opcode
	File         string
	Line, Column int    // from 1; Line is 0 when the place is unknown
	Source       string // the text of the line, if it is at hand
}

// Error is a failure with its kind and its place.
type Error struct {
	Status    Status
	Message   string
	Primitive *Primitive // nil unless a plan is at fault
	cause     error
}

// Wrap returns an [*Error], or nil for [Success]. The primitive may be nil.
func Wrap(code Status, message string, primitive *Primitive) error {
	if code == Success {
		return nil
	}
	return &Error{Status: code, Message: message, Primitive: primitive}
}

// Errorf formats the message as [fmt.Errorf] does, so the result unwraps to the operand of %w.
func Errorf(code Status, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Status: code, Message: cause.Error(), cause: cause}
}

// Error returns "file:line:column: message", then the source line and a caret, as far as these are known.
func (e *Error) Error() string {
	p := e.Primitive
	switch {
	case p == nil || p.Line == 0 && p.Opcode == "":
		return e.Message
	case p.Node != "" && p.Column > 0: // in a model that a plan calls
		return fmt.Sprintf("%s:%d:%d: %s %q: %s%s", p.File, p.Line, p.Column, p.Opcode, p.Node, e.Message, p.excerpt())
	case p.Node != "":
		return fmt.Sprintf("%s: %s %q: %s", p.File, p.Opcode, p.Node, e.Message)
	case p.Line == 0:
		return p.Opcode + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s%s", p.File, p.Line, p.Column, e.Message, p.excerpt())
}

// Is reports whether target is the error's [Status].
func (e *Error) Is(target error) bool {
	code, ok := target.(Status)
	return ok && code == e.Status
}

// Unwrap returns the underlying error, if any.
func (e *Error) Unwrap() error { return e.cause }

// excerptReach is how many characters of a long line are shown on each side of the caret.
const excerptReach = 100

func (p *Primitive) excerpt() string {
	if p.Source == "" {
		return ""
	}
	line := []rune(p.Source)
	at := min(max(p.Column-1, 0), len(line))
	before, after := string(line[max(at-excerptReach, 0):at]), string(line[at:min(at+excerptReach, len(line))])
	if at > excerptReach {
		before = "..." + before
	}
	if at+excerptReach < len(line) {
		after += "..."
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return "\n" + before + after + "\n" + indent + "^"
}
