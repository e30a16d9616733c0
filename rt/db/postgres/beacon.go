package postgres

// Processes hear of each other by NOTIFY. That is sent apart from the commits, and at most
// every few milliseconds, since the server lets only one notifying transaction commit at a
// time. Nothing depends on it but promptness: an idle process also asks once a second.

import (
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt"
	"wo/rt/db/journal"
)

const (
	restTime = 20 * time.Millisecond // between notifications
	pollTime = time.Second
	// dismissTime is how long a start waits for programs to stop. Those that have not are left behind.
	dismissTime = rt.Grace + 5*time.Second
)

// beacon is the part of a [Journal] that listens and notifies.
type beacon struct {
	lit    sync.Once
	member *member // nil unless the process is enrolled

	heard     chan struct{}
	lastHeard atomic.Uint64 // the latest commit that has been announced, until Await takes it

	lastLock  atomic.Uint64 // the commit that the latest Lock led to
	isLocking atomic.Bool

	untold            chan struct{}
	lastOwn, lastTold atomic.Uint64
}

type member struct {
	since     uint64
	dismissed func(why string)
}

// Await waits for a notification of a later commit, or for a second.
func (j *Journal) Await(ctx context.Context, after journal.Position) error {
	j.light(nil)
	for poll := time.After(pollTime); ; {
		heard := j.lastHeard.Swap(0)
		if heard > after.Commit && j.isLocking.Load() { // which will bring that commit too
			time.Sleep(restTime)
			after.Commit = max(after.Commit, j.lastLock.Load())
		}
		if heard > after.Commit {
			return ctx.Err()
		}
		select {
		case <-j.heard:
		case <-poll:
			return ctx.Err()
		case <-ctx.Done():
			return ctx.Err()
		case <-j.open.Done():
			return journal.ErrClosed
		}
	}
}

func raise(flag chan<- struct{}) {
	select {
	case flag <- struct{}{}:
	default:
	}
}

// tell has the other processes hear of a commit soon.
func (j *Journal) tell(commit uint64) {
	j.lastOwn.Store(commit)
	raise(j.untold)
}

// hush sends what a process that is closing has yet to tell.
func (j *Journal) hush() {
	if j.lastTold.Load() != j.lastOwn.Load() && j.outage.Load() == nil {
		_, _ = j.ask(j.announcement()) // the others will ask anyway
	}
}

func (j *Journal) announcement() statement {
	j.lastTold.Store(j.lastOwn.Load())
	return with(notify, text(strconv.FormatUint(j.lastTold.Load(), 10)))
}

// Enrol takes the lock that all running programs share. It comes before the first Await.
func (j *Journal) Enrol(since journal.Position, dismissed func(why string)) error {
	j.member = &member{since.Commit, dismissed}
	c, err := j.once(writePatience, j.listen)
	if err == nil {
		j.light(c)
		j.folding.Go(j.keepFolding)
	}
	return err
}

func (j *Journal) listen(c *conn) error {
	c.notified = j.notified
	name, err := c.one(with(nameChannel))
	if err == nil {
		err = c.exec(with("listen " + string(name[0])))
	}
	if err == nil && j.member != nil { // one that is paused or cut off does not count for long
		err = c.exec(with(enrol), with(configure, text("idle_session_timeout"), text("10s")))
	}
	return err
}

// light starts listening, on c if that is not nil, and on a new connection whenever one is lost.
func (j *Journal) light(c *conn) {
	j.lit.Do(func() {
		go func() {
			for ; j.open.Err() == nil; time.Sleep(retryTime) {
				if c != nil {
					j.shine(c)
				}
				c, _ = j.once(writePatience, j.listen)
			}
		}()
	})
}

// shine uses a connection until that fails.
func (j *Journal) shine(c *conn) {
	defer c.close()
	j.hearOf(math.MaxUint64) // of what it may have missed
	lost := make(chan struct{})
	go func() {
		defer close(lost)
		for err := error(nil); err == nil; {
			_, err = c.receive()
		}
	}()
	for err := error(nil); err == nil && c.epoch == j.epoch.Load(); time.Sleep(restTime) {
		select {
		case <-j.untold:
			err = c.send(j.announcement())
		case <-time.After(pollTime):
			err = c.send(with(ping))
		case <-lost:
			return
		}
	}
}

func (j *Journal) hearOf(commit uint64) {
	for last := j.lastHeard.Load(); last < commit && !j.lastHeard.CompareAndSwap(last, commit); {
		last = j.lastHeard.Load()
	}
	raise(j.heard)
}

// notified takes a commit's number, or "leave POSITION REASON". That is for the programs
// which were running at the position, and so not for one that has since made the change.
func (j *Journal) notified(payload string) {
	if commit, err := strconv.ParseUint(payload, 10, 64); err == nil {
		j.hearOf(commit)
	} else if words := strings.SplitN(payload, " ", 3); len(words) == 3 && words[0] == "leave" && j.member != nil {
		if at, _ := hex.DecodeString(words[1]); len(at) == journal.PositionSize && j.member.since <= journal.DecodePosition(at).Commit {
			j.member.dismissed(words[2])
		}
	}
}

// Dismiss asks again and again, for the sake of programs that are just starting or reconnecting.
func (j *Journal) Dismiss(why error) error {
	for began, isReported := time.Now(), false; time.Since(began) < dismissTime; time.Sleep(retryTime) {
		told, err := j.ask(with(dismiss, number(j.lastRead.Load()), text(fmt.Sprint(why))))
		if err != nil {
			return err
		} else if len(told) == 0 {
			return journal.ErrGone
		}
		if isRunning, err := j.IsRunning(); err != nil || !isRunning {
			return err
		}
		if !isReported && time.Since(began) > retryTime {
			j.report(fmt.Sprintf("waiting for the running programs to stop, because %v", why))
			isReported = true
		}
	}
	return nil
}

// IsRunning reports whether any program is running on the store.
func (j *Journal) IsRunning() (bool, error) {
	rows, err := j.ask(with(isDeserted))
	return err == nil && !rows[0].truth(0), err
}
