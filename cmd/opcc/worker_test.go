package main

import (
	"bufio"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// startWorker starts opcc worker on a free port, and returns its address. The caller ends the process.
func startWorker(folder string, env []string, args ...string) (*exec.Cmd, string, error) {
	cmd := exec.Command("opcc", append([]string{"worker", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Dir, cmd.Env = folder, append(cmd.Environ(), env...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, "", err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	return cmd, strings.TrimSpace(strings.TrimPrefix(line, "listening on ")), err
}

func end(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have ended
	_ = cmd.Wait()
}

// worker runs "worker NAME FLAGS...", which starts a worker and puts its address in $NAME.
func worker(ts *testscript.TestScript, _ bool, args []string) {
	cmd, address, err := startWorker(ts.MkAbs("."), []string{"OPCC_TOKEN=" + ts.Getenv("OPCC_TOKEN")}, args[1:]...)
	ts.Check(err)
	ts.Defer(func() { end(cmd) })
	ts.Setenv(args[0], address)
}
