//go:build !linux

package guest

import (
	"net"
	"syscall"
)

// restrict does nothing where only a socket with a name has a mode.
func restrict(_, _ string, _ syscall.RawConn) error { return nil }

// resume does nothing where a socket does not say who listens.
func resume(net.Conn) {}
