package httpd

import (
	"errors"
	"os"
	"sync"
	"time"
)

// A lazySocket puts off setting its read deadline, which net/http changes seven times for
// each request. Between reads it only notes the change. A read leaves a deadline in place
// that is too early, and reads again if that passes. So a busy connection sets a timer
// twice a minute.
type lazySocket struct {
	systemSocket
	opened time.Time

	mu          sync.Mutex
	wanted, set time.Time
	readers     int // while there are any, a change takes effect at once
}

func (s *lazySocket) SetDeadline(deadline time.Time) error {
	return errors.Join(s.SetReadDeadline(deadline), s.SetWriteDeadline(deadline))
}

func (s *lazySocket) SetReadDeadline(deadline time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wanted = deadline; s.readers == 0 {
		return nil
	}
	return s.catchUp()
}

func (s *lazySocket) catchUp() error {
	s.set = s.wanted
	return s.systemSocket.SetReadDeadline(s.set)
}

// beExact is for a socket whose descriptor will be read by other means.
func (s *lazySocket) beExact() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers++
	s.catchUp()
}

// isLongPast recognises, without a look at the clock, the deadline with which a read is called off.
func (s *lazySocket) isLongPast(deadline time.Time) bool {
	return !deadline.IsZero() && deadline.Before(s.opened)
}

func (s *lazySocket) Read(p []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isLongPast(s.wanted) {
		return 0, os.ErrDeadlineExceeded
	}
	if s.isLongPast(s.set) || !s.wanted.IsZero() && (s.set.IsZero() || s.wanted.Before(s.set)) {
		s.catchUp()
	}
	for {
		s.readers++
		s.mu.Unlock()
		n, err = s.systemSocket.Read(p)
		s.mu.Lock()
		s.readers--
		if !errors.Is(err, os.ErrDeadlineExceeded) || !s.wanted.IsZero() && time.Until(s.wanted) <= 0 {
			return n, err
		}
		s.catchUp()
	}
}
