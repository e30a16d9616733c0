// Command river is programs/typedjobs on River, over the PostgreSQL at its first argument.
//
// It is tuned for throughput: many workers, so that River fetches and completes in large
// batches, the shortest pause between fetches, and COPY for the bulk inserts. Unlike ours,
// those jobs are deleted only later, off the clock.
package main

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	sw "wo/bench/peers/stopwatch"
)

const producers, workers, connections = 64, 2000, 32

type noop struct{ Number int }
type record struct{ Number int }

func (noop) Kind() string   { return "noop" }
func (record) Kind() string { return "record" }

func main() {
	n, ctx := sw.Size()/producers*producers, context.Background()
	config := sw.Must(pgxpool.ParseConfig(os.Args[1]))
	config.MinConns, config.MaxConns = connections, connections
	pool := sw.Must(pgxpool.NewWithConfig(ctx, config))
	driver, quiet := riverpgxv5.New(pool), slog.New(slog.DiscardHandler)
	sw.Must(sw.Must(rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})).Migrate(ctx, rivermigrate.DirectionUp, nil))
	sw.Must(pool.Exec(ctx, "create table receipts (id bigserial primary key, number bigint not null)"))

	kinds := river.NewWorkers()
	river.AddWorker(kinds, river.WorkFunc(func(context.Context, *river.Job[noop]) error { return nil }))
	// The write and the completion are one transaction, which is how River gives exactly once.
	river.AddWorker(kinds, river.WorkFunc(func(ctx context.Context, job *river.Job[record]) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, "insert into receipts (number) values ($1)", job.Args.Number); err != nil {
				return err
			}
			_, err := river.JobCompleteTx[*riverpgxv5.Driver](ctx, tx, job)
			return err
		})
	}))
	client := sw.Must(river.NewClient(driver, &river.Config{
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		Workers: kinds, Logger: quiet, FetchCooldown: 2 * time.Millisecond, FetchPollInterval: 20 * time.Millisecond,
	}))
	completions, _ := client.SubscribeConfig(&river.SubscribeConfig{ChanSize: n, Kinds: []river.EventKind{river.EventKindJobCompleted}})
	sw.Check(client.Start(ctx))

	count := func(query string) (rows int) {
		sw.Check(pool.QueryRow(ctx, query).Scan(&rows))
		return rows
	}
	// Each row starts as a well-kept database would: with no old jobs, and fresh statistics.
	measure := func(row string, enqueue func(), result string) {
		sw.Time(row, n, func() int {
			enqueue()
			for range n {
				<-completions
			}
			return count(result)
		})
		sw.Must(pool.Exec(ctx, "analyze river_job; truncate river_job"))
	}
	inBulk := func(args func(int) river.JobArgs) func() {
		return func() {
			jobs := make([]river.InsertManyParams, n)
			for i := range jobs {
				jobs[i].Args = args(i)
			}
			sw.Must(client.InsertManyFast(ctx, jobs))
		}
	}
	const completed = "select count(*) from river_job where state = 'completed'"
	measure("job-enqueued-alone", func() {
		var all sync.WaitGroup
		for range producers {
			all.Go(func() {
				for i := range n / producers {
					sw.Must(client.Insert(ctx, noop{i}, nil))
				}
			})
		}
		all.Wait()
	}, completed)
	measure("job-enqueued-in-bulk", inBulk(func(i int) river.JobArgs { return noop{i} }), completed)
	measure("job-that-writes", inBulk(func(i int) river.JobArgs { return record{i} }), "select count(*) from receipts")
	sw.Check(client.Stop(ctx))
}
