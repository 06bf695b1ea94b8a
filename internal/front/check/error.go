package check

import (
	"errors"
	"fmt"

	"github.com/opcc/opcc/status"
)

// Context implements [infer.Host].
func (c *checker) Context() string {
	if len(c.calls) == 0 {
		return ""
	}
	last := c.calls[len(c.calls)-1]
	return fmt.Sprintf(" (in %s, called at %v)", last.name, last.pos)
}

// failFrom fails with the error of a callback, at the current position unless the error has its own.
func (c *checker) failFrom(err error) {
	code := status.InvalidArguments
	if known := (*status.Error)(nil); errors.As(err, &known) {
		if known.Primitive != nil && known.Primitive.Line > 0 {
			panic(known)
		}
		code = known.Status
	}
	c.FailWith(code, "%w", err)
}
