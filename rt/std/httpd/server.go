// Package httpd is the standard module behind the web framework: net/http, calling
// back into a program.
//
// Requests run in parallel, as [rt.Steps]. Reading, writing and waiting for the disk
// happen outside those, so a slow client delays nobody, and many requests share one sync.
package httpd

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt"
	"wo/rt/sockets"
	"wo/rt/std/handle"
	wonet "wo/rt/std/net"
	"wo/rt/std/syserr"
	wotls "wo/rt/std/tls"
)

// The events of the callback.
const (
	eventRequest  = 0
	eventAccepted = 1
	eventMounted  = 2 // before all others, where the program does not start the server
)

const (
	maxHead     = 32<<10 - 4096    // to which net/http adds 4096
	partTimeout = 30 * time.Second // for a head, and for progress with a body or a response
	idleTimeout = 60 * time.Second
)

// A server runs a program's callback for the connections that it is given.
type server struct {
	task     *rt.Task // the one that is serving
	callback rt.Callback
	at       rt.Site
	timeout  time.Duration // 0 for none

	turn   *sync.Mutex
	http   http.Server
	ready  handover
	packed *packedFiles
	conns  sync.Map       // from net.Conn to *conn
	live   sync.WaitGroup // counts them

	leaving atomic.Bool // for another process to take over
}

type connKey struct{}

func newServer(t *rt.Task, callback rt.Callback, timeout, idle time.Duration, at rt.Site) *server {
	t.RefuseInTransaction(at)
	s := &server{task: t, callback: callback, at: at, timeout: timeout, turn: new(sync.Mutex), ready: newHandover(), packed: newPackedFiles()}
	s.http = http.Server{
		Handler: s, ReadHeaderTimeout: timeout, IdleTimeout: idle, MaxHeaderBytes: maxHead,
		DisableGeneralOptionsHandler: true,
		ConnContext: func(ctx context.Context, socket net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, s.connOf(socket))
		},
		ConnState: func(socket net.Conn, state http.ConnState) {
			if patient, ok := socket.(*patientSocket); ok {
				patient.noteState(state)
			}
			if state == http.StateClosed {
				s.connOf(socket).retire()
			}
		},
	}
	return s
}

func (s *server) connOf(socket net.Conn) *conn {
	c, _ := s.conns.Load(socket)
	return c.(*conn)
}

// Port is httpd.port: the one that a listener is bound to.
func Port(t *rt.Task, listener int64, at rt.Site) int64 {
	if address, ok := wonet.Listener(t, listener, at).Addr().(*net.TCPAddr); ok {
		return int64(address.Port)
	}
	return 0
}

// CheckKeys is httpd.check_keys. It traps unless ServeTLS could use these files.
func CheckKeys(t *rt.Task, cert, key string, at rt.Site) { wotls.ServerConfig(t, cert, key, at) }

// Serve is httpd.serve. It returns after a stop request, having closed the listener.
func Serve(t *rt.Task, listener int64, callback rt.Callback, maxConnections int64, at rt.Site) {
	newServer(t, callback, partTimeout, idleTimeout, at).listen(listener, maxConnections, nil)
}

// ServeTLS is [Serve] with TLS, and HTTP/2 for the clients that ask. It takes
// up a renewed certificate when its files change.
func ServeTLS(t *rt.Task, listener int64, callback rt.Callback, maxConnections int64, cert, key string, at rt.Site) {
	id := &identity{task: t.NewCall(), cert: cert, key: key, at: at}
	id.load()
	config := &tls.Config{GetCertificate: id.certificate, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}
	newServer(t, callback, partTimeout, idleTimeout, at).listen(listener, maxConnections, config)
}

// ServeConn is httpd.serve_conn. It returns when the connection is done with.
func ServeConn(t *rt.Task, id int64, callback rt.Callback, readMS, idleMS int64, at rt.Site) {
	s := newServer(t, callback, rt.Millis(readMS), rt.Millis(idleMS), at)
	socket, ok := handle.Get(t, id, at).Conn.(net.Conn)
	if !ok {
		panic(syserr.Trap("Socket operation on non-socket", at))
	}
	s.admit(socket, id)
	s.run(func() (linger time.Duration) { return 0 })
}

func (s *server) listen(id, maxConnections int64, secure *tls.Config) {
	listener := wonet.Listener(s.task, id, s.at)
	s.task.Process.Memory.Serves()
	s.task.Process.Ready()
	accepting, stopAccepting := context.WithCancel(context.Background())
	var acceptor sync.WaitGroup
	s.live.Add(1)
	acceptor.Go(func() {
		defer s.live.Done()
		s.accept(accepting, listener, make(chan struct{}, max(maxConnections, 1)), secure)
	})
	hush := func() {}
	ours, isOurs := listener.(*sockets.Listener)
	if isOurs {
		hush = ours.Serve(func(parked net.Conn) { s.adopt(parked, secure, func() {}) })
	}
	defer hush()
	s.run(func() (linger time.Duration) {
		defer hush()
		stopAccepting()
		handle.Close(s.task, id)
		if acceptor.Wait(); !isOurs || !ours.IsLeaving() {
			return 0
		}
		s.leave(ours)
		return time.Second
	})
	stopAccepting()
}

// leave parks the connections that can be. The rest, such as those with TLS, are told to close with their next response.
func (s *server) leave(to *sockets.Listener) {
	s.leaving.Store(true)
	for socket := range s.conns.Range {
		if patient, ok := socket.(*patientSocket); ok {
			patient.parkWhenIdle(func() { to.Park(patient) })
		}
	}
}

// accept keeps an item in open for each connection. While that is full, new ones
// wait in the system's queue.
func (s *server) accept(accepting context.Context, listener net.Listener, open chan struct{}, secure *tls.Config) {
	closed := func() { <-open }
	for {
		select {
		case open <- struct{}{}:
		case <-accepting.Done():
			return
		}
		accepted, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, most likely, until some connection ends
			closed()
			time.Sleep(10 * time.Millisecond)
			continue
		}
		s.adopt(accepted, secure, closed)
	}
}

func (s *server) adopt(accepted net.Conn, secure *tls.Config, onClose func()) {
	socket := newPatientSocket(accepted.(systemSocket), s.timeout, onClose)
	if secure != nil {
		secured := tls.Server(socket, secure)
		s.admit(secured, handle.Add(s.task, wotls.Conn{Conn: secured}))
	} else {
		s.admit(socket, handle.Add(s.task, socket))
	}
}

// run serves until no connection is left or can come. At a stop request it calls
// stopAccepting, lingers for as long as that says, and then waits only for the running
// requests, as long as their grace lasts.
func (s *server) run(stopAccepting func() (linger time.Duration)) {
	done := make(chan struct{})
	go func() {
		s.live.Wait()
		close(done)
	}()
	s.task.Wait(func() {
		go s.http.Serve(&s.ready)
		defer s.http.Close()
		select {
		case <-done:
			return
		case <-s.task.Process.StopRequest():
		}
		grace, cancel := context.WithTimeout(context.Background(), rt.Grace)
		defer cancel()
		s.linger(stopAccepting(), done)
		go s.http.Shutdown(grace)
		for _, c := range s.conns.Range {
			c.(*conn).closeIfSilent()
		}
		select {
		case <-done:
		case <-grace.Done():
		}
	})
}

// linger waits for so long, and up to five times that while some first request is on its way.
func (s *server) linger(least time.Duration, done <-chan struct{}) {
	latest := time.Now().Add(5 * least)
	for pause := least; time.Now().Before(latest); pause = least / 50 {
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
		if !s.awaitsARequest() {
			return
		}
	}
}

func (s *server) awaitsARequest() bool {
	for _, c := range s.conns.Range {
		if c.(*conn).isAboutToSpeak() {
			return true
		}
	}
	return false
}

// A handover is the listener from which net/http gets the connections that are
// ready to be read.
type handover struct {
	sockets chan net.Conn
	closed  context.Context
	close   context.CancelFunc
}

func newHandover() handover {
	closed, cancel := context.WithCancel(context.Background())
	return handover{make(chan net.Conn), closed, cancel}
}

// give reports false if net/http takes no more.
func (h *handover) give(socket net.Conn) bool {
	select {
	case h.sockets <- socket:
		return true
	case <-h.closed.Done():
		return false
	}
}

func (h *handover) Accept() (net.Conn, error) {
	select {
	case socket := <-h.sockets:
		return socket, nil
	case <-h.closed.Done():
		return nil, net.ErrClosed
	}
}

func (h *handover) Close() error   { h.close(); return nil }
func (h *handover) Addr() net.Addr { return &net.TCPAddr{} }
