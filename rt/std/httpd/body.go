package httpd

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"sync"
	"time"

	"wo/rt"
	"wo/rt/std/httpd/files"
)

// A process bounds the memory of the request bodies that it has in flight. A body
// that finds no room to arrive in goes to a file, and once it is whole waits for
// room to be held in. So clients that stall hold up nobody.
const (
	smallBody    = 16 << 10 // needs no room
	arrivingRoom = 32 << 20
	heldRoom     = 64 << 20
	diskRoom     = 1 << 30 // or four of the route's largest, if that is more

	stride = 64 << 10 // a client must send this much for each timeout
)

type rooms struct{ arriving, held, disk room }

// A room counts bytes in use. One that is empty admits any number.
type room struct {
	mu    sync.Mutex
	used  int64
	freed chan struct{} // closed when some are given back; nil if nobody waits
}

// try takes n bytes, or else returns what to wait for before trying again.
func (r *room) try(n, size int64) (wait <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.used == 0 || n <= size-r.used {
		r.used += n
		return nil
	}
	if r.freed == nil {
		r.freed = make(chan struct{})
	}
	return r.freed
}

func (r *room) give(n int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.used -= n; r.freed != nil {
		close(r.freed)
		r.freed = nil
	}
}

// A body is that of a request, with what it has taken of the rooms.
type body struct {
	text         string
	file         string // in place of text
	held, onDisk int64
}

var errNoRoom = errors.New("too many request bodies are in flight")

// ReadBody is httpd.read_body. A body of up to maxBody is held, and a larger one
// of up to maxUpload goes to a file. If it reports false, it has answered the request.
func ReadBody(t *rt.Task, maxBody, maxUpload int64, at rt.Site) bool {
	x := current(t, at)
	if x.source.ContentLength == 0 {
		return true
	}
	var err error
	t.Wait(func() { err = x.readBody(min(max(maxBody, 0), 1<<60), min(max(maxBody, maxUpload, 0), 1<<60)) })
	if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk {
		t.Log("server: cannot keep a request body: " + rt.OneLine(err.Error()))
		err = errNoRoom
	}
	if err != nil {
		x.refuse(err)
	}
	return err == nil
}

// Body is httpd.body.
func Body(t *rt.Task, at rt.Site) string { return current(t, at).body.text }

// BodyFile is httpd.body_file.
func BodyFile(t *rt.Task, at rt.Site) string { return current(t, at).body.file }

func (x *exchange) rooms() *rooms { return rt.State[rooms](x.conn.server.task.Process) }

func (x *exchange) readBody(maxHeld, limit int64) error {
	expected := x.source.ContentLength
	if expected > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	source := &pacedReader{x: x, Reader: http.MaxBytesReader(x.writer, x.source.Body, limit)}
	inMemory := expected
	if expected < 0 {
		inMemory = maxHeld
	}
	switch {
	case inMemory <= min(smallBody, maxHeld):
	case inMemory <= maxHeld && x.rooms().arriving.try(inMemory, arrivingRoom) == nil:
		defer x.rooms().arriving.give(inMemory)
	default:
		inMemory = min(smallBody, maxHeld)
	}

	var start []byte
	var err error
	if expected == inMemory {
		start = make([]byte, expected)
		_, err = io.ReadFull(source, start)
	} else {
		start, err = io.ReadAll(io.LimitReader(source, inMemory+1))
	}
	size := int64(len(start))
	if err == nil && size > inMemory {
		x.body.file, size, err = files.Spool(&meteredReader{io.MultiReader(bytes.NewReader(start), source), x, max(diskRoom, 4*limit)})
	}
	if err != nil {
		return err
	}
	x.setReadDeadline(time.Time{})
	if size > maxHeld {
		return nil
	}
	if err = x.hold(size); err == nil && x.body.file != "" {
		start, err = os.ReadFile(x.body.file)
		x.discardUpload()
	}
	x.body.text = rt.Freeze(start)
	return err
}

// hold waits for the room to keep a body in while the program runs.
func (x *exchange) hold(size int64) error {
	for size > smallBody {
		wait := x.rooms().held.try(size, heldRoom)
		if wait == nil {
			x.body.held = size
			break
		}
		select {
		case <-wait:
		case <-x.source.Context().Done():
			return errNoRoom
		}
	}
	return nil
}

func (x *exchange) releaseBody() {
	if x.body.text = ""; x.body.held > 0 {
		x.rooms().held.give(x.body.held)
		x.body.held = 0
	}
}

func (x *exchange) discardUpload() {
	if x.body.file != "" {
		files.Discard(x.body.file)
	}
	if x.body.onDisk > 0 {
		x.rooms().disk.give(x.body.onDisk)
	}
	x.body.file, x.body.onDisk = "", 0
}

func (x *exchange) setReadDeadline(deadline time.Time) {
	if x.conn.server.timeout != 0 {
		http.NewResponseController(x.writer).SetReadDeadline(deadline)
	}
}

// A pacedReader gives its client more time for each stride.
type pacedReader struct {
	io.Reader
	x    *exchange
	owed int
}

func (r *pacedReader) Read(p []byte) (int, error) {
	if r.owed <= 0 {
		r.owed = stride
		r.x.setReadDeadline(time.Now().Add(r.x.conn.server.timeout))
	}
	n, err := r.Reader.Read(p)
	r.owed -= n
	return n, err
}

// A meteredReader takes room on the disk for what it reads.
type meteredReader struct {
	io.Reader
	x    *exchange
	room int64
}

func (r *meteredReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.x.rooms().disk.try(int64(n), r.room) != nil {
		return 0, errNoRoom
	}
	r.x.body.onDisk += int64(n)
	return n, err
}

// refuse answers a request whose body could not be read.
func (x *exchange) refuse(err error) {
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		x.fail(http.StatusRequestEntityTooLarge, "request body too large")
	case errors.Is(err, os.ErrDeadlineExceeded):
		x.fail(http.StatusRequestTimeout, "request timeout")
	case errors.Is(err, errNoRoom):
		x.fail(http.StatusServiceUnavailable, "no room for the request body")
	default:
		x.fail(http.StatusBadRequest, "unreadable request body")
	}
	x.abandonBody()
}

// abandonBody keeps net/http from waiting for the rest of the body.
func (x *exchange) abandonBody() {
	if x.source.ProtoMajor == 1 {
		x.writer.Header().Set("Connection", "close")
		x.setReadDeadline(time.Now().Add(x.conn.server.timeout))
	}
}
