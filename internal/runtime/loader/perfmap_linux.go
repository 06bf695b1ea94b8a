package loader

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/opcc/opcc/internal/ir/object"
)

// perfMapPath is where perf looks, whatever TMPDIR says.
func perfMapPath() string { return fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()) }

// appendPerfMap adds the kernels in one write, so that concurrent loads do not mix their lines.
// The format has no way to remove one, and perf reads the file after the process has ended.
func appendPerfMap(symbols []object.Symbol, start uintptr, offsets []int) error {
	var lines []byte
	for i, s := range symbols {
		lines = fmt.Appendf(lines, "%x %x %s\n", start+uintptr(offsets[i]), len(s.Kernel.Code), s.Name)
	}
	// O_NOFOLLOW, because any user can create a symbolic link in /tmp.
	file, err := os.OpenFile(perfMapPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
