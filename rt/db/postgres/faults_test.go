package postgres

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db/journal"
	"wo/rt/db/postgres/pgtest"
)

func newProxy(t *testing.T) *pgtest.Proxy {
	proxy, err := pgtest.NewProxy(theServer(t).Address, 0)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	return proxy
}

func head(t *testing.T, j *Journal) *journal.Head {
	im, err := j.Read()
	require.NoError(t, err)
	im.Close()
	return im.Current()
}

// lockForEntries returns some entries that lead on from the end.
func lockForEntries(t *testing.T, j *Journal, count int) (entries []journal.Entry) {
	h := head(t, j)
	require.NoError(t, j.Lock(h.End, func(journal.Entry) error { return errors.New("there is no more") }))
	for range count {
		e, err := h.Change(h.Schema, func(journal.Emit) error { return nil })
		require.NoError(t, err)
		entries, h.End = append(entries, e), e.End()
	}
	return entries
}

// cutAt cuts the connection once, after so many more bytes in one direction.
func cutAt(proxy *pgtest.Proxy, toServer bool, left int64) (isCut *atomic.Bool) {
	isCut = new(atomic.Bool)
	var passed atomic.Int64
	proxy.Meddle(func(way bool, sent []byte) (int, pgtest.Fate) {
		if way == toServer {
			if over := passed.Add(int64(len(sent))) - left; over >= 0 && !isCut.Swap(true) {
				return len(sent) - int(over), pgtest.IsCut
			}
		}
		return len(sent), pgtest.Lives
	})
	return isCut
}

func TestEntriesUnderWayLandOnceWhereverTheConnectionIsCut(t *testing.T) {
	t.Parallel()
	proxy := newProxy(t)
	j := connect(t, proxy.Address, newStore(t))
	for toServer, step := range map[bool]int64{true: 170, false: 60} {
		for at, isCut := int64(0), true; isCut; at += step {
			entries := lockForEntries(t, j, 2)
			cut := cutAt(proxy, toServer, at)
			j.Send(entries[0], false)
			j.Send(journal.Entry{}, false)
			j.Send(entries[1], true)
			require.NoError(t, errors.Join(j.Receive(), j.Receive(), j.Receive()))
			isCut = cut.Swap(true)
			require.Equal(t, entries[1].End(), head(t, j).End)
		}
	}
}

func TestADoubtIsSettledWhateverOthersHaveDoneMeanwhile(t *testing.T) {
	t.Parallel()
	for hasLanded, want := range map[bool]error{true: nil, false: journal.ErrRevoked} {
		proxy, store := newProxy(t), newStore(t)
		j, other := connect(t, proxy.Address, store), connect(t, theServer(t).Address, store)
		e := lockForEntries(t, j, 1)[0]
		cut := cutAt(proxy, !hasLanded, 0)
		j.Send(e, false)
		j.Send(journal.Entry{}, true)
		require.Eventually(t, cut.Load, time.Minute, time.Millisecond)
		for range 2 { // so that the entry's key is free again
			require.NoError(t, other.Append(lockForEntries(t, other, 1)[0]))
			other.Unlock()
		}
		_, _, err := other.Compact()
		require.NoError(t, err)
		assert.ErrorIs(t, j.Receive(), want)
		assert.ErrorIs(t, j.Receive(), journal.ErrRevoked, "what was read after the loss is not vouched for")
	}
}

func TestAHolderLearnsThatAnotherWaits(t *testing.T) {
	t.Parallel()
	store := newStore(t)
	holder, waiter := connect(t, theServer(t).Address, store), connect(t, theServer(t).Address, store)
	for range 2 { // until it was the last to write
		require.NoError(t, holder.Append(lockForEntries(t, holder, 1)[0]))
		holder.Unlock()
	}
	lockForEntries(t, holder, 0)
	require.NoError(t, holder.Append(journal.Entry{}))
	require.False(t, holder.Contended())
	var waiting sync.WaitGroup
	waiting.Go(func() { lockForEntries(t, waiter, 0) })
	require.Eventually(t, func() bool { return holder.Append(journal.Entry{}) == nil && holder.Contended() }, time.Minute, time.Millisecond)
	holder.Unlock()
	waiting.Wait()
}

func TestStartersMakeOneStoreAndDismissOnlyOlderPrograms(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(theServer(t).Address) + "&store=" + newName()
	var nodes [3]*Journal
	var starting sync.WaitGroup
	for i := range nodes {
		starting.Go(func() {
			j, err := driver{}.Join(url, func(string) {})
			if assert.NoError(t, err) {
				nodes[i] = j.(*Journal)
				t.Cleanup(func() { j.Close() })
			}
		})
	}
	starting.Wait()
	old, first, second := nodes[0], nodes[1], nodes[2]
	assert.Equal(t, head(t, first), head(t, second))
	told := make(chan string, 1)
	require.NoError(t, old.Enrol(head(t, old).End, func(why string) { told <- why; old.Close() }))
	require.NoError(t, first.Dismiss(errors.New("a change")))
	assert.Equal(t, "a change", <-told)

	require.NoError(t, first.Append(lockForEntries(t, first, 1)[0]))
	require.NoError(t, first.Enrol(head(t, first).End, func(string) { t.Error("it is dismissed for its own change") }))
	assert.ErrorIs(t, second.Dismiss(errors.New("a change")), journal.ErrGone)
	assert.ErrorIs(t, second.RefuseIfRunning(), ErrInUse)
}

func TestWhatWouldBreakTheGuaranteesIsOverriddenOrRefused(t *testing.T) {
	server, proxy := theServer(t), newProxy(t)
	rows, err := connect(t, server.Address, "").ask(with("show synchronous_commit"))
	require.NoError(t, err)
	assert.Equal(t, "on", string(rows[0][0]))

	proxy.Meddle(func(_ bool, sent []byte) (int, pgtest.Fate) { // as a pooler does
		if greeting := bytes.Index(sent, []byte("K\x00\x00\x00\x0c")); greeting >= 0 {
			sent[greeting+5]++
		}
		return len(sent), pgtest.Lives
	})
	_, err = Open(pgtest.URL(proxy.Address))
	assert.ErrorIs(t, err, ErrPooler)
	_, err = Open(pgtest.URL(server.Address) + "&default_transaction_read_only=on")
	assert.ErrorIs(t, err, ErrReadOnly)

	for _, fsync := range []string{"off", "on"} {
		_, err = server.SQL("alter system set fsync = "+fsync, "select pg_reload_conf()")
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			j, err := Open(pgtest.URL(server.Address))
			if err == nil {
				j.Close()
			}
			return errors.Is(err, ErrNoSync) == (fsync == "off")
		}, time.Minute, time.Millisecond)
	}
}

func TestNoMessageHasAPassword(t *testing.T) {
	t.Parallel()
	for _, url := range []string{
		"postgres://nobody:secret@HOST/postgres", "postgres://nobody@HOST/postgres?password=secret", "postgress://admin:secret@HOST/postgres",
		"postgres://admin:x@secret@HOST/postgres", "postgres://127.0.0.1:1/secret@HOST/postgres", "postgres://admin:secret%zz@HOST/postgres",
		"postgres://HOST/postgres?password=x@secret", "postgres://admin:secret@HOST/postgres?sslmode=what", "postgres://admin:secret@HOST/postgres?store=",
	} {
		_, err := Open(strings.Replace(url, "HOST", theServer(t).Address, 1))
		require.Error(t, err, url)
		assert.NotContains(t, err.Error(), "secret")
	}
}
