package postgres

// The right to write is an advisory lock of the session that appends, for which the server
// keeps a fair queue. So an entry that was sent can land only until that lock is free again.
// If the connection is lost, the writer takes the lock anew, looks how far it had got, makes
// one more commit so that all it saw is replicated, and sends the rest again.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt/db/journal"
)

const (
	heartbeat = 500 * time.Millisecond // a sixth of the time for which the server lets a holder be silent
	mostDepth = 4
)

// writer is the part of a [Journal] that has the right to write.
type writer struct {
	mu      sync.Mutex // held to use the line, but not while waiting for an outcome
	writes  line
	isHeld  bool             // as far as this process knows
	tip     journal.Position // where the log ends if all flights land
	flights []*flight
	failure error // of a flight, and so of all until the next Lock
	lastUse time.Time
	beating sync.Once

	quickest  time.Duration // of the recent appends
	contended atomic.Bool
	depth     atomic.Int64
}

// A flight is an entry that has been given to Send.
type flight struct {
	journal.Entry
	after  journal.Position
	isLast bool

	sentOn    *conn // or nil
	sentAt    time.Time
	mayBeIn   bool
	isSettled bool
	outcome   error
}

var (
	errRevoked      = fmt.Errorf("%w: %w", journal.ErrUnavailable, journal.ErrRevoked)
	errNoReplica    = errors.New("a commit is waiting for a synchronous standby")
	errNotConnected = errors.New("the connection was lost")
)

// Lock gets the first page of what was missed in the same round trip.
func (j *Journal) Lock(after journal.Position, each func(journal.Entry) error) error {
	j.beating.Do(func() { go j.beat() })
	j.isLocking.Store(true)
	defer j.isLocking.Store(false)
	var page []row
	j.mu.Lock()
	err := j.writes.use(func(c *conn) (err error) {
		if err = c.measure(); err == nil {
			page, err = acquire(c, pageAfter(after.Commit, 0))
		}
		return err
	})
	j.isHeld, j.failure, j.lastUse = err == nil, nil, time.Now()
	if j.mu.Unlock(); err != nil {
		return err
	}
	isFirst := true
	next := func(after uint64, part int) ([]row, error) {
		if !isFirst {
			return j.askForPage(after, part)
		}
		isFirst = false
		return page, nil
	}
	err = j.follow(after, next, func(e journal.Entry) error {
		after = e.End()
		return each(e)
	})
	j.mu.Lock()
	j.contended.Store(after != j.tip) // whoever has written since may soon want to again
	j.tip = after
	j.lastLock.Store(after.Commit)
	if j.mu.Unlock(); err != nil {
		j.Unlock()
	}
	return err
}

// acquire waits for the lock for as long as its holder lives, and then runs a statement.
func acquire(c *conn, then statement) ([]row, error) {
	for {
		rows, err := c.do(with(lock), then)
		if !hasCode(err, lockNotAvailable) {
			return rows, err
		}
		if holder, err := c.do(with(evict)); err != nil {
			return nil, err
		} else if len(holder) > 0 && holder[0].truth(0) {
			return nil, errNoReplica
		}
	}
}

// beat shows the server that a holder lives, however long its step takes.
func (j *Journal) beat() {
	for ticks := time.Tick(heartbeat); j.open.Err() == nil; <-ticks {
		j.mu.Lock()
		if c := j.writes.conn; c != nil && j.isHeld && len(j.flights) == 0 && time.Since(j.lastUse) >= heartbeat {
			r, err := c.one(with(checkTail))
			if err != nil {
				j.writes.drop()
			}
			if err != nil || r.truth(0) {
				j.contended.Store(true)
			}
		}
		j.mu.Unlock()
	}
}

// Reserve does nothing: a full disk refuses the entry itself.
func (j *Journal) Reserve(int64) error { return nil }

// Append waits for an outcome, however long the server is away.
func (j *Journal) Append(e journal.Entry) error {
	for j.Send(e, false); ; {
		if err := j.Receive(); !errors.Is(err, journal.ErrInDoubt) || j.open.Err() != nil {
			return err
		}
	}
}

// Unlock gives the right back. If that fails, the session is over, which does it too.
func (j *Journal) Unlock() {
	j.Send(journal.Entry{}, true)
	_ = j.Receive()
}

// Contended reports whether another process waits for the right or has just had it, or whether it is lost.
func (j *Journal) Contended() bool { return j.contended.Load() }

// Depth compares the round trip with the time that the server takes for a commit.
func (j *Journal) Depth() int { return int(j.depth.Load()) }

// Send sends an entry if there is a connection. If not, Receive does.
func (j *Journal) Send(e journal.Entry, isLast bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	f := &flight{Entry: e, after: j.tip, isLast: isLast}
	if j.failure == nil && (!j.isHeld || e.Frames != nil && !e.Follows(j.tip)) {
		j.failure = errRevoked
	}
	j.flights, j.isHeld = append(j.flights, f), j.isHeld && !isLast
	if f.isSettled, f.outcome = j.failure != nil, j.failure; f.isSettled {
		return
	}
	if e.Frames != nil {
		j.tip = e.End()
	}
	if j.writes.conn != nil {
		j.transmit(f)
	}
}

func (j *Journal) transmit(f *flight) {
	statements := f.parts(j.id)
	if f.isLast {
		statements = append(statements, with(unlock))
	}
	f.sentOn, f.sentAt, f.mayBeIn = j.writes.conn, time.Now(), f.Frames != nil
	if j.lastUse = f.sentAt; f.sentOn.send(statements...) != nil {
		f.sentOn.sever() // so that Receive learns of it
	}
}

// parts returns the statements that append the entry, or that only look at the log if there is none.
func (f *flight) parts(writer int64) (statements []statement) {
	if f.Frames == nil {
		return []statement{with(checkTail)}
	}
	previous, growth, hasSchema := f.after.Append(nil), f.Growth, f.Schema() != nil
	for i, frame := range f.Frames {
		for data := range slices.Chunk(frame, partSize) {
			var position []byte
			if frame = frame[len(data):]; len(frame) == 0 && i == len(f.Frames)-1 {
				position = f.End().Append(nil)
			}
			statements = append(statements, with(appendPart, blob(previous), number(f.after.Commit+1), number(len(statements)),
				number(writer), number(growth), truth(hasSchema), blob(position), blob(data)))
			previous, growth = nil, 0
		}
	}
	return statements
}

// Receive makes one attempt to settle an entry that is in doubt.
func (j *Journal) Receive() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	f := j.flights[0]
	for !f.isSettled {
		if c := f.sentOn; c != nil && c == j.writes.conn {
			j.mu.Unlock()
			results, err := c.receive()
			j.mu.Lock()
			j.hear(f, results, err)
		} else if err := j.settle(); err != nil {
			j.mu.Unlock()
			time.Sleep(retryTime)
			j.mu.Lock()
			return fmt.Errorf("%w; a commit was under way, and %w", err, journal.ErrInDoubt)
		}
	}
	if j.flights = slices.Delete(j.flights, 0, 1); f.outcome != nil {
		j.contended.Store(true)
		j.writes.drop()
	} else if f.Frames != nil {
		j.tell(f.End().Commit)
	}
	return f.outcome
}

// hear takes in the server's answer to a flight, or the loss of the connection.
func (j *Journal) hear(f *flight, results [][]row, err error) {
	switch {
	case err != nil && isLoss(err):
		j.contended.Store(true)
		j.writes.drop()
	case hasCode(err, notNullViolation, uniqueViolation):
		j.fail(errRevoked)
	case hasCode(err, queryCanceled, lockNotAvailable):
		j.fail(j.explain(err))
	case err != nil:
		j.fail(err)
	case len(results[0]) == 0 || f.Frames == nil && !isAt(results[0][0][1], f.after):
		j.fail(errRevoked)
	default:
		if f.isSettled = true; results[0][0].truth(0) {
			j.contended.Store(true)
		}
		j.gauge(f)
	}
}

// fail settles all flights that are open. Each builds on those before it, so none can land after one has not.
func (j *Journal) fail(cause error) {
	j.failure = cause
	for _, f := range j.flights {
		if !f.isSettled {
			f.isSettled, f.outcome = true, cause
		}
	}
}

// gauge learns from a flight that has landed. It keeps a minimum that creeps up, since longer times are mostly queueing.
func (j *Journal) gauge(f *flight) {
	if f.Frames == nil {
		return
	}
	took, trip := time.Since(f.sentAt), f.sentOn.roundTrip
	j.quickest = min(took, cmp.Or(j.quickest+j.quickest/256, took))
	j.depth.Store(int64(min(trip/max(j.quickest-trip, 1), mostDepth)))
}

// settle goes on after the loss of a connection. It fails if an entry is still in doubt.
func (j *Journal) settle() error {
	open := slices.DeleteFunc(slices.Clone(j.flights), func(f *flight) bool { return f.isSettled })
	if !slices.ContainsFunc(open, func(f *flight) bool { return f.Frames != nil }) {
		j.fail(j.explain(errNotConnected))
		return nil
	}
	var found row
	err := j.writes.use(func(c *conn) (err error) {
		if _, err = acquire(c, with(ping)); err == nil {
			found, err = c.one(with(signIn, number(j.id)), with(findOwn, number(j.id), number(open[0].after.Commit)))
		}
		return err
	})
	if err != nil {
		if slices.ContainsFunc(open, func(f *flight) bool { return f.mayBeIn }) {
			return err
		}
		j.fail(err)
		return nil
	}
	landed := 1 + slices.IndexFunc(open, func(f *flight) bool { return f.mayBeIn && f.after.Commit+1 == uint64(found.number(0)) })
	for _, f := range open[:landed] {
		if f.isSettled = true; f.isLast {
			j.writes.drop()
		}
	}
	for _, f := range open[landed:] {
		j.transmit(f)
	}
	return nil
}
