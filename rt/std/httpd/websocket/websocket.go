// Package websocket has the members of httpd for WebSockets. They are apart so
// that only a program which uses them links their library.
package websocket

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/httpd"
)

const (
	writeTimeout = 30 * time.Second
	remembered   = time.Minute // how long the reason for a close can be read
)

// sockets maps the handle of a connection to its *socket.
type sockets struct{ sync.Map }

// A socket reads on a goroutine of its own, one message ahead, so that it answers
// pings and notices a close while the program only writes.
type socket struct {
	conn     *websocket.Conn
	messages chan *rt.List[string]

	ending sync.Once
	ended  chan struct{}
	why    websocket.CloseError // set before ended is closed
	free   func()
}

var gone = websocket.CloseError{Code: websocket.StatusAbnormalClosure}

// Accept is httpd.ws_accept. It upgrades the request that t is serving, whose
// origin the framework has checked, and returns the subprotocol that was agreed on.
func Accept(t *rt.Task, id int64, protocols *rt.List[string], maxMessage int64, at rt.Site) string {
	s := &socket{messages: make(chan *rt.List[string]), ended: make(chan struct{})}
	httpd.TakeOver(t, id, at, func(w http.ResponseWriter, r *http.Request) (err error) {
		s.conn, err = websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: protocols.Items, InsecureSkipVerify: true})
		return err
	})
	all := rt.State[sockets](t.Process)
	s.free = func() {
		s.conn.CloseNow()
		handle.Close(t, id)
		time.AfterFunc(remembered, func() { all.Delete(id) })
	}
	s.conn.SetReadLimit(max(maxMessage, 0))
	all.Store(id, s)
	go s.receive()
	return s.conn.Subprotocol()
}

func (s *socket) receive() {
	for {
		kind, data, err := s.conn.Read(context.Background())
		switch closed, isClose := errors.AsType[websocket.CloseError](err); {
		case isClose:
			s.end(closed, false)
		case errors.Is(err, websocket.ErrMessageTooBig):
			s.end(websocket.CloseError{Code: websocket.StatusMessageTooBig}, true)
		case err != nil:
			s.end(gone, false)
		case kind == websocket.MessageText && !utf8.Valid(data):
			s.end(websocket.CloseError{Code: websocket.StatusInvalidFramePayloadData}, true)
		default:
			select {
			case s.messages <- rt.NewList(kindNames[kind], rt.Freeze(data)):
				continue
			case <-s.ended:
			}
		}
		return
	}
}

var kindNames = map[websocket.MessageType]string{websocket.MessageText: "text", websocket.MessageBinary: "binary"}

// end closes s, and keeps the first reason that it is given.
func (s *socket) end(why websocket.CloseError, tellPeer bool) {
	s.ending.Do(func() {
		s.why = why
		close(s.ended)
		if tellPeer {
			s.conn.Close(why.Code, why.Reason)
		}
		s.free()
	})
}

// find returns nil for a socket that closed long ago.
func find(t *rt.Task, id int64) *socket {
	found, _ := rt.State[sockets](t.Process).Load(id)
	s, _ := found.(*socket)
	return s
}

// Read is httpd.ws_read. It returns "text" or "binary" and a message; "closed", a
// reason and a code; or nothing if ms is positive and that long has passed.
func Read(t *rt.Task, id, ms int64) (result *rt.List[string]) {
	closed := func(why websocket.CloseError) *rt.List[string] {
		return rt.NewList("closed", why.Reason, strconv.Itoa(int(why.Code)))
	}
	s := find(t, id)
	if s == nil {
		return closed(gone)
	}
	var expired <-chan time.Time
	if ms > 0 {
		expired = time.After(rt.Millis(ms))
	}
	stopping := t.Stopping()
	t.Wait(func() {
		select {
		case result = <-s.messages:
		case <-expired:
			result = rt.NewList[string]()
		case <-s.ended:
			result = closed(s.why)
		case <-stopping:
			s.end(websocket.CloseError{Code: websocket.StatusGoingAway}, true)
			result = closed(s.why)
		}
	})
	return result
}

// Write is httpd.ws_write. It reports false if the socket is closed.
func Write(t *rt.Task, id int64, data string, binary bool, at rt.Site) (sent bool) {
	kind := websocket.MessageBinary
	if !binary {
		rt.Assert(utf8.ValidString(data), "a text message must be UTF-8; send other data with `write_bytes`", at)
		kind = websocket.MessageText
	}
	s := find(t, id)
	if s == nil {
		return false
	}
	t.Depart(at)
	t.Wait(func() {
		patience, cancel := context.WithTimeout(context.Background(), writeTimeout)
		defer cancel()
		if sent = s.conn.Write(patience, kind, rt.View(data)) == nil; !sent {
			// If the peer has said why, the reader is about to report it.
			time.AfterFunc(time.Second, func() { s.end(gone, false) })
		}
	})
	return sent
}

// Close is httpd.ws_close.
func Close(t *rt.Task, id, code int64, reason string, at rt.Site) {
	sendable := 1000 <= code && code <= 1003 || 1007 <= code && code <= 1014 || 3000 <= code && code <= 4999
	rt.Assert(sendable, "a close code is 1000 to 1003, 1007 to 1014, or 3000 to 4999", at)
	rt.Assert(len(reason) <= 123 && utf8.ValidString(reason), "the reason for a close is at most 123 bytes of UTF-8", at)
	if s := find(t, id); s != nil {
		t.Depart(at)
		t.Wait(func() { s.end(websocket.CloseError{Code: websocket.StatusCode(code), Reason: reason}, true) })
	}
}
