//go:build unix

package net

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
	"wo/rt/std/handle"
)

const (
	at       = rttest.At
	loopback = "127.0.0.1"
)

func listen(task *rt.Task) (l, port int64) {
	l = Listen(task, loopback, 0, at)
	return l, int64(Listener(task, l, at).Addr().(*net.TCPAddr).Port)
}

func TestTCP(t *testing.T) {
	task := rttest.NewTask(t)
	l, port := listen(task)
	assert.Zero(t, AcceptWithin(task, l, 1, at))
	client := Connect(task, loopback, port, at)
	server := Accept(task, l, at)
	assert.Equal(t, loopback+":"+rt.IntToText(port), Peer(task, client))
	assert.Empty(t, Peer(task, l)+Peer(task, -1))

	assert.Equal(t, "", Read(task, server, 0, at))
	assert.Zero(t, ReadWithin(task, server, 9, 1, at))
	assert.True(t, WriteWithin(task, client, "ping", 0, at))
	assert.Equal(t, "pin", Read(task, server, 3, at))
	Close(task, server) // with input unread, which resets the connection
	rttest.Traps(t, rt.IO, "Connection reset by peer", func() { ReadWithin(task, client, 1, 0, at) })
	rttest.Traps(t, rt.IO, "Broken pipe", func() { Write(task, client, "x", at) })
	rttest.Traps(t, rt.IO, "Bad file descriptor", func() { Read(task, server, 0, at) })

	rttest.Traps(t, rt.IO, "Invalid argument", func() { Accept(task, client, at) })
	rttest.Traps(t, rt.IO, "Address already in use", func() { Listen(task, loopback, port, at) })
	closer := rttest.Meanwhile(task, func() { Close(task, l) })
	rttest.Traps(t, rt.IO, "Bad file descriptor", func() { Accept(closer, l, at) })
}

func TestBadAddresses(t *testing.T) {
	t.Chdir(t.TempDir())
	task := rttest.NewTask(t)
	rttest.Traps(t, rt.Bounds, "port out of range", func() { Listen(task, loopback, 65536, at) })
	rttest.Traps(t, rt.Bounds, "port out of range", func() { Connect(task, loopback, -1, at) })
	rttest.Traps(t, rt.IO, "Cannot assign requested address", func() { Listen(task, "", 0, at) })
	rttest.Traps(t, rt.IO, "Name or service not known", func() { Connect(task, "", 1, at) })
	rttest.Traps(t, rt.Bounds, "unix socket path too long", func() { ListenUnix(task, strings.Repeat("x", 108), at) })
	rttest.Traps(t, rt.IO, "No such file or directory", func() { ConnectUnix(task, "gone", at) })
}

func TestAfterAStopRequest(t *testing.T) {
	task := rttest.NewTask(t)
	l, port := listen(task)
	client := Connect(task, loopback, port, at)
	task.Process.RequestStop()
	Accept(task, l, at)
	assert.Zero(t, AcceptWithin(task, l, 0, at))
	assert.Zero(t, ReadWithin(task, client, 1, 0, at))
	rttest.CutsOff(t, func() { Accept(task, l, at) })
	rttest.CutsOff(t, func() { Read(task, client, 1, at) })
	rttest.CutsOff(t, func() { Connect(task, loopback, port, at) })
}

func TestUnixSocketFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	task := rttest.NewTask(t)
	Close(task, ListenUnix(task, "@sock", at))
	assert.FileExists(t, "@sock")
	rttest.Traps(t, rt.IO, "Connection refused", func() { ConnectUnix(task, "@sock", at) })
	l := ListenUnix(task, "@sock", at)
	assert.Equal(t, "unix", Peer(task, ConnectUnix(task, "@sock", at)))
	assert.Equal(t, "unix", Peer(task, Accept(task, l, at)))

	require.NoError(t, os.WriteFile("notes", nil, 0o600))
	rttest.Traps(t, rt.IO, "Address already in use", func() { ListenUnix(task, "notes", at) })
}

func TestPassingHandles(t *testing.T) {
	t.Chdir(t.TempDir())
	task := rttest.NewTask(t)
	rendezvous := ListenUnix(task, "sock", at)
	from := ConnectUnix(task, "sock", at)
	to := Accept(task, rendezvous, at)
	pass := func(h int64) int64 {
		require.True(t, SendHandle(task, from, h, at))
		return ReceiveHandle(task, to, at).Must(at)
	}

	l, port := listen(task)
	client := Connect(task, loopback, port, at)
	Write(task, pass(Accept(task, pass(l), at)), "socket", at)
	assert.Equal(t, "socket", Read(task, client, 9, at))

	r, w, err := os.Pipe()
	require.NoError(t, err)
	reader := pass(handle.Add(task, r))
	assert.Zero(t, ReadWithin(task, reader, 9, 1, at))
	Write(task, handle.Add(task, w), "pipe", at)
	assert.Equal(t, "pipe", Read(task, reader, 9, at))

	rttest.Traps(t, rt.IO, "send_fd needs a unix socket", func() { SendHandle(task, client, l, at) })
	Write(task, from, "F", at)
	Close(task, from)
	assert.Zero(t, ReceiveHandle(task, to, at), "a byte alone")
	assert.Zero(t, ReceiveHandle(task, to, at), "the end of input")
}

func BenchmarkRoundTrip(b *testing.B) {
	task := rttest.NewTask(b)
	l, port := listen(task)
	b.Run("rt", func(b *testing.B) {
		client, server := Connect(task, loopback, port, at), Accept(task, l, at)
		echo := rt.SpawnSilent(task, func(task *rt.Task, server int64) {
			for data := Read(task, server, 4096, at); data != ""; data = Read(task, server, 4096, at) {
				Write(task, server, data, at)
			}
		})
		rt.Send(task, echo, server, at)
		for b.Loop() {
			Write(task, client, "ping", at)
			Read(task, client, 4096, at)
		}
		Close(task, client)
	})
	b.Run("go", func(b *testing.B) {
		client, server := Dial(task, loopback, port, at), AcceptConn(task, l, at)
		go func(buf []byte) {
			defer server.Close()
			for n, _ := server.Read(buf); n > 0; n, _ = server.Read(buf) {
				server.Write(buf[:n])
			}
		}(make([]byte, 4096))
		for buf := make([]byte, 4096); b.Loop(); {
			client.Write([]byte("ping"))
			client.Read(buf)
		}
		client.Close()
	})
}
