package tools

import (
	"errors"

	"wo/rt/db/disk"
	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// Backup copies the store to dest, which must not hold one.
func (s Store) Backup(dest string) (summary *Summary, err error) {
	err = s.homeAt(dest).receive(func(create creator) error {
		c, err := s.read()
		if err != nil {
			return err
		}
		defer c.Close()
		summary, err = copyRows(create, c.copied, c.schema, c.rows)
		return err
	})
	return summary, err
}

// Restore makes the store, which must not exist, from the image that read gives.
func (s Store) Restore(read func() (journal.Image, error)) (summary *Summary, err error) {
	err = s.home().receive(func(create creator) error {
		im, err := read()
		if err != nil {
			return err
		}
		defer im.Close()
		folded, err := journal.Fold(im)
		if err == nil {
			summary, err = copyRows(create, im.Current(), folded.Schema, folded.Rows)
		}
		return err
	})
	return summary, err
}

func copyRows(create creator, h *journal.Head, schema *shape.Schema, rows func(journal.Emit) error) (*Summary, error) {
	summary := newSummary(schema)
	return summary, create(h, func(emit journal.Emit) error {
		return rows(func(op *wire.Op) error { return errors.Join(summary.count(op), emit(op)) })
	})
}

// Compact leaves in the files only the rows as they are now. It returns the
// number of bytes in use before and after.
func (s Store) Compact() (before, after int64, err error) { return s.home().compact() }

// Losses are what a salvage could not recover.
type Losses struct {
	Damage     *disk.Damage // nil if the whole store was sound
	Stopped    bool         // by the damage, which otherwise lies beside the commits
	LeftBehind []File       // the first from the damage's offset on
}

// A Salvage tells what was recovered, and what was not.
type Salvage struct {
	*Summary
	Losses
	// Flaw is a rule that the copy breaks. Only damage inside a snapshot can cause
	// one, since the rows before that are not the result of any commit.
	Flaw error
}

// Salvage copies to dest all that precedes the first damage.
func (s Store) Salvage(dest string) (result *Salvage, err error) {
	err = s.homeAt(dest).receive(func(create creator) (err error) {
		result, err = s.salvageTo(create)
		return err
	})
	return result, err
}

func (s Store) salvageTo(create creator) (*Salvage, error) {
	c, err := s.home().salvage()
	if err != nil {
		return nil, err
	}
	defer c.Close()
	result := &Salvage{Losses: c.losses}
	if _, result.Flaw = check(c.schema, c.rows); result.Flaw != nil && !IsDamage(result.Flaw) {
		return nil, result.Flaw
	}
	if result.Summary, err = copyRows(create, c.copied, c.schema, c.rowsReservingRefs); err != nil {
		return nil, err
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
