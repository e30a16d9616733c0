package httpd

import (
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// A trickle takes a byte before each deadline, for as long as it has room.
type trickle struct {
	systemSocket
	room    int
	expired bool
}

func (s *trickle) SetWriteDeadline(time.Time) error { s.expired = false; return nil }

func (s *trickle) Write(p []byte) (n int, err error) {
	if !s.expired {
		n = min(1, s.room)
	}
	if s.room -= n; n == len(p) {
		return n, nil
	}
	s.expired = true
	return n, &net.OpError{Err: os.ErrDeadlineExceeded}
}

// A counted is one end of a pipe, which counts its writes and its read deadlines.
type counted struct {
	systemSocket
	pipe              net.Conn
	writes, deadlines int
}

func (s *counted) Read(p []byte) (int, error)       { return s.pipe.Read(p) }
func (s *counted) Write(p []byte) (int, error)      { s.writes++; return len(p), nil }
func (s *counted) SetWriteDeadline(time.Time) error { return nil }

func (s *counted) SetReadDeadline(deadline time.Time) error {
	s.deadlines++
	return s.pipe.SetReadDeadline(deadline)
}

func TestAReadEndsAtItsLatestDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		system := &counted{pipe: near}
		socket := newPatientSocket(system, time.Second, func() {})
		lasts := func(deadline time.Time, want time.Duration, wantErr error) {
			t.Helper()
			began := time.Now()
			socket.SetReadDeadline(deadline)
			_, err := socket.Read(make([]byte, 1))
			assert.ErrorIs(t, err, wantErr)
			assert.Equal(t, want, time.Since(began))
		}
		in, send := func(d time.Duration) time.Time { return time.Now().Add(d) }, func() { far.Write([]byte{0}) }

		for range 10 {
			time.AfterFunc(time.Second, send)
			lasts(in(time.Minute), time.Second, nil)
			lasts(time.Unix(1, 0), 0, os.ErrDeadlineExceeded)
		}
		assert.Equal(t, 1, system.deadlines)
		lasts(in(time.Hour), time.Hour, os.ErrDeadlineExceeded)
		time.AfterFunc(time.Hour, send)
		lasts(time.Time{}, time.Hour, nil)
		time.AfterFunc(time.Second, func() { socket.SetDeadline(time.Unix(1, 0)) })
		lasts(in(time.Hour), time.Second, os.ErrDeadlineExceeded)
		time.AfterFunc(time.Second, send)
		lasts(in(time.Hour), time.Second, nil)
		lasts(in(time.Second), time.Second, os.ErrDeadlineExceeded)
	})
}

func TestAResponseIsOneWrite(t *testing.T) {
	system := new(counted)
	socket := newPatientSocket(system, time.Second, func() {})
	socket.await(9000)
	for i, size := range []int{4096, 5000, 10} {
		n, _ := socket.Write(make([]byte, size))
		assert.Equal(t, size, n)
		assert.Equal(t, i, system.writes)
	}
}

func TestOnlyAStalledClientIsCutOff(t *testing.T) {
	client := &trickle{room: 150}
	socket := newPatientSocket(client, time.Second, func() {})
	client.expired = true // the connection is older than its first deadline

	n, err := socket.Write(make([]byte, 100))
	assert.Equal(t, 100, n)
	assert.NoError(t, err)

	n, err = socket.Write(make([]byte, 100))
	assert.Equal(t, 50, n)
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
}
