//go:build !(linux && (amd64 || arm64))

package steptest

import (
	"errors"
	"fmt"
	"os/exec"
)

var errPlatform = fmt.Errorf("%w: it needs Linux on amd64 or arm64", errors.ErrUnsupported)

func threadID() int                   { return 0 }
func awaitTracer() error              { return errPlatform }
func start(*exec.Cmd) (tracee, error) { return nil, errPlatform }
