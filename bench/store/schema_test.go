package store

import (
	"strconv"
	"testing"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/txn"
)

const at = rt.Site("bench.wo:1 main")

type playerRow struct {
	nick        string
	team, score int64
}

var (
	schema  = db.NewSchema()
	players = db.NewTable[int64, playerRow](schema, "players", db.Durable)
	nick    = db.NewColumn(players, "nick", db.Text, func(r *playerRow) *string { return &r.nick })
	team    = db.NewColumn(players, "team", db.Int, func(r *playerRow) *int64 { return &r.team })
	score   = db.NewColumn(players, "score", db.Int, func(r *playerRow) *int64 { return &r.score })
	byNick  = db.NewUniqueIndex(nick)
	byTeam  = db.NewIndex(team)
	byScore = db.NewIndex(score)

	counters = db.NewTable[int64, [3]int64](schema, "counters", db.Durable)
	hits     = db.NewColumn(counters, "hits", db.Int, func(r *[3]int64) *int64 { return &r[0] })
	_        = db.NewColumn(counters, "misses", db.Int, func(r *[3]int64) *int64 { return &r[1] })
	_        = db.NewColumn(counters, "since", db.Int, func(r *[3]int64) *int64 { return &r[2] })
)

// scatter maps 0, 1, 2… to the numbers below limit in an order that defeats caches.
func scatter(i, limit int) int64 { return int64(i) * 2654435761 % int64(limit) }

func nickOf(n int64) string { return "player" + strconv.FormatInt(n, 10) }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func open(b *testing.B, dir string, concurrent bool) (*db.Store, *rt.Task) {
	store, err := schema.OpenDir(dir, db.Options{Concurrent: concurrent})
	check(b, err)
	return store, rt.NewProcess(store).NewTask()
}

// inBlocks does count steps, so many to a transaction.
func inBlocks(t *rt.Task, count, size int, step func(i int)) {
	for from := 0; from < count; from += size {
		txn.Run(t, func() {
			for i := from; i < min(from+size, count); i++ {
				step(i)
			}
		}, at, at)
	}
}

// loadPlayers inserts players in teams of 100, in an order unrelated to any index.
func loadPlayers(t *rt.Task, count int) {
	inBlocks(t, count, 100_000, func(i int) {
		n := scatter(i, count)
		players.Insert(t, playerRow{nickOf(n), n % int64(count/100), scatter(i, 1_000_003)}, at)
	})
}
