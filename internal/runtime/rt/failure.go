package rt

import (
	"errors"
	"fmt"

	"github.com/opcc/opcc/internal/data/csr"
)

// Failure is an error with a status.
type Failure struct {
	status  string
	message string
}

// Invalid returns the error for a fault in the arguments of a call.
func Invalid(format string, args ...any) error {
	return &Failure{"InvalidArguments", fmt.Sprintf(format, args...)}
}

// Failed returns the error for a fault that is not the caller's.
func Failed(format string, args ...any) error {
	return &Failure{"RuntimeError", fmt.Sprintf(format, args...)}
}

// OverlapError returns the error for a result that shares memory with another operand.
func OverlapError(result, other string) error {
	return Invalid("%s overlaps %s: a result may be the very slice of an argument, but share no memory otherwise", result, other)
}

// CheckSparse returns an error unless a sparse argument of a function is well formed.
func CheckSparse(function, name string, offsets, indices []int, values, rows, cols int) error {
	if err := csr.Validate(offsets, indices, values, rows, cols); err != nil {
		return Invalid("%s: sparse argument %s %v", function, name, err)
	}
	return nil
}

// WithPosition puts a position in the plan before the message of a [Failure].
func WithPosition(place string, err error) error {
	var f *Failure
	if errors.As(err, &f) {
		return &Failure{f.status, place + ": " + f.message}
	}
	return err
}

func (f *Failure) Error() string { return f.message }

// Status names the kind of failure, such as "InvalidArguments" or "OutOfMemory".
func (f *Failure) Status() string { return f.status }

// Is reports whether the target has the same status.
func (f *Failure) Is(target error) bool {
	other, ok := target.(interface{ Status() string })
	return ok && other.Status() == f.status
}
