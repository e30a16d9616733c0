package guest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"wo/rt/db/journal"
)

// A message is a request, or the reply to one.
type message struct {
	Verb   verb
	At     journal.Position
	Number int64
}

type verb uint8

// The requests. Each is answered with done or refused, but for renew.
const (
	askEnd   verb = iota + 1
	awaitEnd      // until it is not At, or for a while
	lock          // the right to write lasts until the connection is closed, or falls silent
	renew
	appendEntry // its frames follow, and Number is its growth
	takeOver    // see Succession

	done    // At is where the journal ends
	refused // a text of Number bytes follows
	inDoubt // the same, for journal.ErrInDoubt
)

const (
	lease      = 500 * time.Millisecond // how long writers may wait for a guest that has stalled
	renewal    = lease / 10
	awaitLimit = time.Second
	// patience is how long a guest waits for a host. A step may keep the store for 30 s.
	patience = 40 * time.Second
)

func (m message) send(w io.Writer) error { return binary.Write(w, binary.LittleEndian, m) }

func receive(r io.Reader) (m message, err error) {
	err = binary.Read(r, binary.LittleEndian, &m)
	return m, err
}

func reply(w io.Writer, end journal.Position, failure error) error {
	if failure == nil {
		return message{Verb: done, At: end}.send(w)
	}
	m := message{Verb: refused, Number: int64(len(failure.Error()))}
	if errors.Is(failure, journal.ErrInDoubt) {
		m.Verb = inDoubt
	}
	if err := m.send(w); err != nil {
		return err
	}
	_, err := io.WriteString(w, failure.Error())
	return err
}

// A refusal is the host's own error.
type refusal struct {
	text string
	verb verb
}

func (r refusal) Error() string { return r.text }

func (r refusal) Is(target error) bool { return r.verb == inDoubt && target == journal.ErrInDoubt }

// hear reads a reply. If none comes, the error wraps [journal.ErrUnavailable].
func hear(conn net.Conn) (journal.Position, error) {
	_ = conn.SetReadDeadline(time.Now().Add(patience)) // a closed connection fails below
	m, err := receive(conn)
	if err == nil && m.Verb != done {
		var text []byte
		if text, err = io.ReadAll(io.LimitReader(conn, m.Number)); err == nil {
			return m.At, refusal{string(text), m.Verb}
		}
	}
	if err != nil {
		err = fmt.Errorf("%w: the program that has it open does not answer: %w", journal.ErrUnavailable, err)
	}
	return m.At, err
}

func ask(conn net.Conn, m message) (journal.Position, error) {
	_ = m.send(conn) // then no reply comes
	return hear(conn)
}
