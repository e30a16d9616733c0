package guest

import (
	"cmp"
	"syscall"
)

// restrict gives a socket its mode before it has a name, so that there is no moment at which others can connect.
func restrict(_, _ string, socket syscall.RawConn) (err error) {
	failure := socket.Control(func(fd uintptr) { err = syscall.Fchmod(int(fd), 0o600) })
	return cmp.Or(failure, err)
}
