// Package httpd is the standard module behind the web framework: net/http, calling
// back into a program.
//
// The requests of one server take turns at running the program's code. Reading,
// writing and waiting for the disk happen outside the turn, so a slow client
// delays nobody, and many requests share one sync.
package httpd

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"wo/rt"
	"wo/rt/std/handle"
	wonet "wo/rt/std/net"
	"wo/rt/std/syserr"
	wotls "wo/rt/std/tls"
)

// The events of the callback.
const (
	eventRequest  = 0
	eventAccepted = 1
)

const (
	maxHead     = 1<<20 - 4096     // to which net/http adds 4096
	partTimeout = 30 * time.Second // for each of a head, a body and a response
	idleTimeout = 60 * time.Second
)

// A server runs a program's callback for the connections that it is given.
type server struct {
	task     *rt.Task // the one that is serving
	callback rt.Callback
	at       rt.Site
	maxBody  int64
	timeout  time.Duration // 0 for none

	turn  *sync.Mutex
	http  http.Server
	ready handover
	conns sync.Map       // from net.Conn to *conn
	live  sync.WaitGroup // counts them
}

type connKey struct{}

func newServer(t *rt.Task, callback rt.Callback, maxBody int64, timeout, idle time.Duration, at rt.Site) *server {
	t.RefuseInTransaction(at)
	s := &server{task: t, callback: callback, at: at, maxBody: max(maxBody, 0), timeout: timeout, turn: new(sync.Mutex), ready: newHandover()}
	s.http = http.Server{
		Handler: s, ReadHeaderTimeout: timeout, IdleTimeout: idle, MaxHeaderBytes: maxHead,
		DisableGeneralOptionsHandler: true,
		ConnContext: func(ctx context.Context, socket net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, s.connOf(socket))
		},
		ConnState: func(socket net.Conn, state http.ConnState) {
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
func Serve(t *rt.Task, listener int64, callback rt.Callback, maxBody int64, at rt.Site) {
	newServer(t, callback, maxBody, partTimeout, idleTimeout, at).listen(listener, nil)
}

// ServeTLS is [Serve] with TLS, and HTTP/2 for the clients that ask.
func ServeTLS(t *rt.Task, listener int64, callback rt.Callback, maxBody int64, cert, key string, at rt.Site) {
	s := newServer(t, callback, maxBody, partTimeout, idleTimeout, at)
	config := wotls.ServerConfig(t, cert, key, at).Clone()
	config.MinVersion, config.NextProtos = tls.VersionTLS12, []string{"h2", "http/1.1"}
	s.listen(listener, config)
}

// ServeConn is httpd.serve_conn. It returns when the connection is done with.
func ServeConn(t *rt.Task, id int64, callback rt.Callback, maxBody, readMS, idleMS int64, at rt.Site) {
	s := newServer(t, callback, maxBody, rt.Millis(readMS), rt.Millis(idleMS), at)
	socket, ok := handle.Get(t, id, at).Conn.(net.Conn)
	if !ok {
		panic(syserr.Trap("Socket operation on non-socket", at))
	}
	s.admit(socket, id)
	s.run(func() {})
}

func (s *server) listen(id int64, secure *tls.Config) {
	listener := wonet.Listener(s.task, id, s.at)
	s.live.Go(func() { s.accept(listener, secure) })
	s.run(func() { handle.Close(s.task, id) })
}

func (s *server) accept(listener net.Listener, secure *tls.Config) {
	for {
		socket, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors, most likely, until some connection ends
			time.Sleep(10 * time.Millisecond)
		case secure != nil:
			secured := tls.Server(socket, secure)
			s.admit(secured, handle.Add(s.task, wotls.Conn{Conn: secured}))
		default:
			s.admit(socket, handle.Add(s.task, socket))
		}
	}
}

// run serves until no connection is left or can come. At a stop request it calls
// stopAccepting, and waits only for the running requests, as long as their grace lasts.
func (s *server) run(stopAccepting func()) {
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
		stopAccepting()
		grace, cancel := context.WithTimeout(context.Background(), rt.Grace)
		defer cancel()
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
