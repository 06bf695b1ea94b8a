package steptest

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func threadID() int { return unix.Gettid() }

// awaitTracer raises a signal, at which the stub stops the thread and asks the parent.
func awaitTracer() error { return unix.Tgkill(os.Getpid(), unix.Gettid(), unix.SIGUSR1) }

// The signals in stop replies, in gdb's numbering.
const (
	stoppedByTrap = "T05"
	stoppedByUSR1 = "T1e"
)

// stub is a child under qemu, which has no ptrace but speaks gdb's remote protocol.
type stub struct {
	cmd     *exec.Cmd
	conn    net.Conn
	replies *bufio.Reader
}

func start(cmd *exec.Cmd) (tracee, error) {
	qemu, err := exec.LookPath("qemu-aarch64")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
	}
	dir, err := os.MkdirTemp("", "steptest") // not the test's, whose path can be too long for a socket
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "gdb")
	cmd.Path, cmd.Args = qemu, append([]string{qemu, "-g", socket}, cmd.Args...)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &stub{cmd: cmd}
	if err := s.connect(socket); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return s, nil
}

// connect waits for qemu to listen, and lets the child start.
func (s *stub) connect(socket string) (err error) {
	for range 3000 {
		if s.conn, err = net.Dial("unix", socket); err == nil {
			s.replies = bufio.NewReader(s.conn)
			return s.send("c")
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}

func (s *stub) send(packet string) error {
	var sum byte
	for _, b := range []byte(packet) {
		sum += b
	}
	_, err := fmt.Fprintf(s.conn, "$%s#%02x", packet, sum)
	return err
}

func (s *stub) receive() (string, error) {
	if _, err := s.replies.ReadString('$'); err != nil {
		return "", err
	}
	reply, err := s.replies.ReadString('#')
	if err != nil {
		return "", err
	}
	_, _ = s.conn.Write([]byte("+")) // after an exit there is no one to acknowledge to
	return strings.TrimSuffix(reply, "#"), nil
}

func (s *stub) ask(format string, args ...any) (string, error) {
	if err := s.send(fmt.Sprintf(format, args...)); err != nil {
		return "", err
	}
	return s.receive()
}

func (s *stub) expect(want, format string, args ...any) error {
	reply, err := s.ask(format, args...)
	if err == nil && !strings.HasPrefix(reply, want) {
		return fmt.Errorf("the stub answered %q to %.20q", reply, fmt.Sprintf(format, args...))
	}
	return err
}

func (s *stub) attach(int) error {
	reply, err := s.receive()
	if err == nil && !strings.HasPrefix(reply, stoppedByUSR1) {
		return fmt.Errorf("the child stopped with %q before it was ready", reply)
	}
	return err
}

func (s *stub) setBreakpoint(address uint64, on bool) error {
	if on {
		return s.expect("OK", "Z0,%x,4", address)
	}
	return s.expect("OK", "z0,%x,4", address)
}

func (s *stub) resume() (exited bool, err error) {
	reply, err := s.ask("c")
	switch {
	case err != nil || strings.HasPrefix(reply, stoppedByTrap):
		return false, err
	case strings.HasPrefix(reply, "W"):
		return true, nil
	}
	return false, fmt.Errorf("the child stopped with %q", reply)
}

func (s *stub) step() error { return s.expect(stoppedByTrap, "s") }

func (s *stub) registers() (registers, error) {
	var raw [33 * wordSize]byte // R0 to R30, SP, PC
	err := s.fetch(raw[:], "g")
	r := func(n int) uint64 { return binary.LittleEndian.Uint64(raw[n*wordSize:]) }
	return registers{pc: r(32), sp: r(31), fp: r(29), link: r(30), reserved: [2]uint64{r(18), r(28)}}, err
}

func (s *stub) read(address uint64, into []byte) error {
	return s.fetch(into, "m%x,%x", address, len(into))
}

func (s *stub) fetch(into []byte, format string, args ...any) error {
	reply, err := s.ask(format, args...)
	if err != nil {
		return err
	}
	if len(reply) < hex.EncodedLen(len(into)) {
		return fmt.Errorf("the stub answered %q to %q", reply, fmt.Sprintf(format, args...))
	}
	_, err = hex.Decode(into, []byte(reply[:hex.EncodedLen(len(into))]))
	return err
}

func (s *stub) write(address uint64, data []byte) error {
	return s.expect("OK", "M%x,%x:%x", address, len(data), data)
}

func (s *stub) wait() error { return errors.Join(s.conn.Close(), s.cmd.Wait()) }
