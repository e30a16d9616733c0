package disk

import (
	"bytes"
	"cmp"
	"fmt"

	"wo/rt/db/journal"
)

// A survey reads through the logs of an image to find where its last whole commit
// ends, and holds that against the mark. So nothing of an unfinished commit is
// ever replayed, however large it is.
type survey struct {
	*Image
	least   mark
	gap     *Damage // a log that should follow those of the image
	barrier *Damage // a frame not to read, although its checksums are good

	reached bool    // the position in the mark is on the chain
	torn    *Damage // what an unfinished write would be, if the mark says that it was finished
}

// surveyUpToDamage makes a salvage end before the commit in which the damage lies.
func (im *Image) surveyUpToDamage() error {
	s := survey{Image: im, barrier: im.Damage}
	if err := im.rewind(); err != nil {
		return err
	}
	return s.run()
}

func (s *survey) run() error {
	s.reached = s.base == s.least.synced || s.base.Commit > s.least.synced.Commit
	for i := range s.Logs {
		if err := s.readLog(i); err != nil {
			return s.stopAt(err)
		}
	}
	if s.gap != nil {
		return s.stopAt(s.gap)
	}
	end := cmp.Or(s.torn, &Damage{s.logPath(len(s.Logs) - 1), s.active().Size, "the log ends"})
	switch synced := s.least.synced; {
	case s.End.Commit < synced.Commit:
		end.Cause += fmt.Sprintf(", after commit %d of the %d that were synced", s.End.Commit, synced.Commit)
	case !s.reached:
		end.Cause = fmt.Sprintf("commit %d is not the one that was synced, so the files are from different copies of the store", synced.Commit)
	case s.torn != nil && s.least.closed && s.End == synced:
		end.Cause = "bytes follow the last commit, although the store was closed"
	default:
		return nil
	}
	return s.stopAt(end)
}

func (s *survey) readLog(i int) error {
	size, err := s.logs[i].Size()
	if err != nil {
		return err
	}
	log, r, schema := &s.Logs[i], s.logFrames(i, size, s.End), s.Schema
	for err = r.next(false); err == nil; err = r.next(false) {
		if s.barrier != nil && s.barrier.Offset == r.start && s.barrier.Path == r.path {
			return s.barrier
		}
		if r.Is(journal.HoldsSchema) {
			schema = bytes.Clone(r.payload)
		}
		if r.Is(journal.Continues) {
			continue
		}
		log.Size, s.End, s.Schema = r.end, r.Position, schema
		if log.synced = r.start; s.End.Commit <= s.least.synced.Commit {
			log.synced = r.end
		}
		s.reached = s.reached || s.End == s.least.synced
	}
	if err != journal.ErrNoFrame {
		return err
	}
	return s.judgeTail(i, r)
}

// judgeTail tells whether what follows the last good frame of a log is damage.
func (s *survey) judgeTail(i int, r *frameReader) error {
	t, err := r.tail()
	if err != nil {
		return err
	}
	left := r.end + int64(t.written) - s.Logs[i].Size
	bad := &Damage{r.path, r.end, journal.ErrNoFrame.Error()}
	h, valid := t.parse(t.bytes, r.end)
	switch foreign := valid && h.Previous != r.Sum; {
	case foreign && r.end == 0 && i > 0:
		return &Damage{s.logPath(i - 1), s.Logs[i-1].Size, "records are missing from here on"}
	case foreign:
		return &Damage{r.path, r.end, "the record there does not follow from what precedes it"}
	case left == 0 || t.grew():
		return nil
	case !t.unfinished(s.End.Commit):
		return bad
	}
	s.torn, s.unfinished = cmp.Or(s.torn, bad), s.unfinished+left
	return nil
}
