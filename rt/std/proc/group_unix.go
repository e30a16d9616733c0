//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// A group is a child and whatever it starts, named by the child's process id.
type group int

// startGroup starts cmd as the leader of a new group.
func startGroup(cmd *exec.Cmd) (group, error) {
	if cmd.SysProcAttr == nil { // one with a terminal leads a whole session
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	g := group(cmd.Process.Pid)
	cmd.Process.Release() // its Wait would not report a stop
	return g, nil
}

// wait returns the exit code of g's leader. Meanwhile it lends g the terminal if it asks.
func (g group) wait() int {
	loan := terminalLoan{borrower: g}
	defer loan.end()
	for {
		var status syscall.WaitStatus
		switch _, err := syscall.Wait4(int(g), &status, syscall.WUNTRACED, nil); {
		case err == syscall.EINTR:
		case err != nil:
			return -1
		case status.Exited():
			return status.ExitStatus()
		case status.Signaled():
			loan.passOn(status.Signal())
			return -1
		default:
			loan.answer(status.StopSignal())
		}
	}
}

func (g group) signalLeader(sig syscall.Signal) error {
	if err := syscall.Kill(int(g), sig); err != syscall.ESRCH {
		return err
	}
	return os.ErrProcessDone
}

func (g group) signal(sig syscall.Signal) error { return syscall.Kill(-int(g), sig) }

func (g group) kill() { g.signal(syscall.SIGKILL) }

func (g group) isEmpty() bool { return g.signal(0) != nil }
