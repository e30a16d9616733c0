package db

// What a store does for lack of memory. It refuses a write, and not the commit, since
// one commit can outgrow any limit. The commits of other processes are always taken.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"wo/rt"
	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
	"wo/rt/memory"
)

// needRoom traps, as for a full disk, unless the process has memory for more data.
// It comes after beginWrite.
func (s *Session) needRoom(t *rt.Task, alone bool, at rt.Site) {
	var rows int64
	for _, st := range s.tables {
		rows += st.rowCount()
	}
	if !t.UsesReserve && !t.Process.Memory.Admits(rows) {
		s.refused = true
		s.store.log.Meters.Failures.Add(1)
		trap := CommitFailed(at)
		trap.Msg += ", as memory is nearly full"
		s.endWrite(alone, trap, at)
	}
}

// outgrows reports whether one encoded value takes more memory than another. No number does.
func outgrows(value, former []byte) bool {
	const longestNumber = 1 + binary.MaxVarintLen64
	return len(value) > max(len(former), longestNumber)
}

func (st *state[R]) draftOutgrows(row *R) bool {
	return slices.ContainsFunc(st.columns, func(c *column[R]) bool { return outgrows(c.write(nil, &st.draft), c.write(nil, row)) })
}

// ErrTooLarge is why a process refuses to load a store that others are using.
var ErrTooLarge = errors.New("would not fit in memory")

// About what a loaded row takes, in bytes, beyond its encoding.
const (
	rowCost    = 8
	columnCost = 12
	indexCost  = 24
	// worstCost is the most that a byte of the files is likely to become.
	worstCost = 32
)

// checkFit keeps a guest from taking the memory that the running program needs.
func (s *Schema) checkFit(im journal.Image, where string) error {
	if im.Size() < memory.Available()/worstCost {
		return nil
	}
	needed, err := s.estimate(im)
	if err != nil {
		return err
	}
	debug.FreeOSMemory() // an earlier load may have left garbage
	if free := memory.Available(); needed > free {
		return fmt.Errorf("%s %w: loading it takes about %d MiB, and %d MiB are free; make room, or work on a backup on a larger machine",
			where, ErrTooLarge, needed>>20+1, free>>20)
	}
	return nil
}

// estimate returns about how much memory it takes to load an image.
func (s *Schema) estimate(im journal.Image) (needed int64, err error) {
	stored, err := shape.Decode(im.Current().Schema)
	if err != nil {
		return 0, im.Malformed(err)
	}
	tallies := make([]struct{ inserts, deletes, bytes int64 }, len(stored.Tables))
	err = journal.Replay(im, func(op *wire.Op) error {
		if op.Table >= len(tallies) {
			return wire.ErrMalformed
		}
		switch t := &tallies[op.Table]; op.Verb {
		case wire.Insert:
			t.inserts, t.bytes = t.inserts+1, t.bytes+int64(len(op.Body))
		case wire.Delete:
			t.deletes++
		case wire.Assign: // it may have filled a row that was inserted empty
			t.bytes += int64(len(op.Body)) / 2
		}
		return nil
	})
	for number, t := range tallies {
		name := stored.Tables[number].Name
		if i := slices.IndexFunc(s.durable, func(tb anyTable) bool { return tb.info().name == name || tb.info().was == name }); i >= 0 && t.inserts > 0 {
			perRow := rowCost + columnCost*len(stored.Tables[number].Columns) + indexCost*s.durable[i].indexCount()
			needed += (t.inserts - t.deletes) * (int64(perRow) + t.bytes/t.inserts)
		}
	}
	return needed + needed/4, err // for garbage, and for sorting long keys
}

func (tb *Table[H, R]) indexCount() int { return len(tb.indexes) }
