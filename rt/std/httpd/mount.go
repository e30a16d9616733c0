package httpd

import (
	"bufio"
	"maps"
	"net"
	"net/http"
	"sync"

	"wo/rt"
	"wo/rt/std/handle"
)

// A Host runs a program as a package of a Go program.
type Host interface {
	// Turn is the lock of the stateful requests of all its handlers.
	Turn() *sync.Mutex
	// While runs work and keeps the program open meanwhile, or reports false if it is closed.
	While(work func()) bool
}

// Mount returns a handler through which somebody else's server calls the program.
// That server keeps the connections and their deadlines to itself.
func Mount(t *rt.Task, host Host, callback rt.Callback, at rt.Site) http.Handler {
	unconnected, _ := net.Pipe()
	unconnected.Close()
	return &mounted{server: &server{task: t, callback: callback, at: at, turn: host.Turn()}, host: host, unconnected: unconnected}
}

type mounted struct {
	server      *server
	host        Host
	unconnected net.Conn
	prepared    sync.Once
}

func (m *mounted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	client := &client{Conn: m.unconnected, address: r.RemoteAddr}
	c := &conn{server: m.server}
	x := &exchange{
		conn:     c,
		request:  request{source: r},
		response: response{writer: &borrowedWriter{w, http.Header{}, client}},
	}
	answer := func() {
		c.handle = handle.Add(m.server.task, client)
		m.prepared.Do(func() { (&exchange{conn: c}).run(eventMounted) })
		// No connection is ever seen to be accepted, so each request counts as one.
		(&exchange{conn: c}).run(eventAccepted)
		x.answer()
		if !c.hijacked.Load() {
			handle.Close(m.server.task, c.handle)
		}
	}
	defer x.finish()
	if !m.host.While(answer) {
		x.fail(http.StatusServiceUnavailable, "service closed")
	}
	if !c.hijacked.Load() {
		x.write()
	}
}

// A client is what a mounted request has for a connection. It knows its address,
// and can be read and written only once the program has taken it over.
type client struct {
	net.Conn
	address string
}

func (c *client) RemoteAddr() net.Addr { return clientAddress(c.address) }

type clientAddress string

func (clientAddress) Network() string  { return "tcp" }
func (a clientAddress) String() string { return string(a) }

// A borrowedWriter keeps the headers that the Go program's middleware has set,
// unless the program sets the same.
type borrowedWriter struct {
	http.ResponseWriter
	header http.Header
	client *client
}

func (w *borrowedWriter) Header() http.Header { return w.header }

func (w *borrowedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *borrowedWriter) WriteHeader(status int) {
	outer := w.ResponseWriter.Header()
	cookies := append(outer["Set-Cookie"], w.header["Set-Cookie"]...)
	vary := append(outer["Vary"], w.header["Vary"]...)
	maps.Copy(outer, w.header)
	outer["Set-Cookie"], outer["Vary"] = cookies, vary
	w.ResponseWriter.WriteHeader(status)
}

func (w *borrowedWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	socket, buffered, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err == nil {
		w.client.Conn = socket
	}
	return socket, buffered, err
}
