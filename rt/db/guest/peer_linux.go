package guest

import (
	"cmp"
	"net"
	"syscall"
)

// restrict gives a socket its mode before it has a name, so that there is no moment at which others can connect.
func restrict(_, _ string, socket syscall.RawConn) (err error) {
	failure := socket.Control(func(fd uintptr) { err = syscall.Fchmod(int(fd), 0o600) })
	return cmp.Or(failure, err)
}

// resume has the process at the other end go on, if it has been stopped.
func resume(conn net.Conn) {
	socket, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return
	}
	_ = socket.Control(func(fd uintptr) {
		if peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED); err == nil && peer.Pid > 0 {
			_ = syscall.Kill(int(peer.Pid), syscall.SIGCONT) // if that is not allowed, there is only waiting
		}
	})
}
