package postgres

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/rt/db/journal"
	"wo/rt/db/journal/journaltest"
	"wo/rt/db/postgres/pgtest"
)

// The server's defaults are all that a store must not depend on.
var hostile = []string{
	"synchronous_commit=off", "default_transaction_isolation=serializable", "client_min_messages=error",
	"idle_session_timeout=1500", "idle_in_transaction_session_timeout=1500", "statement_timeout=1500", "bytea_output=escape",
}

var (
	started *pgtest.Server
	start   = sync.OnceValue(func() (err error) { started, err = pgtest.Start(hostile...); return err })
	stores  atomic.Int64
)

func TestMain(m *testing.M) {
	status := m.Run()
	if started != nil && started.Remove() != nil {
		status = 1
	}
	os.Exit(status)
}

func theServer(t *testing.T) *pgtest.Server {
	pgtest.Require(t)
	require.NoError(t, start())
	return started
}

func newName() string { return fmt.Sprint("store", stores.Add(1)) }

// newStore creates one, and returns what follows a URL to name it.
func newStore(t *testing.T) string {
	name := "&store=Caf%C3%A9%22%20" + newName()
	require.NoError(t, connect(t, theServer(t).Address, name).found())
	return name
}

func connect(t *testing.T, address, store string) *Journal {
	j, err := Open(pgtest.URL(address) + store)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, j.Close()) })
	return j
}

func TestTheJournal(t *testing.T) {
	t.Parallel()
	server := theServer(t)
	journaltest.Run(t, func(t *testing.T) journaltest.Store {
		store := newStore(t)
		return journaltest.Store{
			Open: func() journal.Journal { return connect(t, server.Address, store) },
			Fold: func() {
				_, _, err := connect(t, server.Address, store).Compact()
				require.NoError(t, err)
			},
		}
	})
}
