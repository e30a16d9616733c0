package httpd

import (
	"net"
	"sync"
	"sync/atomic"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/httpd/serving"
)

// A conn is a connection, from being accepted until it is closed or taken over.
type conn struct {
	server *server
	socket net.Conn
	stream handle.Conn // the same, as its handle holds it
	handle int64
	number int64 // see serving.Register

	running  atomic.Int32 // requests whose program code has not finished
	spoke    atomic.Bool  // a request has come
	hijacked atomic.Bool
	retired  sync.Once
}

// admit tells the program of a new connection, and then lets net/http read it.
func (s *server) admit(socket net.Conn, id int64) {
	c := &conn{server: s, socket: socket, stream: handle.Get(s.task, id, s.at).Conn, handle: id}
	c.number = serving.Register(s.task.Process, c)
	s.conns.Store(socket, c)
	s.live.Add(1)
	go func() {
		(&exchange{conn: c}).run(eventAccepted)
		if !s.ready.give(socket) {
			c.retire()
		}
	}()
}

// retire lets go of c, closing it unless the program has taken it over.
func (c *conn) retire() {
	c.retired.Do(func() {
		s := c.server
		if !c.hijacked.Load() {
			handle.Close(s.task, c.handle)
			serving.Forget(s.task.Process, c.number)
		}
		s.conns.Delete(c.socket)
		s.live.Done()
	})
}

// isAboutToSpeak reports whether part of the first request, or of a handshake, has come.
func (c *conn) isAboutToSpeak() bool {
	socket := patientUnder(c.socket)
	return !c.spoke.Load() && socket != nil && socket.everHeard.Load()
}

// closeIfSilent spares a stopping server the seconds that net/http would give a
// new connection to send its first request.
func (c *conn) closeIfSilent() {
	if !c.spoke.Load() {
		c.socket.SetDeadline(handle.LongAgo())
		go c.socket.Close() // TLS may wait to say goodbye
	}
}

// Closed implements [serving.Conn].
func (c *conn) Closed() bool { return c.running.Load() == 0 && handle.HungUp(c.stream) }

// An exchange is one call of the program, and the [rt.Turn] of its task.
type exchange struct {
	conn *conn
	request
	response
	account
}

func (x *exchange) Lock()             { x.conn.server.turn.Lock() }
func (x *exchange) Unlock()           { x.conn.server.turn.Unlock() }
func (x *exchange) Connection() int64 { return x.conn.number }
func (x *exchange) Abandoned() bool   { return x.source != nil && x.source.Context().Err() != nil }

// run calls the program, which takes its turn if it needs one, and then waits until all that it could have
// seen is on disk. It reports whether both went well.
func (x *exchange) run(event int64) bool {
	s := x.conn.server
	t := s.task.NewRequest()
	t.Turn, t.SkipsTurn = x, true
	t.Spare(true)
	defer t.Spare(false)
	if t.Session != nil {
		t.Session.DeferSyncs(true)
	}
	trap, cutOff := t.Guard(func() {
		x.call(t, event)
		t.Outward(s.at)
	})
	if x.trace, x.dropped = t.Trace, cutOff && !x.streaming && x.Abandoned(); trap != nil {
		t.Log(rt.Tagged(t, "server: "+rt.OneLine(trap.Error())+trap.Trace()))
	}
	return trap == nil && !cutOff
}

func (x *exchange) call(t *rt.Task, event int64) {
	t.Enter()
	defer t.Leave()
	x.conn.server.callback(t, event)
}
