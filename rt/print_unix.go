//go:build unix

package rt

import (
	"cmp"
	"io"
	"os"
	"syscall"
)

// standardStream returns a writer for stdout or stderr that survives a closed
// pipe without a signal handler. The file's own Write would raise SIGPIPE.
func standardStream(file *os.File) io.Writer {
	raw, err := file.SyscallConn()
	if err != nil {
		return io.Discard
	}
	return rawWriter{raw}
}

type rawWriter struct{ raw syscall.RawConn }

func (w rawWriter) Write(b []byte) (written int, err error) {
	waitErr := w.raw.Write(func(fd uintptr) bool {
		for err = nil; written < len(b) && (err == nil || err == syscall.EINTR); {
			var n int
			n, err = syscall.Write(int(fd), b[written:min(len(b), written+1<<30)])
			written += max(n, 0)
		}
		return err != syscall.EAGAIN
	})
	return written, cmp.Or(waitErr, err)
}
