package net

import (
	"net"
	"os"
	"syscall"
	"time"

	"wo/rt"
	"wo/rt/sockets"
	"wo/rt/std/handle"
	"wo/rt/std/syserr"
)

// Listen is net.listen.
func Listen(t *rt.Task, host string, port int64, at rt.Site) int64 {
	address := tcpAddress(host, port, at)
	if host == "" {
		syserr.Check(syscall.EADDRNOTAVAIL, at)
	}
	network := "tcp"
	if net.ParseIP(host).To4() != nil {
		network = "tcp4" // or Go would take 0.0.0.0 to include IPv6
	}
	t.Outward(at)
	l, err := Bind(t.Process, network, address)
	check(err, at)
	return addListener(t, l)
}

// Bind returns a TCP listener for p. All of a program's come from here, and so does that of WO_OPS.
func Bind(p *rt.Process, network, address string) (*sockets.Listener, error) {
	return sockets.Of(p).Listen(network, address, func() (net.Listener, error) { return net.Listen(network, address) })
}

// ListenUnix is net.listen_unix.
func ListenUnix(t *rt.Task, path string, at rt.Site) int64 {
	address := unixAddress(path, at)
	t.Outward(at)
	l, err := sockets.Of(t.Process).Listen("unix", path, func() (net.Listener, error) {
		if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSocket != 0 {
			if err := os.Remove(path); err != nil {
				return nil, err
			}
		}
		l, err := net.ListenUnix("unix", address)
		if err == nil {
			l.SetUnlinkOnClose(false)
		}
		return l, err
	})
	check(err, at)
	return addListener(t, l)
}

// Accept is net.accept.
func Accept(t *rt.Task, l int64, at rt.Site) int64 { return handle.Add(t, AcceptConn(t, l, at)) }

// AcceptConn is [Accept] for a connection that gets no handle yet.
func AcceptConn(t *rt.Task, l int64, at rt.Site) net.Conn {
	conn, err := accept(t, l, 0, at)
	handle.Check(err, at)
	return conn
}

// AcceptWithin is net.accept_dl.
func AcceptWithin(t *rt.Task, l, ms int64, at rt.Site) rt.Opt[int64] {
	conn, err := accept(t, l, ms, at)
	if !handle.InTime(err, at) {
		return rt.Opt[int64]{}
	}
	return rt.Some(handle.Add(t, conn))
}

func accept(t *rt.Task, id, ms int64, at rt.Site) (conn net.Conn, err error) {
	h := handle.Get(t, id, at)
	l := listenerIn(h, at)
	t.Process.Ready()
	err = h.Await(t, handle.Input, ms, func() (err error) {
		conn, err = l.Accept()
		return err
	})
	return conn, err
}

// Listener returns the listener that the handle l names.
func Listener(t *rt.Task, l int64, at rt.Site) net.Listener {
	return listenerIn(handle.Get(t, l, at), at)
}

func listenerIn(h *handle.Handle, at rt.Site) net.Listener {
	switch conn := h.Conn.(type) {
	case listener:
		return conn.Bound
	case net.Conn:
		panic(syserr.Trap(syserr.Message(syscall.EINVAL), at))
	}
	panic(syserr.Trap(syserr.Message(syscall.ENOTSOCK), at))
}

// A listener is a socket as a [handle.Conn].
type listener struct{ sockets.Bound }

func addListener(t *rt.Task, l net.Listener) int64 { return handle.Add(t, listener{l.(sockets.Bound)}) }

func (listener) Read([]byte) (int, error)                   { return 0, syscall.ENOTCONN }
func (listener) Write([]byte) (int, error)                  { return 0, syscall.EPIPE }
func (l listener) SetReadDeadline(deadline time.Time) error { return l.SetDeadline(deadline) }
func (listener) SetWriteDeadline(time.Time) error           { return nil }
