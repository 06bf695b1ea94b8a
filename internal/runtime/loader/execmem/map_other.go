//go:build !((linux || (darwin && !ios) || windows) && (amd64 || arm64))

package execmem

import (
	"errors"
	"runtime"
)

var errPlatform = errors.New("not supported on " + runtime.GOOS + "/" + runtime.GOARCH)

func reserve(int) (Code, error)       { return nil, errPlatform }
func allocate(int) (Data, error)      { return nil, errPlatform }
func (Code) write(func([]byte)) error { return errPlatform }
func (Code) release() error           { return errPlatform }
func (Code) abandon() error           { return errPlatform }
func (Data) discard() error           { return errPlatform }
func deniedByPolicy(error) bool       { return true }
