//go:build unix

package proc

import (
	"math"
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"wo/rt/std/handle"
)

const (
	defaultCols = 80
	defaultRows = 24
)

// attachTerminal arranges for cmd to lead a session on a new terminal, and
// returns the terminal's two sides.
func attachTerminal(cmd *exec.Cmd, cols, rows int64) (ours, theirs *os.File, err error) {
	master, theirs, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer master.Close()
	if err = resize(master, cols, rows); err == nil {
		ours, err = nonBlockingCopy(master)
	}
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, theirs, theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return ours, theirs, nil
}

// nonBlockingCopy undoes pty's making file blocking, under which a write to a
// child that does not read would ignore its deadline.
func nonBlockingCopy(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}

func resize(terminal *os.File, cols, rows int64) error {
	size := &unix.Winsize{
		Col: uint16(min(orDefault(cols, defaultCols), math.MaxUint16)),
		Row: uint16(min(orDefault(rows, defaultRows), math.MaxUint16)),
	}
	return handle.Control(terminal, func(fd uintptr) error {
		return unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, size)
	})
}
