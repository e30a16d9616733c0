package db_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/vfs/crashfs"
)

// A count may be taken from an index of pins only while each of them names another post.
func TestCountsThroughATableOfPairs(t *testing.T) {
	type post struct{ _ int64 }
	type pin struct {
		board rt.Opt[int64]
		post  int64
	}
	release := func(isUnique bool) (_ *db.Schema, pinTo func(*rt.Task, rt.Opt[int64], int64) int64, count func(*rt.Task, db.Key, int64) int64, drop func(*rt.Task, int64)) {
		schema := db.NewSchema()
		posts, pins := db.NewTable[int64, post](schema, "posts", db.Durable), db.NewTable[int64, pin](schema, "pins", db.Durable)
		board := db.NewColumn(pins, "board", db.Optional(db.Int), func(r *pin) *rt.Opt[int64] { return &r.board })
		pinned := db.NewColumn(pins, "post", db.Ref[int64]("posts"), func(r *pin) *int64 { return &r.post })
		if db.NewIndex(pinned); isUnique {
			db.NewUniqueIndex(board, pinned)
		} else {
			db.NewIndex(board, pinned)
		}
		schema.Migrate("posts", func(task *rt.Task) {
			for range 5 {
				posts.Insert(task, post{}, at)
			}
		})
		pinTo = func(task *rt.Task, board rt.Opt[int64], post int64) int64 {
			return pins.Insert(task, pin{board, post}, at)
		}
		count = func(task *rt.Task, key db.Key, below int64) int64 {
			where := db.All(db.Linked(posts, pinned, db.Equal(board, key)), db.Below(posts, db.Excluding(db.IntKey(below))))
			return db.View(task, func() int64 { return posts.CountWhere(task, where) })
		}
		return schema, pinTo, count, func(task *rt.Task, id int64) { pins.Delete(task, id, at) }
	}
	fs, one := crashfs.New(1), db.IntKey[int64](1)

	schema, pinTo, count, _ := release(false)
	r := mustStart(t, schema, fs)
	for _, post := range []int64{2, 4, 4, 5} {
		pinTo(r.task, rt.Some[int64](1), post)
		pinTo(r.task, rt.Opt[int64]{}, 3)
	}
	assert.EqualValues(t, 3, count(r.task, one, 9))
	r.Close()

	schema, _, count, drop := release(true)
	schema.Migrate("mend", func(task *rt.Task) {
		assert.EqualValues(t, 3, count(task, one, 9), "the key does not hold yet")
		drop(task, 3)
	})
	r = mustStart(t, schema, fs)
	assert.EqualValues(t, 3, count(r.task, one, 9))
	assert.EqualValues(t, 2, count(r.task, one, 5))
	assert.EqualValues(t, 1, count(r.task, db.Key{}, 9), "a key with a nil may repeat")
}
