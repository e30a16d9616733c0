//go:build !unix

package sockets

import (
	"errors"
	"net"
	"os"
	"syscall"
)

func duplicate(syscall.Conn) (*os.File, error) { return nil, errors.ErrUnsupported }

func adopt(fd int) *os.File { return os.NewFile(uintptr(fd), "socket") }

// Send fails.
func Send(*net.UnixConn, []byte, *os.File) error { return errors.ErrUnsupported }

// Receive fails.
func Receive(*net.UnixConn, []byte) (*os.File, error) { return nil, errors.ErrUnsupported }
