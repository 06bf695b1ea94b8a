// Package fileerr words the errors of files that are read or written.
package fileerr

import (
	"errors"
	"io/fs"

	"github.com/opcc/opcc/status"
)

// At puts a place, such as a file's name, before the message of an error, and keeps its status. An error without one is
// InvalidArguments, and loses the path that the operating system gave it, which would name the file twice.
func At(place string, err error) error {
	code := status.InvalidArguments
	if e, ok := errors.AsType[*status.Error](err); ok {
		code = e.Status
	} else if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return status.Errorf(code, "%s: %w", place, err)
}
