package tools

import (
	"errors"
	"fmt"

	"wo/rt/db/disk"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// Backup copies the store to dest, which must not hold one.
func (s Store) Backup(dest string) (*Summary, error) {
	c, err := s.read()
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return s.create(dest, c, c.rows)
}

// create makes a store at dest with the schema of c, and the given rows.
func (s Store) create(dest string, c *contents, rows func(disk.Emit) error) (*Summary, error) {
	dir, summary := s.dir(dest), newSummary(c.schema)
	return summary, change(dir, true, func() error {
		if existing, err := dir.Read(); !errors.Is(err, disk.ErrNoStore) {
			if err == nil {
				existing.Close()
			}
			return fmt.Errorf("%s already holds a store, or a part of one; name a new directory", dest)
		}
		_, err := dir.Replace(nil, c.Schema, func(emit disk.Emit) error {
			return rows(func(op *wire.Op) error { return errors.Join(summary.count(op), emit(op)) })
		})
		return err
	})
}

// A Salvage tells what was recovered, and what was not.
type Salvage struct {
	*Summary
	Damage     *disk.Damage // nil if the whole store was sound
	LeftBehind []File       // the first from the damage's offset on
	// Flaw is a rule that the copy breaks. Only damage inside a snapshot can cause
	// one, since the rows before that are not the result of any commit.
	Flaw error
}

// Salvage copies to dest all that precedes the first damage.
func (s Store) Salvage(dest string) (*Salvage, error) {
	c, err := s.readOnce(true)
	if damage, ok := errors.AsType[*disk.Damage](err); ok {
		return nil, fmt.Errorf("nothing precedes the damage in %s, at offset %d: %s; restore a backup", damage.Path, damage.Offset, damage.Cause)
	} else if err != nil {
		return nil, err
	}
	defer c.Close()
	result := &Salvage{Damage: c.Damage}
	if _, result.Flaw = check(c.schema, c.rows); result.Flaw != nil && !IsDamage(result.Flaw) {
		return nil, result.Flaw
	}
	if result.Summary, err = s.create(dest, c, c.rowsReservingRefs); err != nil || c.Damage == nil {
		return result, err
	}
	for path, size := range s.dir(s.Path).Files {
		if path == c.Damage.Path {
			result.LeftBehind = append(result.LeftBehind, File{path, size - c.Damage.Offset})
		} else if c.Skipped(path) {
			result.LeftBehind = append(result.LeftBehind, File{path, size})
		}
	}
	return result, nil
}

// rowsReservingRefs is rows, except that an id which a ref holds counts as issued
// even if its row is lost. A new row must not inherit the old one's referrers.
func (c *contents) rowsReservingRefs(emit disk.Emit) error {
	lastIDs := map[string]int64{}
	var cells [][]byte
	err := c.rows(func(op *wire.Op) (err error) {
		t := &c.schema.Tables[op.Table]
		if lastIDs[t.Name] = max(lastIDs[t.Name], op.ID); op.Verb == wire.LastID {
			return nil
		}
		if cells, err = splitRow(cells, t, op.Body); err != nil {
			return err
		}
		for i, f := range t.Columns {
			if f.Ref != "" {
				lastIDs[f.Ref] = max(lastIDs[f.Ref], refIn(&f, cells[i]))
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

func splitRow(cells [][]byte, t *shape.Table, row []byte) ([][]byte, error) {
	cells, err := wire.Cells(cells[:0], row)
	if err == nil && len(cells) != len(t.Columns) {
		err = wire.ErrMalformed
	}
	return cells, err
}

// rewrite locks the store and opens it, for work that replaces its contents.
func (s Store) rewrite(work func(*disk.Dir, *contents) error) error {
	dir := s.dir(s.Path)
	return change(dir, false, func() error {
		c, err := s.read()
		if err != nil {
			return err
		}
		defer c.Close()
		return work(dir, c)
	})
}
