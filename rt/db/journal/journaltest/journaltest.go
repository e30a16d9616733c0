// Package journaltest is the one suite that every journal must pass.
package journaltest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A Store is a new one, with no tables.
type Store struct {
	// Open returns a journal of it. The suite closes that.
	Open func() journal.Journal
	// Fold puts all its entries in a snapshot, and drops them.
	Fold func()
	// OneWriter says that Open has only one journal to give.
	OneWriter bool
}

// Run runs the suite.
func Run(t *testing.T, newStore func(*testing.T) Store) {
	for name, test := range map[string]func(*testing.T, Store){
		"entries come back in order, from any position": order,
		"an entry that does not follow is refused":      fence,
		"a position of another history is noticed":      divergence,
		"an entry of many frames is one commit":         largeEntry,
		"folded entries are gone, and in the image":     folding,
		"a follower is woken":                           waking,
		"writers take turns":                            turns,
	} {
		t.Run(name, func(t *testing.T) { test(t, newStore(t)) })
	}
}

var schema = shape.NewSchema([]shape.Table{{Identity: shape.Identity{Name: "rows"}, Cells: 1, Columns: []shape.Column{{
	Field: shape.Field{Identity: shape.Identity{Name: "text"}, Of: text}, Forms: []shape.Form{{Of: text}},
}}}}, nil).Encode()

var text = &shape.Type{Kind: shape.Text}

// A user is a process that has read the store.
type user struct {
	journal.Journal
	journal.Head
	t    *testing.T
	rows int64
}

func (s Store) user(t *testing.T) *user {
	u := &user{Journal: s.Open(), t: t}
	t.Cleanup(func() { assert.NoError(t, u.Close()) })
	u.read()
	return u
}

func (u *user) read() {
	im, err := u.Read()
	require.NoError(u.t, err)
	defer im.Close()
	u.Head, u.rows = *im.Current(), 0
	require.NoError(u.t, journal.Replay(im, u.count))
}

func (u *user) count(op *wire.Op) error {
	if op.Verb != wire.Insert {
		return nil
	} else if u.rows++; op.ID != u.rows {
		return fmt.Errorf("row %d comes in the place of row %d", op.ID, u.rows)
	}
	return nil
}

func (u *user) accept(e journal.Entry) error {
	if !e.Follows(u.End) {
		return fmt.Errorf("commit %d does not follow commit %d", e.End().Commit, u.End.Commit)
	}
	u.End, u.Schema = e.End(), e.Schema()
	return e.Replay(u.count)
}

// entry returns one that adds rows of a size.
func (u *user) entry(rows int64, size int) journal.Entry {
	row := wire.AppendRow(nil, [][]byte{wire.AppendText(nil, make([]byte, size))})
	e, err := u.Change(schema, func(emit journal.Emit) (err error) {
		for i := range rows {
			err = errors.Join(err, emit(&wire.Op{Verb: wire.Insert, ID: u.rows + i + 1, Body: row}))
		}
		return err
	})
	assert.NoError(u.t, err)
	return e
}

func (u *user) tryWrite(rows int64, size int) error {
	if err := u.Lock(u.End, u.accept); err != nil {
		return err
	}
	defer u.Unlock()
	e := u.entry(rows, size)
	err := u.Reserve(e.Size())
	if err == nil {
		err = u.Append(e)
	}
	if err != nil {
		return err
	}
	return u.accept(e)
}

func (u *user) write(rows int64) { require.NoError(u.t, u.tryWrite(rows, 10)) }

func order(t *testing.T, s Store) {
	writer := s.user(t)
	var earlier []user
	for range 4 {
		earlier = append(earlier, *writer)
		writer.write(2)
	}
	other := s.user(t)
	assert.Equal(t, writer.Head, other.Head)
	assert.EqualValues(t, 8, other.rows)
	for _, i := range []int{2, 0, 3, 1} {
		u := earlier[i]
		require.NoError(t, other.Follow(u.End, u.accept))
		assert.Equal(t, writer.End, u.End)
		assert.EqualValues(t, 8, u.rows)
	}
	assert.NoError(t, other.Follow(other.End, func(journal.Entry) error { return errors.New("there is no more") }))
}

func fence(t *testing.T, s Store) {
	writer, late := s.user(t), s.user(t)
	stale := late.entry(1, 10)
	writer.write(1)
	require.NoError(t, late.Lock(late.End, late.accept))
	assert.ErrorIs(t, late.Append(stale), journal.ErrRevoked)
	late.Unlock()
	late.write(1)
	assert.EqualValues(t, 2, s.user(t).rows)
}

func divergence(t *testing.T, s Store) {
	u := s.user(t)
	other := u.entry(2, 10).End()
	for range 3 { // it lies beyond the end, at it, and before it
		assert.ErrorIs(t, u.Follow(other, func(journal.Entry) error { return nil }), journal.ErrDiverged)
		assert.ErrorIs(t, u.Lock(other, func(journal.Entry) error { return nil }), journal.ErrDiverged)
		u.write(1)
	}
}

func largeEntry(t *testing.T, s Store) {
	writer, follower := s.user(t), s.user(t)
	before := writer.End.Commit
	require.NoError(t, writer.tryWrite(5, 600<<10))
	require.NoError(t, follower.Follow(follower.End, follower.accept))
	assert.Equal(t, before+1, follower.End.Commit)
	assert.EqualValues(t, 5, follower.rows)
}

func folding(t *testing.T, s Store) {
	writer := s.user(t)
	behind := *writer
	for range 2 {
		writer.write(3)
		s.Fold()
	}
	writer.write(1)
	fresh := s.user(t)
	assert.Equal(t, writer.Head, fresh.Head)
	assert.EqualValues(t, 7, fresh.rows)
	assert.ErrorIs(t, fresh.Follow(behind.End, behind.accept), journal.ErrGone)
}

func waking(t *testing.T, s Store) {
	writer, follower := s.user(t), s.user(t)
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() { assert.NoError(t, writer.tryWrite(1, 10)) })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for follower.rows == 0 {
		require.NoError(t, follower.Await(ctx, follower.End))
		require.NoError(t, follower.Follow(follower.End, follower.accept))
	}
	cancel()
	assert.ErrorIs(t, follower.Await(ctx, follower.End), context.Canceled)
}

func turns(t *testing.T, s Store) {
	writers, each := 3, 10
	if s.OneWriter {
		writers = 1
	}
	var writing sync.WaitGroup
	for range writers {
		u := s.user(t)
		writing.Go(func() {
			for written := 0; written < each; {
				if err := u.tryWrite(1, 10); err == nil {
					written++
				} else if !assert.ErrorIs(t, err, journal.ErrRevoked) {
					return
				}
			}
		})
	}
	writing.Wait()
	assert.EqualValues(t, writers*each, s.user(t).rows)
}
