package httpd

import (
	"net"
	"os"
	"testing"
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
