package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/database"
	"github.com/opcc/opcc/internal/ir/source"
	"github.com/opcc/opcc/status"
)

// shownCalls is how many of the calls that led to an error it names.
const shownCalls = 10

// call is a call in progress, with those that led to it.
type call struct {
	name   string
	pos    source.Pos
	caller *call
	depth  int
}

func (c *call) String() string {
	var links []string
	for ; c != nil && len(links) < shownCalls; c = c.caller {
		links = append(links, fmt.Sprintf("in %s, called at %v", c.name, c.pos))
	}
	if c != nil {
		links = append(links, fmt.Sprintf("and %d more", c.depth))
	}
	return strings.Join(links, "; ")
}

func (in *interpreter) fail(format string, args ...any) {
	in.failWith(status.InvalidArguments, format, args...)
}

func (in *interpreter) failWith(code status.Status, format string, args ...any) {
	panic(in.locate(status.Errorf(code, format, args...), in.calls))
}

// must fails with any error. One that has a place in a script keeps it.
func (in *interpreter) must(err error) {
	if e, ok := errors.AsType[*status.Error](err); ok && e.Primitive != nil && e.Primitive.Line > 0 {
		panic(in.locate(e, in.calls))
	} else if err != nil {
		in.failWith(statusOf(err), "%w", err)
	}
}

// locate gives an error the current position unless it has one, and names the calls that led there.
func (in *interpreter) locate(err *status.Error, calls *call) *status.Error {
	if err.Primitive == nil || err.Primitive.Line == 0 {
		err.Primitive = in.pos.Primitive("")
	}
	if calls != nil {
		err.Message += " (" + calls.String() + ")"
	}
	return err
}

// statusOf returns the status of an error from the library or from a file.
func statusOf(err error) status.Status { return statusOr(err, status.RuntimeError) }

func statusOr(err error, otherwise status.Status) status.Status {
	for _, code := range []status.Status{status.InvalidArguments, status.OutOfMemory, status.Unimplemented} {
		if errors.Is(err, code) {
			return code
		}
	}
	return otherwise
}

// errorOf returns the error that the interpreter has panicked with, without any password.
func (in *interpreter) errorOf(cause any) error {
	e, ok := cause.(*status.Error)
	if !ok {
		e = in.locate(status.Errorf(status.RuntimeError, "internal error: %v", cause), in.calls)
	}
	if message := database.Redact(e.Message, in.secrets); message != e.Message {
		e = &status.Error{Status: e.Status, Message: message, Primitive: e.Primitive} // its cause has it too
	}
	if e.Primitive != nil {
		e.Primitive.Source = database.Redact(e.Primitive.Source, in.secrets)
	}
	return e
}

// addCallChain adds to the error of a trace the calls that led to the step that failed.
func (in *interpreter) addCallChain(err error, steps []step) *status.Error {
	e, ok := errors.AsType[*status.Error](err)
	if !ok {
		e = status.Errorf(status.RuntimeError, "%w", err)
	}
	calls := steps[0].calls
	for _, s := range slices.Backward(steps) {
		if p := e.Primitive; p != nil && p.File == s.pos.File.Name && p.Line == int(s.pos.Line) {
			if calls = s.calls; p.Column == int(s.pos.Column) {
				break
			}
		}
	}
	return in.locate(e, calls)
}
