// Package postgres keeps a store's journal in PostgreSQL, which does the syncing, the
// locking and the replication. It stores frames, and knows nothing of rows; sql.go has the tables.
//
// A process has three connections: one asks where the log ends (follow.go), one holds the
// right to write (write.go), and one listens (beacon.go). Each image has its own.
package postgres

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt/db/journal"
	"wo/rt/db/place"
)

// Linked is what a program names to have this package linked in.
const Linked = true

func init() { place.Postgres = driver{} }

type driver struct{}

func (driver) Visit(url string) (journal.Journal, error) {
	j, err := Open(url)
	if err != nil {
		return nil, err
	}
	return j, nil
}

func (driver) Join(url string, report func(string)) (place.Cluster, error) {
	j, err := open(url, report, true)
	if err != nil {
		return nil, err
	}
	if err := j.found(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// A Journal is a store in PostgreSQL, as one process has it.
type Journal struct {
	*server
	writer
	beacon

	asking sync.Mutex
	asks   line

	lastRead atomic.Uint64 // the commit of the latest image

	folding             sync.WaitGroup
	closing             context.Context // ends before open does
	beginClosing, sever context.CancelFunc
}

// Open connects to the database at a URL, whether or not it has the store.
func Open(url string) (*Journal, error) { return open(url, func(string) {}, false) }

func open(url string, report func(string), isProgram bool) (*Journal, error) {
	s, err := newServer(url, report, isProgram)
	if err != nil {
		return nil, err
	}
	j := &Journal{server: s, asks: line{server: s, patience: askPatience}}
	j.writes = line{server: s, patience: writePatience}
	j.heard, j.untold = make(chan struct{}, 1), make(chan struct{}, 1)
	s.open, j.sever = context.WithCancel(context.Background())
	j.closing, j.beginClosing = context.WithCancel(s.open)
	if j.asks.conn, err = s.dial(askPatience); err != nil {
		j.sever()
		return nil, s.refusal(err)
	}
	return j, nil
}

// Close gives a compaction a few seconds to finish, and ends all connections.
func (j *Journal) Close() error {
	const patience = 5 * time.Second
	defer time.AfterFunc(patience, j.sever).Stop()
	j.hush()
	j.beginClosing()
	j.folding.Wait()
	j.sever()
	return nil
}
