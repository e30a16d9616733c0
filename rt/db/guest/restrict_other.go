//go:build !linux

package guest

import "syscall"

// restrict does nothing where only a socket with a name has a mode.
func restrict(_, _ string, _ syscall.RawConn) error { return nil }
