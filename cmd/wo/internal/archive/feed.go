package archive

import (
	"context"
	"errors"
	"sync"
	"time"

	"wo/rt/db/journal"
)

const (
	pieceSize = 8 << 20   // at which files are cut
	feedSize  = 256 << 20 // of the commits that may wait for a place that is slow or away
)

// A piece is a file of a log, before it is written.
type piece struct {
	after  uint64
	ends   []journal.Position // of its entries
	frames []byte
}

func (p *piece) end() journal.Position { return p.ends[len(p.ends)-1] }

// A feed reads a store's commits as they come, whatever the place is doing, since
// a compaction may soon fold them away.
type feed struct {
	open    func() (journal.Journal, error)
	journal journal.Journal // nil after a failure
	at      journal.Position
	cancel  context.CancelFunc
	done    sync.WaitGroup

	mu     sync.Mutex
	filled *piece // the last of news.pieces, unless that has been handed out
	size   int
	news
}

// news is what a feed has for the copy.
type news struct {
	pieces  []*piece
	until   int64 // when the store was last seen to have no more
	trouble error // why it cannot be read for now
	broken  bool  // no commits lead on from the pieces
}

// startFeed reads on from at. It takes over j, which may be nil.
func startFeed(open func() (journal.Journal, error), j journal.Journal, at journal.Position) *feed {
	ctx, cancel := context.WithCancel(context.Background())
	f := &feed{open: open, journal: j, at: at, cancel: cancel}
	f.done.Go(func() { f.run(ctx) })
	return f
}

// stop returns after one last read.
func (f *feed) stop() {
	f.cancel()
	f.done.Wait()
}

var errFull = errors.New("the feed is full")

func (f *feed) run(ctx context.Context) {
	defer f.disconnect()
	for {
		isLast, isFresh, began := ctx.Err() != nil, f.journal == nil, time.Now()
		err := f.read()
		isLost := errors.Is(err, journal.ErrGone) || errors.Is(err, journal.ErrDiverged)
		if err != nil && err != errFull {
			f.disconnect()
		}
		if isLost && !isFresh { // another directory may have been put in its place, and lead on
			continue
		}
		f.mu.Lock()
		if f.trouble, f.broken = err, isLost; err == nil {
			f.until = began.UnixNano()
		}
		f.mu.Unlock()
		if isLast || isLost {
			return
		}
		pause, cancel := context.WithTimeout(ctx, interval)
		if err != nil || f.journal.Await(pause, f.at) != nil {
			<-pause.Done()
		}
		cancel()
	}
}

func (f *feed) read() error {
	if f.journal == nil {
		opened, err := f.open()
		if err != nil {
			return err
		}
		f.journal = opened
	}
	return f.journal.Follow(f.at, f.add)
}

func (f *feed) disconnect() {
	if f.journal != nil {
		_ = f.journal.Close() // it has only been read
		f.journal = nil
	}
}

func (f *feed) add(e journal.Entry) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.size >= feedSize {
		return errFull
	}
	if f.filled == nil || len(f.filled.frames) >= pieceSize {
		f.filled = &piece{after: f.at.Commit}
		f.pieces = append(f.pieces, f.filled)
	}
	for _, frame := range e.Frames {
		f.filled.frames, f.size = append(f.filled.frames, frame...), f.size+len(frame)
	}
	f.at = e.End()
	f.filled.ends = append(f.filled.ends, f.at)
	return nil
}

// peek leaves the pieces in the feed, until they are dropped.
func (f *feed) peek() news {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.filled = nil
	return f.news
}

// drop lets go of the first piece.
func (f *feed) drop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.size -= len(f.pieces[0].frames)
	f.pieces[0] = nil
	f.pieces = f.pieces[1:]
}
