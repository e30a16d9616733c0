package db_test

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db/disk"
	"wo/rt/db/journal"
	"wo/rt/db/tools"
	"wo/rt/db/vfs"
	"wo/rt/db/vfs/crashfs"
)

// releases are the programs that run on the store in turn. Each must show the same
// contents for the same commits, and show it if a schema change is half done or
// done twice. After a crash, the last one starts.
var (
	releases = []*shop{shopV1, shopV1, shopV2}
	latest   = releases[len(releases)-1]
)

// A fault fails the numbered call, and if it is persistent, the calls after it.
type fault struct {
	call       int
	err        syscall.Errno
	persistent bool
}

func (f fault) strikes(call int, op string) bool {
	if f.err == 0 || call < f.call || call > f.call && !f.persistent {
		return false
	}
	// A disk that stays full still lets a file be cut short and synced.
	return f.err != syscall.ENOSPC || slices.Contains([]string{"write", "create", "mkdir", "rename"}, op) || op == "sync" && call == f.call
}

// A campaign is a set of trials, and what they found.
type campaign struct {
	dice    *rand.Rand
	skip    string // the site of a sync that does nothing
	syncs   map[string]bool
	states  map[crashState]bool // those that were tried
	failure error
}

// A crashState is what a power cut left, and what a restart may find in it.
type crashState struct {
	files   uint64
	allowed string
}

// A trial is one run of a workload on a disk that misbehaves.
type trial struct {
	*campaign
	fs        *crashfs.FS
	fault     fault
	cuts      int  // how many power cuts to try before each call
	kills     bool // also try killing the process, and cutting the power during its recovery
	everyCall bool // also cut the power before calls that change nothing
	calls     int
	during    func() // runs once, when a compaction starts on its snapshot
	commits   int

	// allowed is what a restart may find: the acknowledged state, and the
	// outcome of any commit whose fate has not been told.
	allowed []string
}

func (c *campaign) trial(fs *crashfs.FS, allowed []string) *trial {
	tr := &trial{campaign: c, fs: fs, allowed: allowed}
	fs.Intercept = tr.intercept
	return tr
}

func (tr *trial) failf(format string, args ...any) {
	tr.failure = cmp.Or(tr.failure, fmt.Errorf("at call %d, with fault %+v: %s", tr.calls, tr.fault, fmt.Sprintf(format, args...)))
}

func (tr *trial) intercept(c crashfs.Call) error {
	if work := tr.during; work != nil && c.Op == "create" && strings.HasSuffix(c.Path, "draft") {
		tr.during = nil
		work()
	}
	tr.calls++
	const aftermath = 6 // how many calls after a fault are worth a power cut each
	reads := slices.Contains([]string{"read", "size", "open", "list", "stat"}, c.Op)
	if since := tr.calls - tr.fault.call; tr.everyCall || !reads && (tr.fault.err == 0 || since > 0 && since <= aftermath) {
		tr.cutPower()
	}
	if tr.kills && !reads {
		for _, compacts := range []bool{false, true} {
			next := tr.campaign.trial(tr.fs.Kill(), tr.allowed)
			if next.cuts = 3; compacts {
				next.compactStopped()
			} else {
				next.recover()
			}
		}
	}
	if c.Site != "" {
		if tr.syncs[c.Site] = true; c.Site == tr.skip {
			return crashfs.ErrSkip
		}
	}
	if tr.fault.strikes(tr.calls, c.Op) {
		return tr.fault.err
	}
	return nil
}

func (tr *trial) cutPower() {
	for i := 0; i < tr.cuts && tr.failure == nil; i++ {
		crashed := tr.fs.Crash(tr.dice)
		state := crashState{crashed.Fingerprint(), strings.Join(tr.allowed, "|")}
		if tr.states[state] {
			continue
		}
		tr.states[state] = true
		_, err := tools.Store{FS: crashed, Path: dataDir}.Check()
		if err != nil && !noStore(err) {
			tr.failf("after a power cut, check says: %v", err)
		}
		if r, err := start(latest.Schema, crashed, dataDir); err != nil {
			tr.failf("after a power cut: %v", err)
		} else if found := latest.contents(r.task); !slices.Contains(tr.allowed, found) {
			tr.failf("a power cut left %q, and not one of %q", found, tr.allowed)
		}
	}
}

func noStore(err error) bool {
	return errors.Is(err, journal.ErrNoStore) || errors.Is(err, fs.ErrNotExist)
}

// succeeded reports whether err is nil. Only the trial's fault excuses any other.
func (tr *trial) succeeded(what string, err error) bool {
	if err != nil && (tr.fault.err == 0 || !errors.Is(err, tr.fault.err)) {
		tr.failf("cannot %s: %v", what, err)
	}
	return err == nil
}

// open starts a program. What it then sees it may tell the world, so that must stay.
func (tr *trial) open(s *shop) *running {
	r, err := start(s.Schema, tr.fs, dataDir)
	if !tr.succeeded("start", err) {
		return nil
	}
	found := s.contents(r.task)
	if !slices.Contains(tr.allowed, found) {
		tr.failf("a restart found %q, and not one of %q", found, tr.allowed)
	}
	tr.allowed = []string{found}
	return r
}

// commit makes a commit that touches several rows, of a size that varies from a
// part of a sector to several.
func (tr *trial) commit(s *shop, r *running) {
	tr.commits++
	before, allowed := s.contents(r.task), tr.allowed
	var after string
	trap := block(r.task, func() {
		name := fmt.Sprint("item", s.items.Count(r.task))
		added := s.items.Insert(r.task, itemRow{name, 9}, at)
		note := strings.Repeat("n", tr.commits%3*700)
		placed := s.orders.Insert(r.task, orderRow{added, note, defaultRank}, at)
		s.stock.Set(r.task, added, int64(tr.commits), at)
		if _, found := s.orders.Find(r.task, placed-2); found {
			s.orders.Delete(r.task, placed-2, at)
		}
		after = s.contents(r.task)
		tr.allowed = append(slices.Clip(allowed), after)
	})
	switch {
	case trap == nil:
		tr.allowed = []string{after}
	case tr.fault.err == 0 || s.contents(r.task) != before:
		tr.failf("%v left %q in memory", trap, s.contents(r.task))
	case !strings.Contains(trap.Msg, "unknown"):
		tr.allowed = allowed
	case tr.fault.err == syscall.ENOSPC || !tr.fault.persistent:
		tr.failf("%v, although the disk would let it be erased", trap)
	}
	if trap != nil {
		tr.cutPower()
	}
}

// compacted follows a compaction, after which no power cut may bring the old files back.
func (tr *trial) compacted(err error) {
	if !tr.succeeded("compact", err) {
		return
	}
	if names, _ := tr.fs.Crash(tr.dice).List(dataDir); len(names) != 3 {
		tr.failf("after a compaction and a power cut, there are %v", names)
	}
}

func (tr *trial) compactStopped() {
	if _, _, err := (tools.Store{FS: tr.fs, Path: dataDir}).Compact(); !noStore(err) {
		tr.compacted(err)
	}
}

// marked follows the moment by which the mark covers every commit. Whatever a
// power cut then leaves, the logs cannot be emptied unnoticed.
func (tr *trial) marked() {
	if tr.fault.err != 0 {
		return
	}
	crashed := tr.fs.Crash(tr.dice)
	names, _ := crashed.List(dataDir)
	for _, name := range names {
		if strings.HasPrefix(name, "log") {
			_, _ = crashed.Open(dataDir+"/"+name, vfs.Create)
		}
	}
	if _, err := start(latest.Schema, crashed, dataDir); !tools.IsDamage(err) {
		tr.failf("with its logs emptied, the store starts with: %v", err)
	}
}

// live is the whole life of a store: creation, commits, compactions with commits
// beside them, clean restarts, schema changes, and a death.
func (tr *trial) live() {
	for i, s := range releases {
		r := tr.open(s)
		if r == nil {
			continue
		}
		tr.commit(s, r)
		if i == 0 || s == latest {
			tr.fs.Tick()
			tr.marked()
			tr.commit(s, r)
			tr.during = func() { tr.commit(s, r) }
			tr.compacted(r.Compact())
			tr.during = nil
			tr.commit(s, r)
		}
		if s != latest && tr.succeeded("close", r.Close()) {
			tr.marked()
		}
		if i == 0 {
			tr.compactStopped()
		}
	}
	tr.die()
}

// upgrade is the life of a store of format 1.
func (tr *trial) upgrade() {
	if r := tr.open(latest); r != nil {
		tr.commit(latest, r)
	}
	tr.die()
}

func (tr *trial) die() {
	tr.cutPower()
	tr.campaign.trial(tr.fs.Kill(), tr.allowed).recoverAndCut(tr.cuts)
}

// recover restarts after a kill, and goes on working.
func (tr *trial) recover() {
	r := tr.open(latest)
	if tr.cutPower(); r != nil {
		tr.commit(latest, r)
		tr.cutPower()
	}
}

// recoverAndCut restarts on a disk that works again, and then cuts the power.
func (tr *trial) recoverAndCut(cuts int) {
	tr.recover()
	tr.cuts = cuts
	tr.cutPower()
}

// runCampaign stops at the first broken promise.
func runCampaign(t *testing.T, skip string) *campaign {
	c := &campaign{dice: rand.New(rand.NewPCG(4, 4)), skip: skip, syncs: map[string]bool{}, states: map[crashState]bool{}}
	old, contents := shopInFormat1(t)
	c.try(func() *trial { return c.trial(crashfs.New(c.dice.Uint64()), []string{""}) }, (*trial).live)
	c.try(func() *trial { return c.trial(holding(t, old), []string{contents}) }, (*trial).upgrade)
	return c
}

// try runs a life with power cuts, with kills, and with each call failing in each way.
func (c *campaign) try(begin func() *trial, life func(*trial)) {
	run := func(f fault, cuts int, kills bool) (calls int) {
		if c.failure != nil {
			return 0
		}
		tr := begin()
		tr.fault, tr.cuts, tr.kills, tr.everyCall = f, cuts, kills, f.err == 0
		life(tr)
		return tr.calls
	}
	calls := run(fault{}, 6, false)
	run(fault{}, 0, true)
	for _, f := range []fault{{err: syscall.ENOSPC}, {err: syscall.EIO}, {err: syscall.ENOSPC, persistent: true}, {err: syscall.EIO, persistent: true}} {
		for f.call = 1; f.call <= calls; f.call++ {
			run(f, 1, false)
		}
	}
}

func TestNoFailureOrPowerCutBreaksAPromise(t *testing.T) {
	t.Parallel()
	c := runCampaign(t, "")
	require.NoError(t, c.failure)
	t.Logf("%d distinct crash states", len(c.states))
	assert.GreaterOrEqual(t, len(c.states), 5_000)

	// The harness is worth what it catches, so take away each sync in turn.
	require.Len(t, c.syncs, 11, "a first draft, the directory, what a rewrite builds on, a new log, the mark, a snapshot or an entry, "+
		"a snapshot's name, the removal of old files, an erasure, and a recovered log and its name")
	for _, site := range slices.Sorted(maps.Keys(c.syncs)) {
		failure := runCampaign(t, site).failure
		assert.Error(t, failure, "nothing went wrong without the sync at %s", site)
		t.Logf("without %s: %.150v", site, failure)
	}
}

func TestAnInterruptedCopyIsWholeOrNoStore(t *testing.T) {
	r, source, history := layered(t)
	require.NoError(t, r.Close())
	const dest = "/copy"
	exported, want, dice := export(t, source, dataDir), history[len(history)-1].contents, rand.New(rand.NewPCG(1, 1))
	for name, copyOn := range map[string]func(*crashfs.FS) error{
		"backup":  func(fs *crashfs.FS) error { _, err := tools.Store{FS: fs, Path: dataDir}.Backup(dest); return err },
		"salvage": func(fs *crashfs.FS) error { _, err := tools.Store{FS: fs, Path: dataDir}.Salvage(dest); return err },
		"import": func(fs *crashfs.FS) error {
			_, err := tools.Store{FS: fs, Path: dest}.Import(strings.NewReader(exported))
			return err
		},
	} {
		refused := 0
		requireWholeOrAgain := func(fs *crashfs.FS) {
			if left, _ := fs.List(dest); len(left) == 0 {
				return
			}
			r, err := start(shopV1.Schema, fs, dest)
			if err != nil {
				refused++
				require.ErrorIs(t, err, disk.ErrUnfinishedCopy, name)
				require.NoError(t, copyOn(fs), name)
				r, err = start(shopV1.Schema, fs, dest)
			}
			require.NoError(t, err, name)
			require.Equal(t, want, shopV1.contents(r.task), name)
		}
		live, calls := source.Kill(), 0
		live.Intercept = func(crashfs.Call) error {
			calls++
			requireWholeOrAgain(live.Kill())
			requireWholeOrAgain(live.Crash(dice))
			return nil
		}
		require.NoError(t, copyOn(live))
		assert.Greater(t, refused, calls, "%s claims its destination first", name)

		for failing := range calls {
			fs := source.Kill()
			fs.Intercept = func(crashfs.Call) error {
				failing--
				return map[int]error{-1: syscall.EIO}[failing]
			}
			if copyOn(fs) != nil {
				left, _ := fs.List(dest)
				require.Empty(t, left, name)
			}
		}
	}
}
