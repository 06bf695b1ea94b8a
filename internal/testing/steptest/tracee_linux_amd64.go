package steptest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

func threadID() int { return unix.Gettid() }

// awaitTracer blocks until the parent closes the child's standard input.
func awaitTracer() error {
	_, err := io.ReadAll(os.Stdin)
	return err
}

// ptraced is a child under ptrace(2).
type ptraced struct {
	cmd      *exec.Cmd
	stdin    io.Closer
	thread   int
	attached bool
	replaced map[uint64]byte // by the breakpoint at each address
}

func start(cmd *exec.Cmd) (tracee, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &ptraced{cmd: cmd, stdin: stdin, replaced: map[uint64]byte{}}, cmd.Start()
}

func (p *ptraced) attach(thread int) error {
	p.thread = thread
	if err := unix.PtraceSeize(thread); err != nil {
		return fmt.Errorf("%w: ptrace: %w", errors.ErrUnsupported, err)
	}
	p.attached = true
	if err := unix.PtraceInterrupt(thread); err != nil {
		return err
	}
	_, _, err := p.awaitStop()
	return errors.Join(err, p.stdin.Close())
}

// awaitStop returns the signal that has stopped the thread. It leaves an exit for wait to collect.
func (p *ptraced) awaitStop() (signal unix.Signal, exited bool, err error) {
	var info unix.Siginfo
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Waitid(unix.P_PID, p.thread, &info, unix.WEXITED|unix.WSTOPPED|unix.WNOWAIT|unix.WALL, nil)
	}
	const trapped = 4 // CLD_TRAPPED
	if err != nil || info.Code != trapped {
		return 0, err == nil, err
	}
	var status unix.WaitStatus
	_, err = unix.Wait4(p.thread, &status, unix.WALL, nil)
	return status.StopSignal(), false, err
}

func (p *ptraced) setBreakpoint(address uint64, on bool) error {
	if !on {
		return p.write(address, []byte{p.replaced[address]})
	}
	const int3 = 0xcc
	var old [1]byte
	if err := p.read(address, old[:]); err != nil || old[0] == int3 {
		return err
	}
	p.replaced[address] = old[0]
	return p.write(address, []byte{int3})
}

func (p *ptraced) resume() (exited bool, err error) {
	for signal := unix.Signal(0); signal != unix.SIGTRAP; {
		if err := unix.PtraceCont(p.thread, int(signal)); err != nil {
			return false, err
		}
		if signal, exited, err = p.awaitStop(); exited || err != nil {
			return exited, err
		}
	}
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(p.thread, &regs); err != nil {
		return false, err
	}
	regs.Rip-- // back over the breakpoint
	return false, unix.PtraceSetRegs(p.thread, &regs)
}

func (p *ptraced) step() error {
	if err := unix.PtraceSingleStep(p.thread); err != nil {
		return err
	}
	signal, _, err := p.awaitStop()
	if err == nil && signal != unix.SIGTRAP {
		return fmt.Errorf("the step ended with %v", signal)
	}
	return err
}

func (p *ptraced) registers() (registers, error) {
	var regs unix.PtraceRegs
	err := unix.PtraceGetRegs(p.thread, &regs)
	return registers{pc: regs.Rip, sp: regs.Rsp, fp: regs.Rbp}, err
}

func (p *ptraced) read(address uint64, into []byte) error {
	_, err := unix.PtracePeekData(p.thread, uintptr(address), into)
	return err
}

func (p *ptraced) write(address uint64, data []byte) error {
	_, err := unix.PtracePokeData(p.thread, uintptr(address), data)
	return err
}

// wait first collects the traced thread, without which its process cannot end.
func (p *ptraced) wait() error {
	for p.attached && p.thread != p.cmd.Process.Pid {
		var status unix.WaitStatus
		_, err := unix.Wait4(p.thread, &status, unix.WALL, nil)
		p.attached = errors.Is(err, unix.EINTR) || err == nil && status.Stopped()
	}
	return p.cmd.Wait()
}
