package store

import (
	"fmt"
	"testing"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/txn"
)

type replyRow struct{ post, votes int64 }

var (
	forum   = db.NewSchema()
	posts   = db.NewTable[int64, struct{}](forum, "posts", db.Durable)
	replies = db.NewTable[int64, replyRow](forum, "replies", db.Durable)
	post    = db.NewColumn(replies, "post", db.Ref[int64]("posts"), func(r *replyRow) *int64 { return &r.post })
	_       = db.NewIndex(db.NewColumn(replies, "votes", db.Int, func(r *replyRow) *int64 { return &r.votes }))
)

func init() { post.OnDeleteCascade() }

// BenchmarkCascade deletes one of two posts, whose replies alternate.
func BenchmarkCascade(b *testing.B) {
	for _, children := range []int{5_000, 50_000, 500_000} {
		for _, ending := range []string{"commit", "abort"} {
			b.Run(fmt.Sprint(children, "/", ending), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					store, err := forum.OpenDir(b.TempDir(), db.Options{})
					check(b, err)
					t := rt.NewProcess(store).NewTask()
					parents := []int64{posts.Insert(t, struct{}{}, at), posts.Insert(t, struct{}{}, at)}
					inBlocks(t, 2*children, 2*children, func(i int) { replies.Insert(t, replyRow{parents[i%2], scatter(i, 1000)}, at) })
					b.StartTimer()
					txn.Begin(t, at)
					if posts.Delete(t, parents[0], at); ending == "commit" {
						txn.Commit(t, at)
					} else {
						txn.Abort(t)
					}
					b.StopTimer()
					check(b, store.Close())
					b.StartTimer()
				}
				perRow(b, children)
			})
		}
	}
}
