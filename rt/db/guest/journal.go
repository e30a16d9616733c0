package guest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt/db/disk"
	"wo/rt/db/journal"
)

// A Journal is a directory as a guest has it, whether or not it has an owner, and
// across the owner's restarts.
type Journal struct {
	dir *disk.Dir

	reading sync.Mutex
	tail    *disk.Tail

	right atomic.Pointer[right] // while it is held from a host
	end   journal.Position
}

// Open returns the journal in a directory. It changes nothing there, and holds no lock.
func Open(path string) (*Journal, error) {
	dir := disk.NewDir(nil, path)
	if err := dir.Open(); err != nil {
		return nil, fmt.Errorf("%s holds %w: %w", dir.Path, journal.ErrNoStore, err)
	}
	return &Journal{dir: dir, tail: dir.Tail()}, nil
}

// Path returns the absolute path of the directory.
func (j *Journal) Path() string { return j.dir.Path }

// Close gives back the right to write, and closes the files.
func (j *Journal) Close() error {
	j.Unlock()
	j.reading.Lock()
	defer j.reading.Unlock()
	j.tail.Close()
	return j.dir.Close()
}

// Read reads the files.
func (j *Journal) Read() (journal.Image, error) {
	for {
		im, err := j.dir.ReadInUse()
		if err != nil {
			return nil, err
		}
		if im.Version < disk.Version {
			im.Close()
			return nil, fmt.Errorf("the store in %s is in format %d; start its program once with this wo, or run `wo db compact`, to upgrade it", j.dir.Path, im.Version)
		}
		j.reading.Lock()
		j.tail.MoveToEndOf(im)
		j.reading.Unlock()
		// Its last frame may have been awaiting a sync, which then failed.
		if err = j.Follow(im.End, func(journal.Entry) error { return errEnough }); err == nil || err == errEnough || err == journal.ErrGone {
			return im, nil
		}
		if im.Close(); err != journal.ErrDiverged {
			return nil, err
		}
		time.Sleep(pollTime)
	}
}

var errEnough = errors.New("enough has been read")

// Follow reads the files, as far as their owner says that they are durable.
func (j *Journal) Follow(after journal.Position, each func(journal.Entry) error) error {
	conn, end, err := j.call(message{Verb: askEnd})
	if err == errNobody {
		return j.read(after, each, j.tail.ReadAll)
	} else if err != nil {
		return err
	}
	conn.Close()
	return j.readTo(after, end, each)
}

// call makes a request on a new connection. An owner that goes away meanwhile counts as none, or makes way for the next.
func (j *Journal) call(m message) (conn net.Conn, end journal.Position, err error) {
	for began := time.Now(); ; time.Sleep(renewal) {
		if conn, err = dial(j.dir.Path, hostSocket); err != nil {
			return nil, end, err
		}
		if end, err = ask(conn, m); err == nil {
			return conn, end, nil
		}
		if conn.Close(); time.Since(began) >= patience {
			return nil, end, err
		}
	}
}

func (j *Journal) readTo(after, end journal.Position, each func(journal.Entry) error) error {
	return j.read(after, each, func(after journal.Position, each func(journal.Entry) error) error {
		return j.tail.ReadTo(after, end, each)
	})
}

// read takes some entries at a time from the tail, which it does not hold while each runs.
func (j *Journal) read(after journal.Position, each func(journal.Entry) error, from func(journal.Position, func(journal.Entry) error) error) error {
	const piece = 1 << 20
	for {
		var entries []journal.Entry
		var size int64
		j.reading.Lock()
		err := from(after, func(e journal.Entry) error {
			if entries, size = append(entries, e), size+e.Size(); size >= piece {
				return errEnough
			}
			return nil
		})
		j.reading.Unlock()
		for _, e := range entries {
			if err := each(e); err != nil {
				return err
			}
			after = e.End()
		}
		if err != errEnough {
			return err
		}
	}
}

const (
	pollTime = 50 * time.Millisecond // between looks at a directory without an owner
	restTime = 5 * time.Millisecond  // between questions to a busy one
)

// Await asks the owner to say when there is more.
func (j *Journal) Await(ctx context.Context, after journal.Position) error {
	pause := pollTime
	if conn, err := dial(j.dir.Path, hostSocket); err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		_, _ = ask(conn, message{Verb: awaitEnd, At: after}) // Follow finds out what is wrong
		pause = restTime
	}
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err()
}

// A right is a connection on which a host has granted the right to write.
type right struct {
	sync.Mutex // held to send
	conn       net.Conn
}

func (r *right) renewUntilClosed() {
	for err := error(nil); err == nil; r.Unlock() {
		time.Sleep(renewal)
		r.Lock()
		err = message{Verb: renew}.send(r.conn)
	}
}

// Lock gets the right from the owner. Without one it locks nothing, so that a guest
// which stalls cannot keep a program from starting; Append then fails if another came first.
func (j *Journal) Lock(after journal.Position, each func(journal.Entry) error) error {
	j.end = after
	note := func(e journal.Entry) error {
		j.end = e.End()
		return each(e)
	}
	conn, end, err := j.call(message{Verb: lock})
	if err == errNobody {
		return j.read(after, note, j.tail.ReadAll)
	} else if err != nil {
		return err
	}
	r := &right{conn: conn}
	j.right.Store(r)
	go r.renewUntilClosed()
	if err = j.readTo(after, end, note); err != nil {
		j.Unlock()
	}
	return err
}

// Unlock gives the right back.
func (j *Journal) Unlock() {
	if r := j.right.Swap(nil); r != nil {
		r.conn.Close()
	}
}

// Reserve does nothing: a full disk refuses the entry itself.
func (j *Journal) Reserve(int64) error { return nil }

// Append has the owner write an entry, or is the owner for as long as that takes.
func (j *Journal) Append(e journal.Entry) (err error) {
	if !e.Follows(j.end) {
		return journal.ErrRevoked
	}
	if r := j.right.Load(); r == nil {
		err = j.appendAsOwner(e)
	} else if err = r.append(e); errors.Is(err, journal.ErrUnavailable) {
		err = j.inquire(e, err)
	}
	if err == nil {
		j.end = e.End()
	}
	return err
}

func (r *right) append(e journal.Entry) error {
	r.Lock()
	_ = r.conn.SetWriteDeadline(time.Now().Add(patience))
	err := message{Verb: appendEntry, Number: e.Growth}.send(r.conn)
	for i := 0; i < len(e.Frames) && err == nil; i++ {
		_, err = r.conn.Write(e.Frames[i])
	}
	_ = r.conn.SetWriteDeadline(time.Time{})
	if r.Unlock(); err != nil {
		return fmt.Errorf("%w, or the program has stopped", journal.ErrRevoked)
	}
	_, err = hear(r.conn)
	return err
}

// inquire finds out what became of an entry that got no reply. Its host has hung up,
// and so is done with it, unless it has stalled; and then Follow fails too.
func (j *Journal) inquire(e journal.Entry, silence error) error {
	found := false
	err := j.Follow(j.end, func(next journal.Entry) error {
		found = next.End() == e.End()
		return errEnough
	})
	if found || err != nil && err != errEnough { // one that is found may not have been synced
		return fmt.Errorf("%w; %w", silence, journal.ErrInDoubt)
	}
	return fmt.Errorf("%w, or the program has stopped", journal.ErrRevoked)
}

func (j *Journal) appendAsOwner(e journal.Entry) error {
	dir := AsTool(disk.NewDir(nil, j.dir.Path))
	if err := AwaitLock(dir, func() {}); errors.Is(err, disk.ErrLocked) {
		return journal.ErrRevoked
	} else if err != nil {
		return err
	}
	im, err := dir.Read()
	if err != nil {
		return errors.Join(err, dir.Close())
	}
	im.Close()
	owned, err := dir.Own(&im.Layout, im.Size(), func(string) {}) // all counts as live: compacting is for programs
	if err != nil {
		return errors.Join(err, dir.Close())
	}
	if err = owned.Reserve(e.Size()); err == nil {
		err = owned.Append(e)
	}
	if failure := owned.Close(); err == nil && failure != nil {
		return fmt.Errorf("%w; %w", failure, journal.ErrInDoubt)
	}
	return err
}
