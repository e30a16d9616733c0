//go:build unix

package net

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/syserr"
)

// SendHandle is net.send_fd.
func SendHandle(t *rt.Task, c, passed int64, at rt.Site) bool {
	t.Depart(at)
	h := handle.Get(t, c, at)
	conn, ok := h.Conn.(*net.UnixConn)
	if !ok {
		panic(syserr.Trap("send_fd needs a unix socket", at))
	}
	// A copy is sent, because closing a handle waits for those who use its descriptor.
	var dup int
	syserr.Check(handle.Control(handle.Get(t, passed, at).Conn, func(fd uintptr) (err error) {
		dup, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
		return err
	}), at)
	defer syscall.Close(dup)
	handle.Check(h.Await(t, handle.Output, 0, func() error {
		_, _, err := conn.WriteMsgUnix([]byte("F"), syscall.UnixRights(dup), nil)
		return err
	}), at)
	return true
}

// ReceiveHandle is net.recv_fd.
func ReceiveHandle(t *rt.Task, c int64, at rt.Site) (received rt.Opt[int64]) {
	h := handle.Get(t, c, at)
	conn, ok := h.Conn.(*net.UnixConn)
	if !ok {
		Read(t, c, 1, at)
		return received
	}
	control := make([]byte, syscall.CmsgSpace(4))
	handle.Check(h.Await(t, handle.Input, 0, func() error {
		_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		control = control[:size]
		return nil
	}), at)

	messages, _ := syscall.ParseSocketControlMessage(control)
	for _, message := range messages {
		fds, _ := syscall.ParseUnixRights(&message)
		for _, fd := range fds {
			if received.OK {
				syscall.Close(fd)
			} else {
				received = rt.Some(adopt(t, fd))
			}
		}
	}
	return received
}

// adopt gives fd a handle of the kind that it would have had if opened here.
func adopt(t *rt.Task, fd int) int64 {
	listening, _ := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_ACCEPTCONN)
	_, notSocket := syscall.Getsockname(fd)
	file := os.NewFile(uintptr(fd), "received")
	if listening != 0 {
		if l, err := net.FileListener(file); err == nil {
			file.Close()
			return addListener(t, l)
		}
	} else if notSocket == nil {
		if conn, err := net.FileConn(file); err == nil {
			file.Close()
			return handle.Add(t, conn)
		}
	}
	return handle.Add(t, file)
}
