//go:build unix

package sockets

import (
	"cmp"
	"io"
	"net"
	"os"
	"syscall"
)

// These go by raw descriptors: File.Fd would make a socket blocking for all that share it.

func duplicate(from syscall.Conn) (file *os.File, err error) {
	err = withDescriptor(from, func(fd int) error {
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		dup, err := syscall.Dup(fd)
		if err == nil {
			file = adopt(dup)
		}
		return err
	})
	return file, err
}

func withDescriptor(of syscall.Conn, use func(fd int) error) error {
	raw, err := of.SyscallConn()
	if err != nil {
		return err
	}
	failure := raw.Control(func(fd uintptr) { err = use(int(fd)) })
	return cmp.Or(failure, err)
}

func adopt(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "socket")
}

// Send sends a short message with a descriptor.
func Send(conn *net.UnixConn, message []byte, file *os.File) error {
	return withDescriptor(file, func(fd int) error {
		_, _, err := conn.WriteMsgUnix(message, syscall.UnixRights(fd), nil)
		return err
	})
}

// Receive fills message, and returns the descriptor that came with it, if one did.
func Receive(conn *net.UnixConn, message []byte) (file *os.File, err error) {
	control := make([]byte, syscall.CmsgSpace(4))
	n, size, _, _, err := conn.ReadMsgUnix(message, control)
	if err != nil {
		return nil, err
	}
	if rights, _ := syscall.ParseSocketControlMessage(control[:size]); len(rights) > 0 {
		if fds, _ := syscall.ParseUnixRights(&rights[0]); len(fds) > 0 {
			file = adopt(fds[0])
		}
	}
	_, err = io.ReadFull(conn, message[n:])
	return file, err
}
