package guest

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db/disk"
	"wo/rt/db/journal"
	"wo/rt/db/journal/journaltest"
	"wo/rt/db/shape"
)

// newDirectory returns an empty store, at a path too long for a socket's address.
func newDirectory(t *testing.T) string {
	dir := disk.NewDir(nil, filepath.Join(t.TempDir(), strings.Repeat("dépôt ", 15)))
	require.NoError(t, dir.Receive(func() error {
		_, err := dir.Replace(nil, new(shape.Schema).Encode(), func(journal.Emit) error { return nil })
		return err
	}))
	return dir.Path
}

func own(t *testing.T, path string) *disk.Journal {
	dir := disk.NewDir(nil, path)
	require.NoError(t, AwaitLock(dir, func() {}))
	im, err := dir.Read()
	require.NoError(t, err)
	im.Close()
	j, err := dir.Own(&im.Layout, 1<<40, func(message string) { t.Error(message) })
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, j.Close()) })
	return j
}

type idleOwner struct{ sync.Mutex }

func (o *idleOwner) Lend() func() {
	o.Lock()
	return o.Unlock
}

func (*idleOwner) Adopt(journal.Entry) {}
func (*idleOwner) Leave(*Succession)   {}

func host(t *testing.T, path string) *disk.Journal {
	j := own(t, path)
	h, err := Serve(path, j, new(idleOwner))
	require.NoError(t, err)
	t.Cleanup(h.Close)
	return j
}

func opener(t *testing.T, path string) func() journal.Journal {
	return func() journal.Journal {
		j, err := Open(path)
		require.NoError(t, err)
		return j
	}
}

func TestTheOwnersJournal(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) journaltest.Store {
		j := own(t, newDirectory(t))
		return journaltest.Store{Open: func() journal.Journal { return j }, Fold: func() { require.NoError(t, j.Compact()) }, OneWriter: true}
	})
}

func TestAGuestsJournal(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) journaltest.Store {
		path := newDirectory(t)
		j := host(t, path)
		return journaltest.Store{Open: opener(t, path), Fold: func() { require.NoError(t, j.Compact()) }}
	})
}

func TestAGuestsJournalWithoutAnOwner(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) journaltest.Store {
		path := newDirectory(t)
		return journaltest.Store{Open: opener(t, path), Fold: func() {
			j := own(t, path)
			require.NoError(t, j.Compact())
			require.NoError(t, j.Close())
		}}
	})
}

func TestAGuestThatFallsSilentLosesTheRightToWrite(t *testing.T) {
	path := newDirectory(t)
	head := host(t, path).Head()
	e, err := head.Change(head.Schema, func(journal.Emit) error { return nil })
	require.NoError(t, err)
	none := func(journal.Entry) error { return nil }
	stalled, other := opener(t, path)().(*Journal), opener(t, path)()
	defer stalled.Close()
	defer other.Close()

	require.NoError(t, stalled.Lock(head.End, none))
	stalled.right.Load().Lock() // which keeps it from renewing
	require.NoError(t, other.Lock(head.End, none))
	stalled.right.Load().Unlock()
	assert.ErrorIs(t, stalled.Append(e), journal.ErrRevoked)
	assert.NoError(t, other.Append(e))
}

func TestAProgramWaitsForAToolButNotForAnotherProgram(t *testing.T) {
	path := newDirectory(t)
	tool, program := AsTool(disk.NewDir(nil, path)), disk.NewDir(nil, path)
	require.NoError(t, tool.Lock())
	require.NoError(t, AwaitLock(program, func() { assert.NoError(t, tool.Close()) }))
	require.NoError(t, program.Close())

	host(t, path)
	assert.ErrorIs(t, AwaitLock(program, func() { t.Fatal("it waits") }), disk.ErrLocked)
	socket, err := os.Stat(filepath.Join(path, hostSocket))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, socket.Mode().Perm())
}
