//go:build !unix

package net

import (
	"wo/rt"
	"wo/rt/std/syserr"
)

// SendHandle is net.send_fd, which needs Unix.
func SendHandle(_ *rt.Task, _, _ int64, at rt.Site) bool {
	panic(syserr.Trap("send_fd is not supported on this system", at))
}

// ReceiveHandle is net.recv_fd, which needs Unix.
func ReceiveHandle(_ *rt.Task, _ int64, at rt.Site) rt.Opt[int64] {
	panic(syserr.Trap("recv_fd is not supported on this system", at))
}
