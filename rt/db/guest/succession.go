package guest

// A takeover is one connection, from the new process to the old one's host.
//
//	new                              old
//	takeOver; Passed, its turn   ─▶
//	                             ◀─  Passed, for each listener; Done
//	Withdraw, if need be         ─▶  stops its program, and closes the store
//	                             ◀─  Finished
//	Serving                      ─▶  stops its program, unless it has
//	                             ◀─  Done, once it accepts no more; Passed, for each idle connection
//
// If the old process has not withdrawn, the directory follows:
//
//	                             ◀─  Finished
//	Release                      ─▶  closes the store, and hangs up

import (
	"encoding/binary"
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"wo/rt/sockets"
)

// A Cue is what one side of a takeover tells the other.
type Cue uint8

// The cues.
const (
	HungUp Cue = iota
	Passed
	Done
	Withdraw
	Serving
	Finished
	Release
)

// A Succession is one end of a takeover.
type Succession struct {
	conn    *net.UnixConn
	sending sync.Mutex
	stalled bool // the other side has not been reading
}

// TakeOver asks the process that has a directory for its listeners. It returns nil if no process
// has it, or if that goes away first.
func TakeOver(dir string, turn *os.File) (s *Succession, listeners []sockets.Socket, err error) {
	conn, err := dial(dir, hostSocket)
	if err == errNobody {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	s = &Succession{conn: conn.(*net.UnixConn)}
	_ = message{Verb: takeOver}.send(conn) // then it hangs up
	s.Pass(sockets.Socket{File: turn})
	for {
		switch cue, listener := s.Hear(); cue {
		case Passed:
			listeners = append(listeners, listener)
		case Done:
			return s, listeners, nil
		default:
			sockets.Close(listeners)
			s.Close()
			return nil, nil, nil
		}
	}
}

const cueSize = 9

func encode(cue Cue, key sockets.Key) []byte {
	return binary.LittleEndian.AppendUint64([]byte{byte(cue)}, uint64(key))
}

// Say sends a cue. If that fails, Hear tells of it.
func (s *Succession) Say(cue Cue) {
	s.send(func() error {
		_, err := s.conn.Write(encode(cue, 0))
		return err
	})
}

func (s *Succession) send(write func() error) {
	const patience = 5 * time.Second
	s.sending.Lock()
	defer s.sending.Unlock()
	s.stalled = s.stalled || s.conn.SetWriteDeadline(time.Now().Add(patience)) != nil || errors.Is(write(), os.ErrDeadlineExceeded)
}

// Pass sends a socket, which the caller still has to close.
func (s *Succession) Pass(socket sockets.Socket) {
	s.send(func() error { return sockets.Send(s.conn, encode(Passed, socket.Key), socket.File) })
}

// Hear waits for the next cue, which if it is Passed has a socket.
func (s *Succession) Hear() (Cue, sockets.Socket) {
	for b := make([]byte, cueSize); ; {
		if file, err := sockets.Receive(s.conn, b); err != nil {
			return HungUp, sockets.Socket{}
		} else if Cue(b[0]) != Passed || file != nil { // none comes to a process that is out of descriptors
			return Cue(b[0]), sockets.Socket{Key: sockets.Key(binary.LittleEndian.Uint64(b[1:])), File: file}
		}
	}
}

// Close hangs up.
func (s *Succession) Close() { s.conn.Close() }
