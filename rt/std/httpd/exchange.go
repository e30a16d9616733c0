package httpd

import (
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/httpd/serving"
	"wo/rt/std/syserr"
)

// A request is what the program may ask about.
type request struct {
	source  *http.Request
	headers *rt.Map[string, string]
	body    string
}

// A response is what the program has answered. Its headers are in the writer's.
type response struct {
	writer  http.ResponseWriter
	status  int
	content string
}

// ServeHTTP reads a request, has the program answer it, and writes the answer.
func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := r.Context().Value(connKey{}).(*conn)
	c.spoke.Store(true)
	x := &exchange{conn: c, request: request{source: r, headers: headersOf(r)}, response: response{writer: w}}
	if err := x.readBody(); err != nil {
		x.refuse(err)
	} else if !x.answer() {
		x.fail(http.StatusInternalServerError, "internal error")
	}
	if c.hijacked.Load() {
		c.retire()
		return
	}
	x.write()
}

func (x *exchange) answer() bool {
	x.conn.running.Add(1)
	defer x.conn.running.Add(-1)
	return x.run(eventRequest) && x.status != 0
}

// headersOf sorts the names, because net/http has not kept their order.
func headersOf(r *http.Request) *rt.Map[string, string] {
	headers := rt.NewMap[string, string]()
	if r.Host != "" {
		headers.Set("host", r.Host)
	}
	names := make([]string, 0, 16)
	for name := range r.Header {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		values := r.Header[name]
		headers.Set(rt.ToLower(name), strings.Trim(values[len(values)-1], " \t"))
	}
	if len(r.TransferEncoding) > 0 {
		headers.Set("transfer-encoding", r.TransferEncoding[0])
	}
	return headers
}

func (x *exchange) readBody() error {
	s, r := x.conn.server, x.source
	switch {
	case r.ContentLength == 0:
		return nil
	case r.ContentLength > s.maxBody:
		return &http.MaxBytesError{Limit: s.maxBody}
	}
	deadlines := http.NewResponseController(x.writer)
	deadlines.SetReadDeadline(s.deadline())
	body, err := io.ReadAll(http.MaxBytesReader(x.writer, r.Body, s.maxBody))
	if err == nil {
		deadlines.SetReadDeadline(time.Time{})
	}
	x.body = rt.Freeze(body)
	return err
}

func (s *server) deadline() time.Time {
	if s.timeout == 0 {
		return time.Time{}
	}
	return time.Now().Add(s.timeout)
}

// refuse answers a request whose body could not be read.
func (x *exchange) refuse(err error) {
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		x.fail(http.StatusRequestEntityTooLarge, "request body too large")
	case errors.Is(err, os.ErrDeadlineExceeded):
		x.fail(http.StatusRequestTimeout, "request timeout")
	default:
		x.fail(http.StatusBadRequest, "unreadable request body")
	}
	if x.source.ProtoMajor == 1 { // or net/http would wait for the rest of the body
		x.writer.Header().Set("Connection", "close")
		http.NewResponseController(x.writer).SetReadDeadline(x.conn.server.deadline())
	}
}

// fail replaces the response with an error of the server's own.
func (x *exchange) fail(status int, message string) {
	clear(x.writer.Header())
	x.writer.Header().Set("Content-Type", "application/json")
	x.status, x.content = status, `{"error":"`+message+`"}`
}

func (x *exchange) write() {
	header := x.writer.Header()
	if _, given := header["Content-Type"]; !given {
		header["Content-Type"] = nil // or net/http would guess one
	}
	hasBody := x.status != http.StatusNoContent && x.status != http.StatusNotModified
	if hasBody {
		header["Content-Length"] = []string{strconv.Itoa(len(x.content))}
	}
	http.NewResponseController(x.writer).SetWriteDeadline(x.conn.server.deadline())
	x.writer.WriteHeader(x.status)
	if hasBody {
		x.writer.Write(rt.View(x.content)) // a client that has gone needs no answer
	}
}

// current returns the request that t is answering.
func current(t *rt.Task, at rt.Site) *exchange {
	x, ok := t.Turn.(*exchange)
	if !ok || x.source == nil {
		panic(syserr.Trap("no request is being served", at))
	}
	return x
}

// Method is httpd.method.
func Method(t *rt.Task, at rt.Site) string { return current(t, at).source.Method }

// Path is httpd.path, with its escapes decoded.
func Path(t *rt.Task, at rt.Site) string { return current(t, at).source.URL.Path }

// Query is httpd.query: what follows the question mark, as it was sent.
func Query(t *rt.Task, at rt.Site) string { return current(t, at).source.URL.RawQuery }

// Headers is httpd.headers, with lower-case names.
func Headers(t *rt.Task, at rt.Site) *rt.Map[string, string] { return current(t, at).headers }

// Body is httpd.body.
func Body(t *rt.Task, at rt.Site) string { return current(t, at).body }

// Socket is httpd.socket: the handle of the request's connection.
func Socket(t *rt.Task, at rt.Site) int64 { return current(t, at).conn.handle }

// Respond is httpd.respond. It reports false, and leaves the request unanswered,
// if the status or a header cannot be sent as it is.
func Respond(t *rt.Task, status int64, headers *rt.Map[string, string], cookies *rt.List[string], body string, at rt.Site) bool {
	x := current(t, at)
	if x.conn.hijacked.Load() {
		return true
	}
	header, sound := x.writer.Header(), 200 <= status && status <= 999
	clear(header)
	add := func(name, value string) {
		sound = sound && isToken(name) && !strings.ContainsAny(value, "\r\n\x00")
		switch name = http.CanonicalHeaderKey(name); name {
		case "Content-Length", "Connection", "Transfer-Encoding": // the server's own business
		default:
			header[name] = append(header[name], value)
		}
	}
	for name, value := range headers.All() {
		add(name, value)
	}
	for _, cookie := range cookies.Items {
		add("Set-Cookie", cookie)
	}
	if x.status, x.content = 0, body; sound {
		x.status = int(status)
	}
	return sound
}

func isToken(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || (r < 'a' || r > 'z') && strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

// Hijack is httpd.hijack. If t is serving a request on the handle id, the server
// lets go of that connection, which the program then reads, writes and closes.
func Hijack(t *rt.Task, id int64, at rt.Site) {
	x, ok := t.Turn.(*exchange)
	if !ok || x.source == nil || x.conn.handle != id {
		return
	}
	socket, buffered, err := http.NewResponseController(x.writer).Hijack()
	syserr.Check(err, at)
	x.conn.hijacked.Store(true)
	socket.SetDeadline(time.Time{})
	readAhead, _ := buffered.Peek(buffered.Reader.Buffered())
	taken, process, number := handle.Get(t, id, at), t.Process, x.conn.number
	taken.Unread(string(readAhead))
	taken.BeforeClose(func() { serving.Forget(process, number) }) // its jobs wait until then
}
