// Command jobs is programs/jobs on goqite, over SQLite.
package main

import (
	"context"
	"strconv"
	"sync"
	"time"

	"maragu.dev/goqite"

	"wo/bench/peers/sqlite"
	sw "wo/bench/peers/stopwatch"
)

// The columns and index that goqite's queries need.
const schema = `
create table goqite (
	id text primary key default ('m_' || lower(hex(randomblob(16)))),
	created text not null default (strftime('%Y-%m-%dT%H:%M:%fZ')),
	queue text not null, body blob not null, timeout text not null,
	received integer not null default 0, priority integer not null default 0);
create index goqite_next on goqite (queue, priority desc, created);`

const producers, workers = 16, 16

func main() {
	n, ctx, db := sw.Size()/producers*producers, context.Background(), sqlite.Open(1)
	sw.Must(db.Exec(schema))
	queue := goqite.New(goqite.NewOpts{DB: db, Name: "jobs", Timeout: time.Minute})
	sw.Time("jobs", n, func() (completed int) {
		var all sync.WaitGroup
		for range producers {
			all.Go(func() {
				for i := range n / producers {
					sw.Check(queue.Send(ctx, goqite.Message{Body: []byte(strconv.Itoa(i))}))
				}
			})
		}
		for range workers {
			all.Go(func() {
				for done := 0; done < n/workers; {
					if job := sw.Must(queue.Receive(ctx)); job != nil {
						sw.Check(queue.Delete(ctx, job.ID))
						done++
					} else {
						time.Sleep(time.Millisecond)
					}
				}
			})
		}
		all.Wait()
		var pending int
		sw.Check(db.QueryRow("select count(*) from goqite").Scan(&pending))
		return n - pending
	})
}
