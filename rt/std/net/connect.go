package net

import (
	"errors"
	"net"
	"strings"
	"syscall"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/syserr"
	"wo/rt/std/time"
)

const unknownHost = "Name or service not known"

// maxUnixPath is the longest path that fits a socket address.
const maxUnixPath = 107

// Connect is net.connect.
func Connect(t *rt.Task, host string, port int64, at rt.Site) int64 {
	return handle.Add(t, Dial(t, host, port, at))
}

// Dial is [Connect] for a connection that gets no handle yet.
func Dial(t *rt.Task, host string, port int64, at rt.Site) (conn net.Conn) {
	address := tcpAddress(host, port, at)
	if host == "" { // which Go would take for this machine
		panic(syserr.Trap(unknownHost, at))
	}
	t.Depart(at)
	var err error
	t.Wait(func() { conn, err = new(net.Dialer).DialContext(t.Context(), "tcp", address) })
	if err != nil && t.Context().Err() != nil {
		panic(rt.ErrCutOff)
	}
	check(err, at)
	return conn
}

// ConnectUnix is net.connect_unix.
func ConnectUnix(t *rt.Task, path string, at rt.Site) int64 {
	address := unixAddress(path, at)
	t.Depart(at)
	for {
		conn, err := net.DialUnix("unix", nil, address)
		if !errors.Is(err, syscall.EAGAIN) {
			check(err, at)
			return handle.Add(t, conn)
		}
		// The listener's queue is full, and the system has no way to tell us when it is not.
		if t.Context().Err() != nil {
			panic(rt.ErrCutOff)
		}
		time.Sleep(t, 5, at)
	}
}

func tcpAddress(host string, port int64, at rt.Site) string {
	if port < 0 || port > 65535 {
		panic(&rt.Trap{Code: rt.Bounds, Msg: "port out of range", At: at})
	}
	return net.JoinHostPort(host, rt.IntToText(port))
}

// unixAddress returns the address of a file. Go would give an empty path, or one
// that starts with @ or NUL, an abstract address instead, which any user can reach.
func unixAddress(path string, at rt.Site) *net.UnixAddr {
	switch {
	case len(path) > maxUnixPath:
		panic(&rt.Trap{Code: rt.Bounds, Msg: "unix socket path too long", At: at})
	case path == "":
		syserr.Check(syscall.ENOENT, at)
	case strings.Contains(path, "\x00"):
		syserr.Check(syscall.EINVAL, at)
	case path[0] == '@':
		path = "./" + path
	}
	return &net.UnixAddr{Name: path, Net: "unix"}
}

// check is [syserr.Check] for an operation that names a host.
func check(err error, at rt.Site) {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, malformed := errors.AsType[*net.AddrError](err)
	if unresolved || malformed {
		panic(syserr.Trap(unknownHost, at))
	}
	syserr.Check(err, at)
}
