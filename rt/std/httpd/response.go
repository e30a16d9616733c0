package httpd

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"wo/rt"
	"wo/rt/std/httpd/files"
	"wo/rt/std/httpd/message"
)

// selfMeasured is a size up to which net/http adds the length itself, and more cheaply.
const selfMeasured = 1024

// A response is what the program has answered. Its headers are in the writer's,
// and its body is content, or file, or what the program streams.
type response struct {
	writer  http.ResponseWriter
	status  int
	content string
	file    *files.File

	streaming bool // the head has been sent
	broken    bool // and then the program failed

	events *eventStream // nil unless it streams those
	live   *liveRun     // nil unless its client asked for them
}

// Respond is httpd.respond. It reports false, and leaves the request unanswered,
// if the status or a header cannot be sent as it is.
func Respond(t *rt.Task, status int64, headers *rt.Map[string, string], cookies *rt.List[string], body string, at rt.Site) bool {
	x := current(t, at)
	if x.conn.hijacked.Load() {
		return true
	}
	x.releaseBody()
	clear(x.writer.Header())
	x.status, x.content = 0, body
	if message.FillHeader(x.writer.Header(), status, headers, cookies) {
		x.status = int(status)
		x.nameRequest(t.Trace)
	}
	return x.status != 0
}

// SendFile is httpd.send_file. It follows [Respond], and makes a file the body,
// to be sent once the program has returned.
func SendFile(t *rt.Task, dir, name string, at rt.Site) {
	x := current(t, at)
	x.refuseAfterFile(at)
	x.file = files.MustOpen(dir, name, at)
	tag, modified := x.file.Validators() // it may have been replaced since the program looked
	x.writer.Header().Set("Etag", tag)
	x.writer.Header().Set("Last-Modified", modified)
}

// Stream is httpd.stream. It follows [Respond], and sends a piece of the body at
// once. It reports false if the client takes no more.
func Stream(t *rt.Task, piece string, at rt.Site) (sent bool) {
	x := current(t, at)
	x.refuseAfterFile(at)
	t.Depart(at)
	if !x.streaming && isEventStream(x.writer.Header()) {
		x.events = newEventStream(t, x)
	}
	t.Wait(func() {
		if x.events != nil {
			sent = x.events.send(piece)
		} else {
			sent = x.send(piece)
		}
	})
	return sent
}

func (x *exchange) send(piece string) (sent bool) {
	w := x.pacedWriter()
	if !x.streaming {
		x.streaming = true
		x.writeHead()
	}
	_, err := w.Write(rt.View(piece))
	sent = err == nil && http.NewResponseController(x.writer).Flush() == nil && x.source.Method != http.MethodHead
	if paced, ok := w.(pacedWriter); ok { // the next piece may be long in coming
		http.NewResponseController(paced.ResponseWriter).SetWriteDeadline(time.Time{})
	}
	return sent
}

func (x *exchange) refuseAfterFile(at rt.Site) {
	rt.Assert(x.file == nil, "nothing can follow a file that is the whole body", at)
}

// fail replaces the response with an error of the server's own.
func (x *exchange) fail(status int, message string) {
	x.closeFile()
	clear(x.writer.Header())
	x.writer.Header().Set("Content-Type", "application/json")
	x.nameRequest(x.trace)
	x.status, x.content = status, `{"error":"`+message+`"}`
}

func (x *exchange) closeFile() {
	if x.file != nil {
		x.file.Close()
		x.file = nil
	}
}

func (x *exchange) write() {
	switch {
	case x.broken:
		panic(http.ErrAbortHandler) // or the client would take what it has for the whole
	case x.streaming:
		return
	}
	w, header := x.pacedWriter(), x.writer.Header()
	isRead := x.source.Method == http.MethodGet || x.source.Method == http.MethodHead
	selectable := x.status == http.StatusOK && isRead && first(header, "Accept-Ranges") == "bytes"
	switch {
	case x.status == http.StatusNoContent || x.status == http.StatusNotModified:
		x.varyByEncoding() // a cache takes the Vary of a 304 for that of what it has
		x.tagAsHeld()
		x.writeHead()
	case selectable && x.file != nil:
		x.serveContent(w, x.file, x.file.Info.Size())
	case selectable:
		x.serveContent(w, strings.NewReader(x.content), int64(len(x.content)))
	case x.file != nil:
		header["Content-Length"] = []string{strconv.FormatInt(x.file.Info.Size(), 10)}
		x.writeHead()
		io.CopyN(w, x.file, x.file.Info.Size())
	default:
		content := rt.View(x.content)
		if x.mayCompress(int64(len(content))) {
			content = compressed(content)
			markCompressed(header)
		}
		x.writeWhole(w, content)
	}
}

// writeWhole sends the head, and content as all of the body.
func (x *exchange) writeWhole(w http.ResponseWriter, content []byte) {
	if len(content) == 0 || len(content) > selfMeasured {
		w.Header()["Content-Length"] = []string{strconv.Itoa(len(content))}
	}
	x.writeHead()
	if socket, isPlain := x.conn.socket.(*patientSocket); isPlain && x.source.Method != http.MethodHead {
		socket.await(len(content))
	}
	w.Write(content) // a client that has gone needs no answer
}

func (x *exchange) writeHead() {
	header := x.writer.Header()
	if _, given := header["Content-Type"]; !given {
		header["Content-Type"] = nil // or net/http would guess one
	}
	x.writer.WriteHeader(x.status)
}

// first is Header.Get for a name that is in canonical form.
func first(header http.Header, name string) string {
	if values := header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// pacedWriter returns a writer that gives up only on a client which has stalled.
func (x *exchange) pacedWriter() http.ResponseWriter {
	timeout := x.conn.server.timeout
	if patientUnder(x.conn.socket) != nil {
		if x.source.ProtoMajor == 1 {
			return x.writer
		}
		timeout *= 10 // HTTP/2 can stall one stream, and its clients make room in strides of megabytes
	}
	if timeout == 0 {
		return x.writer
	}
	w := pacedWriter{x.writer, timeout}
	w.allowTime()
	return w
}

// A pacedWriter gives its client more time for each stride.
type pacedWriter struct {
	http.ResponseWriter
	timeout time.Duration
}

func (w pacedWriter) allowTime() {
	http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.timeout))
}

func (w pacedWriter) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = w.ResponseWriter.Write(p[written:min(written+stride, len(p))])
		written += n
		w.allowTime()
	}
	return written, err
}
