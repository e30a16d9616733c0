package guest

import (
	"context"
	"errors"
	"net"
	"time"

	"wo/rt/db/disk"
	"wo/rt/db/journal"
)

// An Owner is the process that has a directory's rows in memory, as its host sees it.
type Owner interface {
	// Lend waits until all its commits are durable, and keeps its tasks from making more.
	Lend() (giveBack func())
	// Adopt applies an entry that a guest has appended meanwhile.
	Adopt(journal.Entry)
	// Leave serves a process that wants to take over, until it has or has failed.
	Leave(*Succession)
}

// A Host serves the guests of a directory.
type Host struct {
	journal *disk.Journal
	owner   Owner
	socket  *socket
	open    context.Context
	cancel  context.CancelFunc
}

// Serve starts to serve the guests of j, which is in dir.
func Serve(dir string, j *disk.Journal, owner Owner) (_ *Host, err error) {
	h := &Host{journal: j, owner: owner}
	if h.socket, err = listen(dir, hostSocket); err != nil {
		return nil, err
	}
	h.open, h.cancel = context.WithCancel(context.Background())
	go h.accept()
	return h, nil
}

// Close sends the guests away. It comes before the directory is unlocked.
func (h *Host) Close() {
	if h.open.Err() == nil {
		h.cancel()
		h.socket.close()
	}
}

func (h *Host) accept() {
	for {
		switch conn, err := h.socket.AcceptUnix(); {
		case err == nil:
			go h.serve(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default: // the process is short of descriptors
			time.Sleep(lease)
		}
	}
}

// serve answers the request that a connection is made for.
func (h *Host) serve(conn *net.UnixConn) {
	defer conn.Close()
	keep := context.AfterFunc(h.open, func() { _ = conn.CloseRead() }) // an append under way still gets its reply
	defer keep()
	guest := leased{conn}
	m, err := receive(guest)
	if err != nil {
		return
	}
	switch m.Verb {
	case awaitEnd:
		ctx, cancel := context.WithTimeout(h.open, awaitLimit)
		defer cancel()
		_ = h.journal.Await(ctx, m.At) // it may return early
		_ = reply(guest, m.At, nil)
	case takeOver:
		if keep() && conn.SetDeadline(time.Time{}) == nil {
			h.owner.Leave(&Succession{conn: conn})
		}
	case askEnd:
		_ = reply(guest, h.journal.Head().End, nil)
	case lock:
		defer h.owner.Lend()()
		for err = reply(guest, h.journal.Head().End, nil); err == nil; {
			err = h.serveWriter(guest)
		}
	}
}

// serveWriter answers a request of the guest that has the right to write.
func (h *Host) serveWriter(guest leased) error {
	m, err := receive(guest)
	if err != nil || m.Verb == renew {
		return err
	} else if m.Verb != appendEntry {
		return errors.ErrUnsupported
	}
	head := h.journal.Head()
	e, err := head.Identity.Chain().ReadEntry(guest, head.End)
	if err != nil {
		return err
	}
	e.Growth = m.Number
	if err = h.journal.Reserve(e.Size()); err == nil {
		err = h.journal.Append(e)
	}
	if err == nil {
		h.owner.Adopt(e)
	}
	return errors.Join(reply(guest, e.End(), err), err)
}

// A leased connection fails once its other end has made no progress for the length of a lease.
type leased struct{ conn net.Conn }

func (c leased) Read(b []byte) (int, error) {
	_ = c.conn.SetDeadline(time.Now().Add(lease))
	return c.conn.Read(b)
}

func (c leased) Write(b []byte) (int, error) {
	_ = c.conn.SetDeadline(time.Now().Add(lease))
	return c.conn.Write(b)
}
