package db

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"wo/rt"
	"wo/rt/db/disk"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A loader takes in an existing store. It returns the layout of the files, and
// about how many bytes of them are live.
type loader func(*disk.Dir, *disk.Image) (_ *disk.Layout, live int64, err error)

// loadOrCreate runs load on the store in dir, if there is one yet.
func (s *Store) loadOrCreate(dir *disk.Dir, load loader) (_ *disk.Layout, live int64, err error) {
	image, err := dir.Read()
	if errors.Is(err, disk.ErrNoStore) {
		return s.replaceByEmpty(dir, nil)
	} else if err != nil {
		return nil, 0, err
	}
	defer image.Close()
	return load(dir, image)
}

// load fills the empty tables.
func (s *Store) load(dir *disk.Dir, image *disk.Image) (_ *disk.Layout, live int64, err error) {
	stored, err := shape.Decode(image.Schema)
	if err != nil {
		return nil, 0, image.Malformed(err)
	}
	wanted, err := s.schema.shape()
	if err != nil {
		return nil, 0, err
	}
	if !shape.Same(stored, wanted) {
		layout, err := s.migrate(dir, image, shape.NewMigration(stored, wanted, dir.Path), wanted)
		if err != nil {
			return nil, 0, err
		}
		return layout, layout.Size(), nil
	}
	err = image.Replay(func(op *wire.Op) error {
		growth, err := s.apply(op)
		live += int64(growth)
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	s.buildIndexes()
	return &image.Layout, live, nil
}

// loadNothing is load for a store that started empty and is already in use.
func (s *Store) loadNothing(dir *disk.Dir, image *disk.Image) (_ *disk.Layout, live int64, err error) {
	// An earlier attempt of ours may have got this far; rows can only be another's.
	foreign := fmt.Errorf("another process has written to %s since this one started; start the program again", dir.Path)
	if err := image.Replay(func(*wire.Op) error { return foreign }); err != nil {
		return nil, 0, err
	}
	return s.replaceByEmpty(dir, &image.Layout)
}

func (s *Store) replaceByEmpty(dir *disk.Dir, old *disk.Layout) (_ *disk.Layout, live int64, err error) {
	wanted, err := s.schema.shape()
	if err != nil {
		return nil, 0, err
	}
	layout, err := dir.Replace(old, wanted.Encode(), func(disk.Emit) error { return nil })
	return layout, 0, err
}

// migrate loads rows that were stored under another schema. Nothing is written
// until all of them have been converted and found to meet the new constraints.
func (s *Store) migrate(dir *disk.Dir, image *disk.Image, m *shape.Migration, wanted *shape.Schema) (*disk.Layout, error) {
	refusal := func(cause error) error {
		return fmt.Errorf("the store in %s does not fit this program, and is left as it was: %w", dir.Path, cause)
	}
	folded, err := image.Fold()
	if err != nil {
		return nil, err
	}
	err = folded.Rows(func(op *wire.Op) error {
		keep, err := m.Rewrite(op)
		if err != nil {
			return refusal(err)
		} else if keep {
			_, err = s.apply(op)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.buildIndexes()
	for _, t := range s.schema.durable {
		if err := s.tables[t.info().slot].verify(rt.NewProcess(nil).NewTask(), true); err != nil {
			return nil, refusal(err)
		}
	}
	layout, err := dir.Replace(&image.Layout, wanted.Encode(), s.dump)
	if err == nil {
		s.report(fmt.Sprintf("migrated the store in %s: %s", dir.Path, m.Summary()))
	}
	return layout, err
}

func (s *Store) apply(op *wire.Op) (growth int, err error) {
	if op.Table >= len(s.schema.durable) {
		return 0, wire.ErrMalformed
	}
	return s.tables[s.schema.durable[op.Table].info().slot].apply(op)
}

func (s *Store) dump(emit disk.Emit) error {
	for _, t := range s.schema.durable {
		if err := s.tables[t.info().slot].dump(emit); err != nil {
			return err
		}
	}
	return nil
}

// buildIndexes indexes the loaded rows.
func (s *Store) buildIndexes() {
	var builders []func()
	for _, st := range s.tables {
		builders = append(builders, st.indexBuilders()...)
	}
	inParallel(builders)
}

// inParallel runs jobs, one on each core, and waits for them.
func inParallel(jobs []func()) {
	if len(jobs) == 0 {
		return
	}
	var running sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, job := range jobs {
		cores <- struct{}{}
		running.Go(func() {
			job()
			<-cores
		})
	}
	running.Wait()
}

// apply replays an operation on the rows, leaving the indexes for later.
func (st *state[R]) apply(op *wire.Op) (growth int, err error) {
	switch op.Verb {
	case wire.LastID:
		st.lastID = max(st.lastID, op.ID)
		return 0, nil
	case wire.Insert:
		if op.ID <= st.lastID {
			return 0, fmt.Errorf("%w: id %d is issued twice", wire.ErrMalformed, op.ID)
		}
		st.lastID = op.ID
		row, cells := st.rows.add(op.ID), wire.Reader{Data: op.Body}
		if st.newRow != nil {
			*row = st.newRow()
		}
		for _, c := range st.columns {
			if !st.readCell(c, cells.Span(), row) {
				cells.Fail()
			}
		}
		return rowOverhead + len(op.Body), cells.Finish()
	}
	row := st.rows.find(op.ID)
	switch {
	case row == nil:
		return 0, fmt.Errorf("%w: a change to the missing row %d", wire.ErrMalformed, op.ID)
	case op.Verb == wire.Delete:
		growth = -st.rowSize(row)
		st.rows.remove(op.ID)
		st.rows.sweep()
		return growth, nil
	case op.Column >= len(st.columns):
		return 0, wire.ErrMalformed
	}
	c := st.columns[op.Column]
	growth = 1 + len(op.Body) - st.cellSize(c, row)
	if !st.readCell(c, op.Body, row) {
		return 0, wire.ErrMalformed
	}
	return growth, nil
}

func (st *state[R]) readCell(c *column[R], cell []byte, row *R) (ok bool) {
	st.cell = wire.Reader{Data: cell}
	c.read(&st.cell, row)
	ok = st.cell.Finish() == nil
	st.cell.Data = nil // or it would keep the whole frame alive
	return ok
}

// indexBuilders returns, for each index, what fills it. They may run together.
func (st *state[R]) indexBuilders() (builders []func()) {
	if st.rows.count == 0 {
		return nil
	}
	for _, e := range st.entries {
		builders = append(builders, e.fill)
	}
	return builders
}

// dump emits the table as a snapshot holds it.
func (st *state[R]) dump(emit disk.Emit) error {
	op := &wire.Op{Verb: wire.Insert, Table: st.number}
	for id, row := range walk[int64](&st.rows, 0) {
		op.ID, op.Body = id, st.appendRow(op.Body[:0], row)
		if err := emit(op); err != nil {
			return err
		}
	}
	if st.lastID == 0 {
		return nil
	}
	return emit(&wire.Op{Verb: wire.LastID, Table: st.number, ID: st.lastID})
}
