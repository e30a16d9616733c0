// Package sqlite opens the database that the peers use, as durable as ours.
package sqlite

import (
	"database/sql"
	"os"
	"path/filepath"

	_ "github.com/mattn/go-sqlite3"

	"wo/bench/peers/stopwatch"
)

// Open opens the database in $WO_DATA with WAL, a sync at every commit, and a
// cache that holds all of it.
// Its connections keep other processes out, and so need no system call to lock the file.
func Open(connections int) *sql.DB { return open(connections, "&vfs=unix-excl") }

// OpenAlone is Open for the only connection, which then need never lock the file again.
func OpenAlone() *sql.DB {
	db := open(1, "&_locking_mode=EXCLUSIVE")
	stopwatch.Must(db.Exec("pragma temp_store = memory"))
	return db
}

func open(connections int, more string) *sql.DB {
	options := "?_journal_mode=WAL&_synchronous=FULL&_cache_size=-1000000&_foreign_keys=on&_busy_timeout=60000&_txlock=immediate&_mutex=no" + more
	db := stopwatch.Must(sql.Open("sqlite3", "file:"+filepath.Join(os.Getenv("WO_DATA"), "peer.db")+options))
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// InOneCommit runs statement with the arguments for each i below count.
func InOneCommit(db *sql.DB, statement string, count int, args func(i int) []any) {
	tx := stopwatch.Must(db.Begin())
	prepared := stopwatch.Must(tx.Prepare(statement))
	for i := range count {
		stopwatch.Must(prepared.Exec(args(i)...))
	}
	stopwatch.Check(tx.Commit())
}

// Sum runs a query, and adds up the one column of all its rows.
func Sum(query *sql.Stmt, args ...any) (sum int) {
	rows := stopwatch.Must(query.Query(args...))
	for rows.Next() {
		var value int64
		stopwatch.Check(rows.Scan(&value))
		sum += int(value)
	}
	stopwatch.Check(rows.Err())
	return sum
}
