//go:build !unix

package spark

import "os/exec"

func detach(*exec.Cmd) {}
