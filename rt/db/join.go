package db

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"wo/rt/db/journal"
	"wo/rt/db/place"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// OpenGuest opens the store in a place for a tool, whether or not a program is
// running on it. It changes no schema, and so refuses one that differs from s.
func (s *Schema) OpenGuest(where string, o Options) (*Store, error) {
	j, name, err := place.Open(where)
	if err != nil {
		return nil, err
	}
	return s.Visit(j, name, o)
}

// ErrOtherSchema is why a guest is refused by a store that another release has last started on.
var ErrOtherSchema = errors.New("has another schema than this source")

// Visit is OpenGuest for any journal, which it closes with the store, or if it fails.
func (s *Schema) Visit(j journal.Journal, where string, o Options) (_ *Store, err error) {
	defer closeUnless(&err, j)
	o.Concurrent = true
	store := o.store(s)
	store.persistent, store.private = true, o.Private
	st := store.newStart(where, &o)
	im, err := j.Read()
	if err != nil {
		return nil, err
	}
	defer im.Close()
	if err := s.checkFit(im, where); err != nil {
		return nil, err
	}
	if err := st.plan(im); err != nil {
		return nil, err
	}
	if err := st.difference(); err != nil {
		return nil, fmt.Errorf("%s %w: %w; use the source of the release that ran last, or start this one first", st.name, ErrOtherSchema, err)
	}
	if err := st.load(im); err != nil {
		return nil, err
	}
	if err := st.adapt(); err != nil {
		return nil, err
	}
	store.share(j, im.Current(), st.stored)
	store.follower.watch()
	return store, nil
}

func closeUnless(failure *error, j journal.Journal) {
	if *failure != nil {
		_ = j.Close() // the failure to report is the first
	}
}

// difference says what keeps a guest from writing as the store's own program does.
func (st *start) difference() error {
	schema, _ := st.change.Result()
	result, err := shape.Decode(schema)
	if err != nil {
		return err
	}
	for number, t := range result.Tables {
		if number >= len(st.stored.Tables) || st.stored.Tables[number].Dormant && !t.Dormant {
			return fmt.Errorf("the table %s is new", t.Name)
		}
		if st.store.schema.sourceless {
			result.Tables[number].Checks = st.stored.Tables[number].Checks
		}
	}
	added, err := st.stored.Additions(result)
	if len(added) > 0 {
		err = fmt.Errorf("%s.%s is new", result.Tables[added[0].Table].Name, added[0].Name)
	}
	return err
}

// Join starts a program on a journal that others may be running on, and which it closes
// with the store, or if it fails. They go on if they can follow what the start changes.
// If not, the start is first rehearsed, and then dismiss must have them finish their work.
func (s *Schema) Join(j journal.Journal, where string, dismiss func(why error) error, o Options) (*Store, error) {
	store, err := s.join(j, where, dismiss, o)
	if err == nil {
		store.follower.watch()
	}
	return store, err
}

func (s *Schema) join(j journal.Journal, where string, dismiss func(why error) error, o Options) (_ *Store, err error) {
	defer closeUnless(&err, j)
	o.Concurrent = true
	a := arrival{Journal: j, dismiss: dismiss}
	defer a.unlock()
	for {
		store := o.store(s)
		store.persistent = true
		store.hasPeers.Store(true)
		switch err := a.try(store.newStart(where, &o)); {
		case err == nil:
			return store, nil
		case !isOvertaken(err):
			return nil, err
		}
	}
}

var errOvertaken = errors.New("the store has moved on since it was read")

func isOvertaken(err error) bool {
	return errors.Is(err, errOvertaken) || errors.Is(err, journal.ErrGone) || errors.Is(err, journal.ErrRevoked)
}

// An arrival is the attempts of a program to start beside others.
type arrival struct {
	journal.Journal
	dismiss         func(why error) error
	isAlone, locked bool
}

func (a *arrival) unlock() {
	if a.locked {
		a.Unlock()
	}
	a.locked = false
}

func (a *arrival) try(st *start) (err error) {
	// What migrations print is shown only for the attempt that counts.
	var printed bytes.Buffer
	stdout := st.task.Process.Stdout
	st.task.Process.Stdout = &printed
	defer func() {
		if !isOvertaken(err) && !errors.Is(err, errWithdrawn) {
			_, _ = printed.WriteTo(stdout)
		}
	}()
	im, err := a.Read()
	if err != nil {
		return err
	}
	head := *im.Current()
	if err = st.store.schema.checkFit(im, st.name); err == nil {
		err = st.prepare(im)
	}
	if im.Close(); err != nil {
		return err
	}
	st.store.loadedSize = st.size
	schema, changed := st.change.Result()
	if !changed && st.ops == nil {
		st.store.share(a.Journal, &head, st.stored)
		return nil
	}
	result, err := shape.Decode(schema)
	if err != nil {
		return err
	}
	st.store.share(a.Journal, &head, result)
	fills, obstacle := st.constantFills(result)
	if obstacle == nil && !a.isAlone {
		err = a.lockBeside(st, fills)
	} else {
		err = a.lockAlone(head.End, obstacle)
	}
	if err != nil {
		return err
	}
	head.End = st.store.log.End()
	e, err := st.entry(&head, schema, fills)
	if err == nil {
		err = a.Append(e)
	}
	if err != nil {
		a.unlock() // it may have been lost
		return err
	}
	st.store.log.Adopt(e.End(), st.store.seal)
	if len(st.stored.Tables) > 0 {
		st.announce()
	}
	return nil
}

// lockAlone keeps the right to write even if it finds the start out of date, so that the next attempt cannot be.
func (a *arrival) lockAlone(read journal.Position, why error) error {
	if a.locked {
		return nil
	}
	if !a.isAlone {
		if err := a.dismiss(why); err != nil {
			return err
		}
		a.isAlone = true
	}
	var missed error
	err := a.Lock(read, func(e journal.Entry) error {
		if missed = errOvertaken; e.Schema() != nil { // another release has come first, and may be running by now
			a.isAlone = false
			return missed
		}
		return nil
	})
	if err != nil {
		return err
	}
	a.locked = true
	return missed
}

// lockBeside applies what older programs have committed during the start, and has the start's fills cover that too.
func (a *arrival) lockBeside(st *start, fills []wire.Op) error {
	f := st.store.follower
	f.feeds = st.store.feeds(f.stored)
	for _, fill := range fills {
		feed := f.feeds[fill.Table]
		feed.inlets[feed.owners[fill.Cell]].lacking = fill.Body
	}
	accept := func(e journal.Entry) error {
		if e.Schema() != nil {
			return errOvertaken
		}
		return f.accept(e)
	}
	err := a.Follow(st.store.log.End(), accept) // most of it, while nobody waits
	if err == nil {
		err = a.Lock(st.store.log.End(), accept)
	}
	if err != nil {
		return err
	}
	a.locked, st.ops = true, nil
	for _, fill := range fills {
		fill.ID = st.store.numbered[fill.Table].base().lastID
		st.log(&fill, 0)
	}
	return nil
}

// constantFills returns a fill, without its id, for each column that the start adds.
// It fails, with the reason, if running programs could not follow the start.
func (st *start) constantFills(result *shape.Schema) (fills []wire.Op, obstacle error) {
	added, obstacle := st.stored.Additions(result)
	if obstacle != nil {
		return nil, obstacle
	}
	for number, l := range st.loaders {
		for _, in := range l.columns {
			if in.Declared < 0 {
				continue
			}
			isAdded := slices.ContainsFunc(added, func(a shape.Addition) bool { return a.Table == number && a.Cell() == in.Cell() })
			if len(in.aside.entries) > 0 || !isAdded && in.lacking.count > 0 {
				return nil, fmt.Errorf("stored values of %s must be completed", in.Path)
			} else if !isAdded {
				continue
			}
			value, isConstant := st.store.schema.durable[l.Declared].columnAt(in.Declared).constant(st.task)
			if !isConstant {
				return nil, fmt.Errorf("%s is new, and is computed or checked", in.Path)
			}
			fills = append(fills, wire.Op{Verb: wire.Fill, Table: number, Cell: in.Cell(), Body: value})
		}
	}
	return fills, nil
}
