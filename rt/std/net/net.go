// Package net is the standard module net, but for its TLS members.
package net

import (
	"net"

	"wo/rt"
	"wo/rt/std/handle"
)

// Read is net.read.
func Read(t *rt.Task, c, limit int64, at rt.Site) string {
	data, err := handle.Get(t, c, at).Read(t, limit, 0)
	handle.Check(err, at)
	return data
}

// ReadWithin is net.read_dl.
func ReadWithin(t *rt.Task, c, limit, ms int64, at rt.Site) rt.Opt[string] {
	data, err := handle.Get(t, c, at).Read(t, limit, ms)
	return rt.Maybe(data, handle.InTime(err, at))
}

// Write is net.write.
func Write(t *rt.Task, c int64, data string, at rt.Site) {
	t.Depart(at)
	handle.Check(handle.Get(t, c, at).Write(t, data, 0), at)
}

// WriteWithin is net.write_dl.
func WriteWithin(t *rt.Task, c int64, data string, ms int64, at rt.Site) bool {
	t.Depart(at)
	return handle.InTime(handle.Get(t, c, at).Write(t, data, ms), at)
}

// Peer is net.peer.
func Peer(t *rt.Task, c int64) string {
	h := handle.Find(t, c)
	if h == nil {
		return ""
	}
	conn, ok := h.Conn.(net.Conn)
	if !ok {
		return ""
	}
	if _, unix := conn.LocalAddr().(*net.UnixAddr); unix {
		return "unix"
	}
	if remote := conn.RemoteAddr(); remote != nil {
		return remote.String()
	}
	return ""
}

// Close is net.close.
func Close(t *rt.Task, c int64) { handle.Close(t, c) }
