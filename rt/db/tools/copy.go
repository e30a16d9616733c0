package tools

import (
	"errors"
	"fmt"

	"wo/rt/db/disk"
	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// Backup copies the store to dest, which must not hold one.
func (s Store) Backup(dest string) (summary *Summary, err error) {
	dir := s.dir(dest)
	err = dir.Receive(func() error {
		c, err := s.read()
		if err != nil {
			return err
		}
		defer c.Close()
		summary, err = c.copyTo(dir, c.rows)
		return err
	})
	return summary, err
}

// Restore makes the store, which must not exist, from the image that read gives.
func (s Store) Restore(read func() (journal.Image, error)) (summary *Summary, err error) {
	dir := s.dir(s.Path)
	err = dir.Receive(func() error {
		im, err := read()
		if err != nil {
			return err
		}
		defer im.Close()
		folded, err := journal.Fold(im)
		if err == nil {
			summary, err = copyRows(dir, im.Current(), folded.Schema, folded.Rows)
		}
		return err
	})
	return summary, err
}

func (c *contents) copyTo(dir *disk.Dir, rows func(journal.Emit) error) (*Summary, error) {
	return copyRows(dir, c.Contents(), c.schema, rows)
}

func copyRows(dir *disk.Dir, h *journal.Head, schema *shape.Schema, rows func(journal.Emit) error) (*Summary, error) {
	summary := newSummary(schema)
	return summary, dir.Copy(h, func(emit journal.Emit) error {
		return rows(func(op *wire.Op) error { return errors.Join(summary.count(op), emit(op)) })
	})
}

// Compact leaves in the files only the rows as they are now. It returns the
// number of bytes in use before and after.
func (s Store) Compact() (before, after int64, err error) {
	err = s.rewrite(func(dir *disk.Dir, c *contents) error {
		layout, err := dir.Compact(c.Image, c.rows)
		if err == nil {
			before, after = c.Size(), layout.Size()
		}
		return err
	})
	return before, after, err
}

// A Salvage tells what was recovered, and what was not.
type Salvage struct {
	*Summary
	Damage     *disk.Damage // nil if the whole store was sound
	Stopped    bool         // by the damage, which otherwise lies beside the commits
	LeftBehind []File       // the first from the damage's offset on
	// Flaw is a rule that the copy breaks. Only damage inside a snapshot can cause
	// one, since the rows before that are not the result of any commit.
	Flaw error
}

// Salvage copies to dest all that precedes the first damage.
func (s Store) Salvage(dest string) (result *Salvage, err error) {
	dir := s.dir(dest)
	err = dir.Receive(func() (err error) {
		result, err = s.salvageTo(dir)
		return err
	})
	return result, err
}

func (s Store) salvageTo(dir *disk.Dir) (*Salvage, error) {
	c, err := s.open((*disk.Dir).Open, (*disk.Dir).Salvage)
	if damage, ok := errors.AsType[*disk.Damage](err); ok {
		return nil, fmt.Errorf("nothing precedes the damage in %s, at offset %d: %s; restore a backup", damage.Path, damage.Offset, damage.Cause)
	} else if err != nil {
		return nil, err
	}
	defer c.Close()
	result := new(Salvage)
	if _, result.Flaw = check(c.schema, c.rows); result.Flaw != nil && !IsDamage(result.Flaw) {
		return nil, result.Flaw
	}
	if result.Summary, err = c.copyTo(dir, c.rowsReservingRefs); err != nil {
		return nil, err
	}
	result.Damage, result.Stopped = c.Damage, c.Stopped
	for path, size := range c.LeftBehind {
		result.LeftBehind = append(result.LeftBehind, File{path, size})
	}
	return result, nil
}

// rowsReservingRefs is rows, except that an id which a ref holds counts as issued
// even if its row is lost. A new row must not inherit the old one's referrers.
func (c *contents) rowsReservingRefs(emit journal.Emit) error {
	lastIDs := map[string]int64{}
	var cells [][]byte
	err := c.rows(func(op *wire.Op) (err error) {
		t := &c.schema.Tables[op.Table]
		if lastIDs[t.Name] = max(lastIDs[t.Name], op.ID); op.Verb == wire.LastID {
			return nil
		}
		if cells, err = t.Split(cells, op.Body); err != nil {
			return err
		}
		for i := range t.Columns {
			if c := &t.Columns[i]; c.Ref != "" {
				lastIDs[c.Ref] = max(lastIDs[c.Ref], refIn(c, cells))
			}
		}
		return emit(op)
	})
	for number, t := range c.schema.Tables {
		if err == nil {
			err = emit(&wire.Op{Verb: wire.LastID, Table: number, ID: lastIDs[t.Name]})
		}
	}
	return err
}
