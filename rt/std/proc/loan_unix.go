//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const shell = "/bin/sh"

// A terminalLoan lets a child such as an editor use our terminal. Only one group
// can have that, and the system stops any other which tries, so we do as a shell does.
type terminalLoan struct {
	borrower group
	terminal *os.File // while it is lent
}

// answer is for a borrower that sig has stopped.
func (l *terminalLoan) answer(sig syscall.Signal) {
	switch {
	case sig == syscall.SIGTTIN || sig == syscall.SIGTTOU:
		if !l.lend() {
			time.Sleep(100 * time.Millisecond) // it then asks again
		}
	case sig == syscall.SIGTSTP && l.terminal != nil:
		l.passOn(sig)
	default:
		return
	}
	l.borrower.signal(syscall.SIGCONT)
}

// passOn gives our own group a signal from the keyboard that only the borrower got.
func (l *terminalLoan) passOn(sig syscall.Signal) {
	if l.terminal != nil && (sig == syscall.SIGINT || sig == syscall.SIGQUIT || sig == syscall.SIGTSTP) {
		l.end()
		syscall.Kill(0, sig)
	}
}

func (l *terminalLoan) lend() bool {
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return false
	}
	if !isForeground(terminal, ourGroup()) || setForeground(terminal, l.borrower) != nil {
		terminal.Close()
		return false
	}
	l.terminal.Close() // that of an earlier loan, which a stop of ours broke off
	l.terminal = terminal
	return true
}

func (l *terminalLoan) end() {
	if l.terminal == nil {
		return
	}
	if isForeground(l.terminal, l.borrower) {
		setForeground(l.terminal, ourGroup())
	}
	l.terminal.Close()
	l.terminal = nil
}

func ourGroup() group {
	id, _ := unix.Getpgid(0)
	return group(id)
}

func isForeground(terminal *os.File, g group) bool {
	id, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group(id) == g
}

// setForeground works through a process that does nothing, because the call would
// stop us in the background, and Go blocks signals only while it starts one.
func setForeground(terminal *os.File, g group) error {
	cmd := exec.Command(shell, "-c", ":")
	cmd.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Pgid: int(g), Ctty: int(terminal.Fd())}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait()
	return nil
}
