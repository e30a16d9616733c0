package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt/db/journal"
)

// interval is the time between writes to the log. Tests shorten it.
var interval = 500 * time.Millisecond

const (
	heartbeat    = time.Minute      // between writes of a head that has only its time to tell
	surveyPeriod = 10 * time.Minute // between checks that the place still has all that it was given
	lastWait     = 10 * time.Second // for the place, after a request to stop
)

// A Follower keeps a copy of a store.
type Follower struct {
	Open  func() (journal.Journal, error)
	Place Place
	// Keep is how far back the copy must go.
	Keep time.Duration
	// Report is told what the operator should know, by any goroutine.
	Report func(message string)

	stamp   stamp
	ours    map[string]bool // the generations that it found or made
	highest int

	current *volume // the newest that is whole, if any
	leadsOn bool    // the feed adds to that
	draft   *draft  // if that is so, it starts no new history
	feed    *feed

	marked    head
	markedAt  time.Time
	surveyDue time.Time
	draftDue  time.Time
	pruning   atomic.Bool
	pruners   sync.WaitGroup
}

// Run follows until stop ends, and then copies what is left. After a good start it
// outlasts any trouble but a store or a place that is no longer its own.
func (f *Follower) Run(stop context.Context) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer func() {
		f.halt(ctx)
		cancel()
		f.pruners.Wait()
	}()
	defer context.AfterFunc(stop, func() { time.AfterFunc(lastWait, cancel) })()
	if err := f.start(ctx); err != nil {
		return err
	}
	var complained time.Time
	for pause := interval; stop.Err() == nil; {
		next := time.After(pause)
		switch err := f.round(ctx); {
		case errors.As(err, new(refusal)):
			return err
		case err != nil:
			if pause = min(pause*5/4, 10*interval); time.Since(complained) >= time.Minute {
				complained = time.Now()
				f.Report(fmt.Sprintf("the copy is falling behind: %v; trying again", err))
			}
		case !complained.IsZero() && f.leadsOn:
			complained, pause = time.Time{}, interval
			f.Report("the copy is up to date again")
		}
		select {
		case <-next:
		case <-f.firstSnapshot():
		case <-stop.Done():
		}
	}
	if err := f.finish(ctx); err != nil {
		return fmt.Errorf("stopped before the copy was up to date: %w", err)
	}
	return nil
}

// firstSnapshot returns what is closed once the copy could be made whole, or nil if it is.
func (f *Follower) firstSnapshot() <-chan struct{} {
	if f.draft == nil || f.leadsOn || time.Now().After(f.surveyDue) {
		return nil
	}
	return f.draft.done
}

func (f *Follower) start(ctx context.Context) error {
	err := f.read(func(im journal.Image) error {
		f.stamp = stamp{format, im.Current().Identity}
		if err := f.Place.Make(""); err != nil {
			return fmt.Errorf("cannot make the directory for the copy: %w", err)
		}
		return nil
	})
	if err == nil {
		err = f.survey(ctx)
	}
	if err == nil && f.feed == nil {
		err = f.beginHistory(ctx)
	}
	return err
}

func (f *Follower) finish(ctx context.Context) error {
	for range 3 { // a break takes one round to find, and another to mend
		if f.feed != nil {
			f.feed.stop()
		}
		if f.draft != nil && !f.leadsOn {
			<-f.draft.done
		}
		f.markedAt, f.draftDue = time.Time{}, time.Now().Add(lastWait)
		stopped := f.feed
		if err := f.round(ctx); err != nil || f.leadsOn && f.feed == stopped {
			return err
		}
	}
	return errors.New("the store keeps moving on")
}

// read gives use an image of the store.
func (f *Follower) read(use func(journal.Image) error) error {
	j, err := f.Open()
	if err != nil {
		return err
	}
	defer j.Close()
	im, err := j.Read()
	if err != nil {
		return err
	}
	defer im.Close()
	return use(im)
}

// round brings the copy up to what the feed has.
func (f *Follower) round(ctx context.Context) error {
	if time.Now().After(f.surveyDue) {
		if err := f.survey(ctx); err != nil {
			return err
		}
	}
	if f.feed == nil {
		return f.beginHistory(ctx)
	}
	news := f.feed.peek()
	if err := f.copy(ctx, news); err != nil {
		f.surveyDue = time.Time{}
		return err
	}
	switch {
	case news.broken && f.leadsOn:
		f.halt(ctx)
		f.Report(fmt.Sprintf("the store's log no longer leads on from commit %d, as after an import, a restore or a long absence", f.current.End.Commit))
		return f.beginHistory(ctx)
	case news.broken: // the draft is worth finishing first
		return nil
	case f.leadsOn && f.draft == nil && f.current.isDue(f.Keep) && time.Now().After(f.draftDue):
		return f.beginDraft(ctx, f.current.End, f.read)
	}
	return news.trouble
}

func (f *Follower) copy(ctx context.Context, news news) error {
	for _, p := range news.pieces {
		if f.leadsOn {
			if err := f.current.add(ctx, f.Place, p); err != nil {
				return err
			}
		}
		if f.feed.drop(); f.draft != nil {
			if err := f.draft.add(ctx, f.Place, p); err != nil {
				return f.giveUpDraft(ctx, err)
			}
			f.draft.passed = append(f.draft.passed, p.ends...)
		}
	}
	if f.draft != nil && f.draft.isDone() {
		if err := f.publishDraft(ctx); err != nil {
			return err
		}
	}
	if !f.leadsOn {
		return nil
	}
	f.current.Until = max(f.current.Until, news.until)
	return f.mark(ctx)
}

// mark brings the head up to date. Some servers take only one write a second to the same name.
func (f *Follower) mark(ctx context.Context) error {
	h, age := head{f.stamp, f.current.Name, f.current.reach}, time.Since(f.markedAt)
	if hasMoved := h.Generation != f.marked.Generation || h.End != f.marked.End; age < 2*interval || !hasMoved && age < heartbeat {
		return nil
	}
	if err := putRecord(ctx, f.Place, headName, h); err != nil {
		return err
	}
	f.marked, f.markedAt = h, time.Now()
	return nil
}

// halt stops reading the store, and forgets what has not been copied.
func (f *Follower) halt(ctx context.Context) {
	if f.feed != nil {
		f.feed.stop()
	}
	f.feed, f.leadsOn = nil, false
	f.dropDraft(ctx)
}

func (f *Follower) dropDraft(ctx context.Context) {
	if f.draft != nil {
		f.draft.stop()
		_ = f.Place.Remove(ctx, f.draft.Name) // or else prune will
		f.draft = nil
	}
}

func (f *Follower) giveUpDraft(ctx context.Context, cause error) error {
	if f.dropDraft(ctx); !f.leadsOn {
		f.halt(ctx)
	}
	f.draftDue = time.Now().Add(min(time.Minute, f.Keep))
	return cause
}

// beginHistory starts a generation that no commits lead to.
func (f *Follower) beginHistory(ctx context.Context) (err error) {
	if f.highest == 0 { // the head claims the place
		if err := putRecord(ctx, f.Place, headName, head{stamp: f.stamp}); err != nil {
			return err
		}
	}
	j, err := f.Open()
	if err != nil {
		return err
	}
	now := time.Now()
	im, err := j.Read()
	if err != nil {
		return errors.Join(err, j.Close())
	}
	if im.Current().Identity != f.stamp.Store {
		err = f.otherStore(f.stamp.Store, im.Current().Identity)
	} else {
		err = f.beginDraft(ctx, im.Current().End, func(write func(journal.Image) error) error {
			defer im.Close()
			return write(im)
		})
	}
	if err != nil {
		im.Close()
		return errors.Join(err, j.Close())
	}
	f.draft.read, f.feed = now, startFeed(f.Open, j, f.draft.End)
	return nil
}

func (f *Follower) otherStore(copied, followed journal.Identity) error {
	return refuse("%s is a copy of another store (%x, and this is %x); name a new place", f.Place, copied, followed)
}

func (f *Follower) beginDraft(ctx context.Context, at journal.Position, read func(write func(journal.Image) error) error) error {
	g := generation{stamp: f.stamp, Name: newName(f.highest + 1)}
	if err := f.Place.Make(g.Name); err != nil {
		f.surveyDue = time.Time{}
		return err
	}
	f.ours[g.Name], f.draft = true, startDraft(ctx, f.Place, g, at, read)
	return nil
}

// publishDraft makes the draft the current generation, once its log has reached its snapshot.
func (f *Follower) publishDraft(ctx context.Context) error {
	d := f.draft
	d.Base, d.Parts, d.Bytes, d.From = d.snapshot.Base, d.snapshot.Parts, d.snapshot.Bytes, d.snapshot.Base.Time
	switch {
	case d.err != nil:
		return f.giveUpDraft(ctx, d.err)
	case d.End.Commit < d.Base.Commit:
		return nil
	case !slices.Contains(d.passed, d.Base):
		return f.giveUpDraft(ctx, errors.New("the store was replaced while it was read"))
	case f.leadsOn:
		d.From = max(d.From, f.current.From)
		d.Before = reach{d.Base, d.From}
	case f.current != nil:
		d.succeed(f.current)
	}
	if err := putRecord(ctx, f.Place, d.Name+suffix, d.generation); err != nil {
		return err // it may be there all the same, so the draft stays
	}
	if !f.leadsOn {
		f.Report(fmt.Sprintf("copied the store as of commit %d to %s, and following it", d.Base.Commit, f.Place))
	}
	d.cancel()
	f.current, f.leadsOn, f.draft = &volume{d.generation, d.reach, d.weight}, true, nil
	f.highest, f.surveyDue = numberIn(d.Name), time.Time{}
	return nil
}
