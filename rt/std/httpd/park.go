package httpd

import (
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt/std/handle"
)

// A connection between two requests can go to the process that takes over, whereas
// closing it would fail a request that is on its way. parking is the part of a
// [patientSocket] that finds such a moment: a read while net/http is idle, with nothing
// read since the last response.
type parking struct {
	busy, heard, everHeard atomic.Bool

	mu      sync.Mutex
	waiting bool   // in such a read
	park    func() // nil until that is wanted
}

func (s *patientSocket) noteState(state http.ConnState) {
	s.busy.Store(state != http.StateNew && state != http.StateIdle)
}

func (s *patientSocket) Read(p []byte) (n int, err error) {
	if s.heard.Load() || s.busy.Load() {
		n, err = s.lazySocket.Read(p)
	} else {
		n, err = s.readOrPark(p)
	}
	if n > 0 {
		s.heard.Store(true)
		s.everHeard.Store(true)
	}
	return n, err
}

func (s *patientSocket) readOrPark(p []byte) (n int, err error) {
	park := s.setWaiting(true)
	if park == nil {
		n, err = s.lazySocket.Read(p)
	}
	if park = s.setWaiting(false); park == nil {
		return n, err
	} else if n > 0 { // the request came first
		return n, s.lazySocket.SetReadDeadline(time.Now().Add(s.timeout))
	}
	park()
	return 0, io.EOF
}

func (p *parking) setWaiting(waiting bool) (park func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting = waiting
	return p.park
}

// parkWhenIdle has park called at the next such moment, after which net/http closes its descriptor.
func (s *patientSocket) parkWhenIdle(park func()) {
	s.parking.mu.Lock()
	defer s.parking.mu.Unlock()
	if s.park = sync.OnceFunc(park); s.waiting {
		s.lazySocket.SetReadDeadline(handle.LongAgo())
	}
}
