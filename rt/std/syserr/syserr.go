// Package syserr turns the operating system's refusals into traps.
package syserr

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"wo/rt"
)

// Check traps IO unless err is nil.
func Check(err error, at rt.Site) {
	if err != nil {
		panic(Trap(Message(err), at))
	}
}

// Trap returns the IO trap with the given message.
func Trap(msg string, at rt.Site) *rt.Trap { return &rt.Trap{Code: rt.IO, Msg: msg, At: at} }

// Message words an error number as the C library does, with no path or
// operation. Any other error keeps its own text.
func Message(err error) string {
	if errors.Is(err, os.ErrClosed) {
		err = syscall.EBADF
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		text := errno.Error()
		return rt.ToUpper(text[:1]) + text[1:]
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return err.Error()
}
