package httpd

import (
	"net/http"
	"strings"
	"time"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/httpd/message"
	"wo/rt/std/httpd/serving"
	"wo/rt/std/syserr"
)

// maxHeaders is the most header lines that a request may have.
const maxHeaders = 200

// A request is what the program may ask about.
type request struct {
	source *http.Request
	body   body
	// holdsGzip says that the client named a compressed form in If-None-Match.
	holdsGzip bool
}

// ServeHTTP has the program answer a request, and writes the answer.
func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := r.Context().Value(connKey{}).(*conn)
	if c.spoke.Store(true); s.leaving.Load() {
		w.Header().Set("Connection", "close")
	}
	x := &exchange{conn: c, request: request{source: r}, response: response{writer: w}}
	defer x.finish()
	x.answer()
	if c.hijacked.Load() {
		c.retire()
		return
	}
	x.write()
}

// answer leaves x with a response, unless its connection was taken over.
func (x *exchange) answer() {
	x.openAccount()
	lines := 0
	for _, values := range x.source.Header {
		lines += len(values)
	}
	if lines > maxHeaders {
		x.fail(http.StatusRequestHeaderFieldsTooLarge, "too many headers")
		x.abandonBody()
		return
	}
	x.conn.running.Add(1)
	defer x.conn.running.Add(-1)
	defer x.releaseBody()
	answered := x.run(eventRequest) && x.status != 0
	if x.events != nil {
		x.events.end()
	}
	switch {
	case answered || x.conn.hijacked.Load():
	case x.streaming:
		x.broken = true
	default:
		x.fail(http.StatusInternalServerError, "internal error")
	}
}

func (x *exchange) finish() {
	x.closeFile()
	x.discardUpload()
	x.closeAccount()
}

// current returns the request that t is answering.
func current(t *rt.Task, at rt.Site) *exchange {
	x := exchangeOf(t)
	if x == nil {
		panic(syserr.Trap("no request is being served", at))
	}
	return x
}

func exchangeOf(t *rt.Task) *exchange {
	if x, ok := t.Turn.(*exchange); ok && x.source != nil {
		return x
	}
	return nil
}

// Method is httpd.method.
func Method(t *rt.Task, at rt.Site) string { return current(t, at).source.Method }

// Path is httpd.path. See [message.Path].
func Path(t *rt.Task, at rt.Site) string { return message.Path(current(t, at).source.URL) }

// Target is httpd.target: the path and the query, as they were sent.
func Target(t *rt.Task, at rt.Site) string {
	r := current(t, at).source
	if strings.HasPrefix(r.RequestURI, "/") {
		return r.RequestURI
	}
	return r.URL.RequestURI()
}

// Query is httpd.query, decoded.
func Query(t *rt.Task, at rt.Site) *rt.Map[string, string] {
	return message.Pairs(current(t, at).source.URL.RawQuery)
}

// Headers is httpd.headers. See [message.Headers].
func Headers(t *rt.Task, at rt.Site) *rt.Map[string, string] {
	x := current(t, at)
	x.untagGzip()
	return message.Headers(x.source)
}

// Socket is httpd.socket: the handle of the request's connection.
func Socket(t *rt.Task, at rt.Site) int64 { return current(t, at).conn.handle }

// Hijack is httpd.hijack. If t is serving a request on the handle id, the server
// lets go of that connection, which the program then reads, writes and closes.
func Hijack(t *rt.Task, id int64, at rt.Site) {
	if x := exchangeOf(t); x == nil || x.conn.handle != id {
		return
	}
	TakeOver(t, id, at, func(w http.ResponseWriter, _ *http.Request) error {
		socket, buffered, err := http.NewResponseController(w).Hijack()
		if err == nil {
			socket.SetDeadline(time.Time{})
			readAhead, _ := buffered.Peek(buffered.Reader.Buffered())
			handle.Get(t, id, at).Unread(string(readAhead))
		}
		return err
	})
}

// TakeOver has hijack take the connection id, on which t must be serving a
// request. The caller then closes that handle.
func TakeOver(t *rt.Task, id int64, at rt.Site, hijack func(http.ResponseWriter, *http.Request) error) {
	x := current(t, at)
	rt.Assert(x.conn.handle == id, "this request's connection is not the one being served", at)
	t.Depart(at)
	syserr.Check(hijack(x.writer, x.source), at)
	x.conn.hijacked.Store(true)
	if socket := patientUnder(x.conn.socket); socket != nil {
		socket.handOver()
	}
	process, number := t.Process, x.conn.number
	handle.Get(t, id, at).BeforeClose(func() { serving.Forget(process, number) }) // its jobs wait until then
}
