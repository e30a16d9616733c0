package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/guest"
	"wo/rt/db/journal"
	"wo/rt/db/tools"
	"wo/rt/db/wire"
)

func init() { interval = 5 * time.Millisecond }

// A scene is an app, and a follower that copies its store.
type scene struct {
	*testing.T
	dir   string
	place Place
	keep  time.Duration

	store  *db.Store
	insert func(text string)

	mu   sync.Mutex
	said string
	stop func() error
}

func newScene(t *testing.T, place Place) *scene {
	t.Parallel()
	if place == nil {
		place = directory(filepath.Join(t.TempDir(), "a cópy"))
	}
	s := &scene{T: t, dir: filepath.Join(t.TempDir(), "data"), place: place, keep: time.Hour}
	s.startApp()
	return s
}

// startApp starts a release whose table has these further columns.
func (s *scene) startApp(more ...string) {
	schema := db.NewSchema()
	notes := db.NewDynamicTable(schema, "notes", db.Durable)
	column := db.NewDynamicColumn(notes, "text", db.Text)
	for _, name := range more {
		db.NewDynamicColumn(notes, name, db.Optional(db.Int))
	}
	store, err := schema.OpenDir(s.dir, db.Options{Concurrent: true, Stderr: io.Discard})
	require.NoError(s, err)
	s.Cleanup(func() { store.Close() })
	task := rt.NewProcess(store).NewTask()
	s.store, s.insert = store, func(text string) {
		row := notes.NewRow()
		*column.In(&row) = text
		notes.Insert(task, row, "test")
	}
}

func (s *scene) stopApp() { require.NoError(s, s.store.Close()) }

func (s *scene) follow(place Place) {
	f := &Follower{Open: func() (journal.Journal, error) { return guest.Open(s.dir) }, Place: place, Keep: s.keep, Report: func(message string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.said += message + "\n"
	}}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- f.Run(ctx) }()
	stop := sync.OnceValue(func() error {
		cancel()
		return <-done
	})
	s.stop = stop
	s.Cleanup(func() { stop() })
}

func (s *scene) await(what string, holds func() bool) {
	s.Helper()
	require.Eventually(s, holds, 20*time.Second, 3*time.Millisecond, what)
}

func (s *scene) awaitReport(text string) {
	s.Helper()
	s.await(text, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, rest, found := strings.Cut(s.said, text)
		if found {
			s.said = rest
		}
		return found
	})
}

// A state is what a store held at a time.
type state struct {
	at   time.Time
	end  journal.Position
	rows string
}

func export(dir string) (string, error) {
	var rows strings.Builder
	err := tools.Store{Path: dir}.Export(&rows, "")
	return rows.String(), err
}

// copied waits until the copy has all that the store has.
func (s *scene) copied() state {
	s.Helper()
	end := s.now().end
	s.await("the copy catches up", func() bool {
		c, err := readCatalog(s.Context(), s.place)
		return err == nil && c.head != nil && c.head.End == end
	})
	return s.now()
}

func (s *scene) now() state {
	rows, err := export(s.dir)
	require.NoError(s, err)
	info, err := tools.Store{Path: s.dir}.Info()
	require.NoError(s, err)
	return state{time.Now(), info.Last, rows}
}

func (s *scene) restoreTo(dir string, at *time.Time) (rows string, err error) {
	_, err = tools.Store{Path: dir}.Restore(func() (journal.Image, error) { return Read(s.Context(), s.place, at) })
	if err != nil {
		assert.NoDirExists(s, dir)
		return "", err
	}
	return export(dir)
}

func (s *scene) restore(at *time.Time) (string, error) {
	return s.restoreTo(filepath.Join(s.TempDir(), "restored"), at)
}

// expect checks that each state comes back for its time, and the last also for none.
func (s *scene) expect(states ...state) {
	s.Helper()
	for i, want := range states {
		rows, err := s.restore(&want.at)
		require.NoError(s, err, "state %d", i)
		assert.Equal(s, want.rows, rows, "state %d", i)
	}
	rows, err := s.restore(nil)
	require.NoError(s, err)
	assert.Equal(s, states[len(states)-1].rows, rows)
}

func (s *scene) generations() int {
	c, err := readCatalog(s.Context(), s.place)
	require.NoError(s, err)
	return len(c.generations)
}

// live takes a store through all that can happen to it, and then destroys it.
func (s *scene) live() {
	var states []state
	note := func(text string) {
		s.insert(text)
		states = append(states, s.copied())
	}
	s.follow(s.place)
	note(strings.Repeat("large ", pieceSize/50))
	require.NoError(s, s.store.Compact())
	note("after a compaction")
	s.stopApp()
	s.startApp("likes")
	note("after a migration")
	require.NoError(s, s.stop())
	s.insert("while nothing followed")
	states = append(states, s.now())
	s.follow(s.place)
	note("followed again")
	assert.Equal(s, 1, s.generations(), "the log has led on so far")

	s.stopApp()
	_, err := tools.Store{Path: s.dir}.Import(strings.NewReader(`{"table":"notes","id":50,"row":{"text":"imported"}}`))
	require.NoError(s, err)
	states = append(states, s.copied())
	s.startApp("likes")
	note("after an import")
	last := &states[len(states)-1]
	last.at = time.Unix(0, last.end.Time) // the follower may not have looked since

	s.stopApp()
	require.NoError(s, os.RemoveAll(s.dir))
	s.expect(states...)
	_, err = s.restoreTo(s.dir, &states[1].at)
	require.NoError(s, err)
	s.startApp()
	note("another history")
	require.NoError(s, s.stop())
	s.stopApp()
	require.NoError(s, os.RemoveAll(s.dir))
	s.expect(states...)

	_, err = s.restore(new(states[0].at.Add(-time.Hour)))
	assert.ErrorContains(s, err, "goes back only to")
}

func TestEveryStateComesBackFromADirectory(t *testing.T) { newScene(t, nil).live() }

// age has generations come and go under a writer.
func (s *scene) age() {
	s.keep = 400 * time.Millisecond
	s.follow(s.place)
	var states []state
	s.await("the first two generations are pruned", func() bool {
		s.insert("one more")
		states = append(states, s.now())
		names, err := s.place.List(s.Context(), "")
		return err == nil && len(names) > 0 && numberIn(names[0]) > 2
	})
	require.NoError(s, s.stop())
	for horizon := time.Now().Add(-s.keep); len(states) > 1 && states[0].at.Before(horizon); {
		states = states[1:]
	}
	s.expect(states[0], states[len(states)/2], states[len(states)-1])
}

func TestPruningLeavesEveryKeptTime(t *testing.T) { newScene(t, nil).age() }

func TestNoFaultInOneFileGivesLessInSilence(t *testing.T) {
	s := newScene(t, nil)
	var states []state
	s.follow(s.place)
	for i := range 4 {
		if i == 2 {
			s.stopApp()
			_, err := tools.Store{Path: s.dir}.Drop("notes")
			require.NoError(t, err)
			s.copied()
			s.startApp()
		}
		s.insert(fmt.Sprint("note ", i))
		states = append(states, s.copied())
	}
	require.NoError(t, s.stop())

	require.NoError(t, filepath.WalkDir(s.place.String(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		whole, _ := os.ReadFile(path)
		flipped := []byte(string(whole))
		flipped[len(whole)-2] ^= 1
		for _, faulty := range [][]byte{nil, {}, whole[:len(whole)/2], flipped} {
			require.NoError(t, os.WriteFile(path, faulty, 0o600))
			if faulty == nil {
				require.NoError(t, os.Remove(path))
			}
			failures := 0
			for _, want := range states {
				im, err := Read(t.Context(), s.place, &want.at)
				if err == nil {
					err = journal.Replay(im, func(*wire.Op) error { return nil })
				}
				if err != nil {
					failures++
				} else {
					assert.Equal(t, want.end, im.End, path)
				}
			}
			assert.NotZero(t, failures, "%s with %d bytes", path, len(faulty))
		}
		return os.WriteFile(path, whole, 0o600)
	}))

	// The way out that the error names is one, and a follower mends the copy.
	logs, _ := filepath.Glob(s.place.String() + "/*/log-*")
	require.NoError(t, os.Remove(logs[len(logs)-1]))
	_, err := s.restore(nil)
	require.ErrorContains(t, err, "is missing")
	_, hint, _ := strings.Cut(err.Error(), "`-at ")
	at, err := time.Parse(time.RFC3339, hint[:strings.Index(hint, "`")])
	require.NoError(t, err)
	rows, err := s.restore(&at)
	require.NoError(t, err)
	assert.Equal(t, states[2].rows, rows)
	s.follow(s.place)
	s.awaitReport("lost some of its newest files")
	require.NoError(t, s.stop())
	s.expect(states[0], states[1], s.now())
}

// A failing place does nothing once it has had so many changes, as if it were away or its follower dead.
type failing struct {
	Place
	left atomic.Int64
}

var errAway = errors.New("away")

func (f *failing) Put(ctx context.Context, name string, content []byte) error {
	left := f.left.Add(-1)
	if left < 0 {
		return errAway
	}
	if err := f.Place.Put(ctx, name, content); err != nil || left > 0 {
		return err
	}
	return errAway // though it was written
}

func (f *failing) Remove(ctx context.Context, name string) error {
	if f.left.Load() <= 0 {
		return errAway
	}
	return f.Place.Remove(ctx, name)
}

func TestAFollowerOutlastsAFailureAtEachWrite(t *testing.T) {
	for writes := range int64(14) {
		t.Run(fmt.Sprint(writes), func(t *testing.T) {
			s := newScene(t, nil)
			place, dies := &failing{Place: s.place}, writes%2 == 0 || writes < 4 // the first write is part of the start
			place.left.Store(writes/2 + 1)
			s.follow(place)
			s.await("the place fails", func() bool {
				s.insert("before")
				return place.left.Load() <= 0
			})
			if dies {
				_ = s.stop()
			}
			s.insert("meanwhile")
			if place.left.Store(1 << 30); dies {
				s.follow(place)
			}
			meanwhile := s.copied()
			s.insert("after")
			require.NoError(t, s.stop())
			s.expect(meanwhile, s.now())
		})
	}
}

func TestHistoryIsKeptWhileThePlaceIsAwayAndNotInventedForAGap(t *testing.T) {
	s := newScene(t, nil)
	s.follow(s.place)
	s.copied()
	require.NoError(t, os.Rename(s.place.String(), s.place.String()+".away"))
	s.insert("while away")
	away := s.now()
	s.awaitReport("falling behind")
	require.NoError(t, s.store.Compact())
	require.NoError(t, os.Rename(s.place.String()+".away", s.place.String()))
	s.awaitReport("up to date again")
	require.NoError(t, s.stop())

	s.insert("unseen")
	unseen := s.now()
	s.insert("seen")
	require.NoError(t, s.store.Compact())
	s.follow(s.place)
	s.expect(away, s.copied())
	_, err := s.restore(&unseen.at)
	assert.ErrorContains(t, err, "was not being followed then")
}

func TestAPlaceThatIsNotItsOwnIsRefused(t *testing.T) {
	s := newScene(t, nil)
	s.follow(directory(s.dir))
	assert.ErrorContains(t, s.stop(), "holds other things")
	s.follow(s.place)
	s.insert("mine")
	mine := s.copied()

	s.stopApp()
	require.NoError(t, os.RemoveAll(s.dir))
	s.startApp()
	assert.ErrorContains(t, s.stop(), "is a copy of another store", "while it runs")
	s.follow(s.place)
	assert.ErrorContains(t, s.stop(), "is a copy of another store", "as it starts")
	s.expect(mine)
}
