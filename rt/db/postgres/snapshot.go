package postgres

// Each snapshot is written in one transaction, under a lock of its own, beside the commits.

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"wo/rt/db/journal"
	"wo/rt/db/shape"
)

const (
	slack = 16 << 20 // how much history a store may always keep
	// trimDelay is how long folded entries stay, for the processes that have yet to read them.
	trimDelay = 5 * time.Second
)

// What a tool is refused with.
var (
	ErrOccupied = errors.New("already holds a store; name another with ?store=NAME")
	ErrInUse    = errors.New("is in use; stop all of its programs first")
)

// found creates an empty store, unless there is one.
func (j *Journal) found() error {
	err := j.RefuseIfOccupied()
	if err == nil {
		empty := &journal.Head{Identity: journal.NewIdentity(), Schema: new(shape.Schema).Encode(), End: journal.Leap(0)}
		if err = j.Create(empty, func(journal.Emit) error { return nil }); err == nil {
			j.report("created the store in " + j.name)
		}
	}
	if errors.Is(err, ErrOccupied) {
		return nil
	}
	return err
}

// RefuseIfOccupied fails with [ErrOccupied] if the store exists.
func (j *Journal) RefuseIfOccupied() error {
	rows, err := j.ask(with(findStore, text(j.schema)))
	if err == nil && rows[0].truth(1) {
		return fmt.Errorf("%s %w", j.name, ErrOccupied)
	}
	return err
}

// inBulk readies a connection for work that may take long, and may have to wait for more of the kind.
func inBulk(c *conn) error {
	c.socket.patience = bulkPatience
	return c.exec(with(configure, text("lock_timeout"), text("0")), with(configure, text("idle_in_transaction_session_timeout"), text("5min")))
}

// Create makes a store of the rows that fill emits, which are those at h. It appears whole or not at all.
func (j *Journal) Create(h *journal.Head, fill func(journal.Emit) error) error {
	var found row
	c, err := j.once(bulkPatience, func(c *conn) (err error) {
		if err = inBulk(c); err == nil {
			found, err = c.one(with("begin"), with(lockName, text(j.schema)), with(findStore, text(j.schema)))
		}
		return err
	})
	if err != nil {
		return err
	}
	defer c.close()
	if found.truth(1) {
		return fmt.Errorf("%s %w", j.name, ErrOccupied)
	}
	var steps []statement
	if !found.truth(0) { // even "if not exists" needs a right that the owner of a schema may lack
		steps = append(steps, with(`create schema "`+strings.ReplaceAll(j.schema, `"`, `""`)+`"`))
	}
	for _, create := range createTables {
		steps = append(steps, with(create))
	}
	if err := c.exec(append(steps, with(insertStore, number(format), blob(h.Identity[:])), leapTo(h.End))...); err != nil {
		return fmt.Errorf("cannot create the store in %s: %w", j.name, err)
	}
	note, _, err := j.writeSnapshot(c, 1, h, fill)
	if err != nil {
		return err
	}
	return j.commit(c, note)
}

func leapTo(end journal.Position) statement {
	return with(insertLeap, number(end.Commit), blob(end.Append(nil)))
}

// writeSnapshot returns the statement that makes it the store's, once the log ends at h.
func (s *server) writeSnapshot(c *conn, generation int64, h *journal.Head, fill func(journal.Emit) error) (note statement, size int64, err error) {
	var pending []byte
	count := 0
	flush := func(least int) (err error) {
		rest := pending
		for ; len(rest) >= least && err == nil; count++ {
			part := rest[:min(len(rest), partSize)]
			err = c.exec(with(insertPart, number(generation), number(count), blob(part)))
			rest, size = rest[len(part):], size+int64(len(part))
		}
		if len(rest) < len(pending) {
			pending = append(pending[:0], rest...)
		}
		return s.explain(err)
	}
	err = h.Snapshot(fill, func(f journal.Frame) error {
		pending = append(pending, f...)
		return flush(partSize)
	})
	if err == nil {
		err = flush(1)
	}
	if err == nil {
		err = s.explain(c.exec(with(dropOlder, number(generation))))
	}
	return with(noteSnapshot, number(generation), number(h.End.Commit), number(size)), size, err
}

func (s *server) commit(c *conn, last ...statement) error {
	err := c.exec(append(last, with("commit"))...)
	if err != nil && isLoss(err) {
		return fmt.Errorf("%w; %w, so look with `wo db info`", s.explain(err), journal.ErrInDoubt)
	}
	return s.explain(err)
}

// Replace makes the operations that fill emits the whole contents of the store, which must
// still be at old. That counts as a commit, but no entry leads to it.
func (j *Journal) Replace(old *journal.Head, schema []byte, fill func(journal.Emit) error) error {
	var store row
	c, err := j.once(bulkPatience, func(c *conn) (err error) {
		if err = inBulk(c); err == nil {
			store, err = c.one(with("begin"), with(lockFold), with(readStore))
		}
		return err
	})
	if err != nil {
		return err
	}
	defer c.close()
	h := &journal.Head{Identity: old.Identity, Schema: schema, End: journal.Leap(old.End.Commit + 1)}
	note, _, err := j.writeSnapshot(c, store.number(2)+1, h, fill)
	if err != nil {
		return err
	}
	if err := j.RefuseIfRunning(); err != nil {
		return err
	}
	last, err := c.one(with(lockToLeap), with(configure, text("idle_in_transaction_session_timeout"), text("3s")), with(checkTail))
	if err != nil {
		return j.explain(err)
	} else if !isAt(last[1], old.End) {
		return fmt.Errorf("%s has been written to meanwhile, and so %w", j.name, ErrInUse)
	}
	return j.commit(c, leapTo(h.End), note, with(trim, number(h.End.Commit)))
}

// RefuseIfRunning fails with [ErrInUse] if any program is running on the store.
func (j *Journal) RefuseIfRunning() error {
	isRunning, err := j.IsRunning()
	if isRunning {
		return fmt.Errorf("%s %w", j.name, ErrInUse)
	}
	return err
}

// Compact folds the log into a new snapshot now, and returns the store's size before and after.
func (j *Journal) Compact() (before, after int64, err error) {
	im, err := j.read(func(c *conn) error { return errors.Join(inBulk(c), c.exec(with(lockFold))) })
	if err != nil {
		return 0, 0, err
	}
	defer im.Close()
	after, err = j.fold(im, 0)
	return im.size, after, err
}

// fold supersedes an image whose connection has the lock for that.
func (j *Journal) fold(im *Image, delay time.Duration) (size int64, err error) {
	folded, err := journal.Fold(im)
	if err != nil {
		return 0, err
	}
	note, size, err := j.writeSnapshot(im.conn, im.generation+1, &im.Head, folded.Rows)
	if err == nil {
		err = j.commit(im.conn, note)
	}
	if err != nil {
		return 0, err
	}
	j.rest(delay)
	return size, j.explain(im.conn.exec(with(trim, number(im.End.Commit)), with(forgetWriters)))
}

// keepFolding keeps the store in proportion to its rows. A program looks as it starts, and while it writes.
func (j *Journal) keepFolding() {
	const afterFailure = time.Minute
	for checked := uint64(math.MaxUint64); ; {
		pause := pollTime
		if written := j.lastOwn.Load(); written != checked && j.outage.Load() == nil {
			checked = written
			if err := j.foldIfDue(); err != nil && j.open.Err() == nil {
				j.report("compaction failed, and will be tried again later: " + err.Error())
				pause = afterFailure
			}
		}
		if !j.rest(pause) {
			return
		}
	}
}

// rest reports false if it is cut short by Close.
func (j *Journal) rest(pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-j.closing.Done():
		return false
	}
}

func (j *Journal) foldIfDue() error {
	due := with(isFoldDue, number(slack))
	if rows, err := j.ask(due); err != nil || len(rows) == 0 || !rows[0].truth(0) {
		return nil // requests tell of an outage
	}
	var isOurs row
	im, err := j.read(func(c *conn) (err error) {
		if isOurs, err = c.one(with(tryLockFold)); err == nil && isOurs.truth(0) {
			isOurs, err = c.one(due) // another may just have finished
		}
		return errors.Join(err, inBulk(c))
	})
	if err != nil {
		return err
	}
	defer im.Close()
	if isOurs.truth(0) {
		_, err = j.fold(im, trimDelay)
	}
	return err
}
