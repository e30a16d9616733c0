package httpd

import (
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"wo/rt"
	wotls "wo/rt/std/tls"
)

// A systemSocket is a TCP or Unix connection.
type systemSocket interface {
	net.Conn
	syscall.Conn
	CloseWrite() error
}

// A patientSocket is an accepted connection whose writes fail only if a whole
// timeout passes with no byte taken. A deadline for each write would not do: the
// system wakes a writer only when megabytes of its buffer are free. It renews its
// deadline when that passes, so that most requests set no timer.
type patientSocket struct {
	*lazySocket
	timeout    time.Duration
	handedOver atomic.Bool // the deadlines are now the program's
	onClose    func()
	parking
	gatherer
}

func newPatientSocket(socket systemSocket, timeout time.Duration, onClose func()) *patientSocket {
	now := time.Now()
	socket.SetWriteDeadline(now.Add(timeout))
	return &patientSocket{lazySocket: &lazySocket{systemSocket: socket, opened: now}, timeout: timeout, onClose: sync.OnceFunc(onClose)}
}

// handOver leaves the socket and its deadlines to the program.
func (s *patientSocket) handOver() {
	s.handedOver.Store(true)
	s.beExact()
}

func (s *patientSocket) Write(p []byte) (written int, err error) {
	if s.held != nil {
		return s.gather(p, s.write)
	}
	return s.write(p)
}

func (s *patientSocket) write(p []byte) (written int, err error) {
	s.heard.Store(false)
	for renewed := false; ; renewed = true {
		n, err := s.systemSocket.Write(p[written:])
		written += n
		if err == nil || !errors.Is(err, os.ErrDeadlineExceeded) || renewed && n == 0 || s.handedOver.Load() {
			return written, err
		}
		s.systemSocket.SetWriteDeadline(time.Now().Add(s.timeout))
	}
}

func (s *patientSocket) SetWriteDeadline(deadline time.Time) error {
	if !s.handedOver.Load() {
		return nil
	}
	return s.systemSocket.SetWriteDeadline(deadline)
}

func (s *patientSocket) Close() error {
	s.onClose()
	return s.systemSocket.Close()
}

// patientUnder returns nil for a connection that somebody else has accepted.
func patientUnder(socket net.Conn) *patientSocket {
	if secured, ok := socket.(*tls.Conn); ok {
		socket = secured.NetConn()
	}
	patient, _ := socket.(*patientSocket)
	return patient
}

// renewalCheck is how often a server that gets new connections looks at its certificate.
const renewalCheck = time.Second

// An identity is the certificate of a server, as its files last gave a whole one.
type identity struct {
	task      *rt.Task
	cert, key string
	at        rt.Site

	mu        sync.Mutex
	current   *tls.Certificate
	checked   time.Time
	complaint string
}

// load traps if the files are unreadable, or are no pair.
func (id *identity) load() {
	id.current = &wotls.ServerConfig(id.task, id.cert, id.key, id.at).Certificates[0]
}

// certificate keeps to the old pair while a renewal has replaced only one of the files.
func (id *identity) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	id.mu.Lock()
	defer id.mu.Unlock()
	if time.Since(id.checked) >= renewalCheck {
		id.checked = time.Now()
		switch trap, _ := id.task.Guard(id.load); {
		case trap == nil:
			id.complaint = ""
		case trap.Msg != id.complaint:
			id.complaint = trap.Msg
			id.task.Log("server: keeping the old certificate: " + rt.OneLine(trap.Msg))
		}
	}
	return id.current, nil
}
