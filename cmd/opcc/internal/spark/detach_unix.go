//go:build unix

package spark

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's interrupt from a command, so that the driver lives to cancel its job and delete its output.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
