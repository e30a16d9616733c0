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
	"wo/rt/db/tools"
	"wo/rt/db/vfs/crashfs"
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
	states  int
	failure error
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
	reads := slices.Contains([]string{"read", "size", "open", "list"}, c.Op)
	if since := tr.calls - tr.fault.call; tr.everyCall || !reads && (tr.fault.err == 0 || since > 0 && since <= aftermath) {
		tr.cutPower()
	}
	if tr.kills && !reads {
		next := tr.campaign.trial(tr.fs.Kill(), tr.allowed)
		next.cuts = 5
		next.recover()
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
		tr.states++
		crashed := tr.fs.Crash(tr.dice)
		_, err := tools.Store{FS: crashed, Path: dataDir}.Check()
		if err != nil && !errors.Is(err, disk.ErrNoStore) && !errors.Is(err, fs.ErrNotExist) {
			tr.failf("after a power cut, check says: %v", err)
		}
		if r, err := start(shopV2.Schema, crashed, dataDir); err != nil {
			tr.failf("after a power cut: %v", err)
		} else if found := shopV2.contents(r.task); !slices.Contains(tr.allowed, found) {
			tr.failf("a power cut left %q, and not one of %q", found, tr.allowed)
		}
	}
}

// open starts a program. What it then sees it may tell the world, so that must stay.
func (tr *trial) open(s *shop) *running {
	r, err := start(s.Schema, tr.fs, dataDir)
	if err != nil {
		if tr.fault.err == 0 || !errors.Is(err, tr.fault.err) {
			tr.failf("cannot start: %v", err)
		}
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
	case tr.fault.err == syscall.ENOSPC || !tr.fault.persistent:
		tr.allowed = allowed // the disk let it be erased
	}
	if trap != nil {
		tr.cutPower()
	}
}

// live is the whole life of a store: creation, commits, compactions with commits
// beside them, a clean restart, a migration, and a death.
func (tr *trial) live() {
	for _, s := range []*shop{shopV1, shopV1, shopV2} {
		r := tr.open(s)
		if r == nil {
			continue
		}
		tr.commit(s, r)
		tr.commit(s, r)
		tr.during = func() { tr.commit(s, r) }
		if err := r.Compact(); err != nil && tr.fault.err == 0 {
			tr.failf("cannot compact: %v", err)
		}
		tr.during = nil
		tr.commit(s, r)
		if s == shopV1 {
			r.Close()
		}
	}
	tr.cutPower()
	tr.campaign.trial(tr.fs.Kill(), tr.allowed).recoverAndCut(tr.cuts)
}

// recover restarts after a kill, and goes on working.
func (tr *trial) recover() {
	r := tr.open(shopV2)
	if tr.cutPower(); r != nil {
		tr.commit(shopV2, r)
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
func runCampaign(skip string) *campaign {
	c := &campaign{dice: rand.New(rand.NewPCG(4, 4)), skip: skip, syncs: map[string]bool{}}
	run := func(f fault, cuts int, kills bool) (calls int) {
		tr := c.trial(crashfs.New(c.dice.Uint64()), []string{""})
		tr.fault, tr.cuts, tr.kills, tr.everyCall = f, cuts, kills, f.err == 0
		if c.failure == nil {
			tr.live()
		}
		return tr.calls
	}
	calls := run(fault{}, 6, false)
	run(fault{}, 0, true)
	for _, f := range []fault{{err: syscall.ENOSPC}, {err: syscall.EIO}, {err: syscall.ENOSPC, persistent: true}, {err: syscall.EIO, persistent: true}} {
		for f.call = 1; f.call <= calls; f.call++ {
			run(f, 1, false)
		}
	}
	return c
}

func TestNoFailureOrPowerCutBreaksAPromise(t *testing.T) {
	c := runCampaign("")
	require.NoError(t, c.failure)
	t.Logf("%d crash states", c.states)
	assert.GreaterOrEqual(t, c.states, 10_000)

	// The harness is worth what it catches, so take away each sync in turn.
	require.Len(t, c.syncs, 8, "what a rewrite builds on, a new log, a snapshot and its name, a commit, an erasure, and a recovered log and its name")
	for _, site := range slices.Sorted(maps.Keys(c.syncs)) {
		failure := runCampaign(site).failure
		assert.Error(t, failure, "nothing went wrong without the sync at %s", site)
		t.Logf("without %s: %.150v", site, failure)
	}
}
