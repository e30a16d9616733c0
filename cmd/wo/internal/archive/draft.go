package archive

import (
	"context"
	"time"

	"wo/rt/db/journal"
)

// leastWeight is what the smallest file of a log counts as, since each costs a restore a request.
const leastWeight = 16 << 10

// A volume is a generation that commits are being added to.
type volume struct {
	generation
	reach
	weight int64 // of its log, in bytes
}

func (v *volume) add(ctx context.Context, place Place, p *piece) error {
	if err := place.Put(ctx, v.Name+"/"+span{p.after, p.end().Commit}.name(), p.frames); err != nil {
		return err
	}
	v.End, v.weight = p.end(), v.weight+int64(max(len(p.frames), leastWeight))
	return nil
}

// isDue reports whether a new generation should take over: to make a restore quicker, or so that this one can be pruned.
func (v *volume) isDue(keep time.Duration) bool {
	const leastLog, longestLife = 64 << 20, 24 * time.Hour
	return v.weight > max(v.Bytes, leastLog) || v.weight > 0 && time.Since(time.Unix(0, v.From)) > min(keep, longestLife)
}

// A draft is a volume whose snapshot is still being written, beside its log.
type draft struct {
	volume
	passed []journal.Position // by its log, which must lead through the snapshot's
	read   time.Time          // just before the store was, if it starts a new history
	cancel context.CancelFunc
	done   chan struct{}

	// These are for reading once it is done.
	snapshot generation // its Base, Parts and Bytes
	err      error
}

// startDraft begins a generation whose log starts at a position, and whose snapshot is what read gives write.
func startDraft(ctx context.Context, place Place, g generation, at journal.Position, read func(write func(journal.Image) error) error) *draft {
	ctx, cancel := context.WithCancel(ctx)
	d := &draft{volume: volume{generation: g, reach: reach{End: at}}, passed: []journal.Position{at}, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(d.done)
		d.err = read(func(im journal.Image) error { return d.writeSnapshot(ctx, place, im) })
	}()
	return d
}

func (d *draft) writeSnapshot(ctx context.Context, place Place, im journal.Image) error {
	folded, err := journal.Fold(im)
	if err != nil {
		return err
	}
	s := &d.snapshot
	s.Base = im.Current().End
	var part []byte
	return im.Current().Snapshot(folded.Rows, func(frame journal.Frame) error {
		if part = append(part, frame...); len(part) < pieceSize && frame.Header().Is(journal.Continues) {
			return nil
		}
		err := place.Put(ctx, d.Name+"/"+partName(s.Parts), part)
		s.Parts, s.Bytes, part = s.Parts+1, s.Bytes+int64(len(part)), part[:0]
		return err
	})
}

func (d *draft) isDone() bool {
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

func (d *draft) stop() {
	d.cancel()
	<-d.done
}

// succeed dates a new history, of which the old one knew nothing.
func (d *draft) succeed(old *volume) {
	isSetBack := d.Base.Time < old.End.Time
	if isSetBack { // nothing says when that happened
		d.From = d.read.UnixNano()
	}
	d.From, d.Before = max(d.From, old.From), old.reach
	if !isSetBack && d.Base.Commit == old.End.Commit+1 { // no commit lies between them
		d.Before.Until = d.From
	}
}
