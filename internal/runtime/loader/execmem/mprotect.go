//go:build (linux && (amd64 || arm64)) || (darwin && !ios && amd64)

package execmem

import "golang.org/x/sys/unix"

const reservedProtection = unix.PROT_NONE

func (c Code) write(fill func([]byte)) error {
	if err := unix.Mprotect(c, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	fill(c)
	if err := unix.Mprotect(c, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		return err
	}
	c.makeCoherent()
	return nil
}

func (c Code) release() error {
	Data(c).Discard()
	return unix.Mprotect(c, unix.PROT_NONE)
}
