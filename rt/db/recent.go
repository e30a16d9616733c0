package db

import (
	"math"
	"slices"
)

// recent lists the rows that a table's last commits changed. A fork has the list as it
// stood, so two states of a table are compared by their positions in it.
type recent struct {
	runs    []idRun
	dropped int64 // how many came before those
	shared  int64 // somebody holds this position, so the runs before it are final
}

// An idRun is some changed rows with consecutive ids.
type idRun struct {
	first   int64
	more    int32
	isQuiet bool // the change wakes no watcher
}

func (r idRun) last() int64 { return r.first + int64(r.more) }

const (
	leastRecent = 1 << 12 // runs are kept for read sets that pin no snapshot
	mostRecent  = 1 << 19 // and at most these for one that does
	mostNoted   = 1 << 16 // changes of one commit, since that is done under the latch
)

func (r *recent) end() int64 { return r.dropped + int64(len(r.runs)) }

// since returns the changes after a position, unless they are no longer known.
func (r *recent) since(position int64) (_ []idRun, isKnown bool) {
	if position < r.dropped {
		return nil, false
	}
	return r.runs[min(position, r.end())-r.dropped:], true
}

// share returns the list as it stands. The latch is held.
func (r *recent) share() recent {
	r.shared = r.end()
	return *r
}

// noteAll stands for a change to any of the rows. The latch is held.
func (st *common) noteAll() {
	st.recent.dropped, st.recent.runs = st.recent.end()+1, nil
	st.stirWatchers()
}

// noteLast lists the last count changes, which are being committed. The latch is held.
func (st *common) noteLast(changes *deque[change], count int) {
	if !st.store.isRecorded.Load() || count > mostNoted {
		st.noteAll()
		return
	}
	for c := changes.last; count > 0; c = c.prev {
		items := c.items[max(len(c.items)-count, 0):]
		for _, item := range items {
			st.note(idRun{item.id, int32(item.more), st.store.isQuiet})
		}
		count -= len(items)
	}
	st.stirWatchers()
}

func (st *common) note(run idRun) {
	r := &st.recent
	if n := len(r.runs); n > 0 && r.end() > r.shared {
		prior := &r.runs[n-1]
		if more := run.last() - prior.first; prior.first <= run.first && run.first <= prior.last()+1 && prior.isQuiet == run.isQuiet && more <= math.MaxInt32 {
			prior.more = max(prior.more, int32(more))
			return
		}
	}
	if len(r.runs) == cap(r.runs) {
		st.trimRecent()
	}
	r.runs = append(r.runs, run)
}

// trimRecent moves the runs that are still of use to a list with room for as many more.
func (st *common) trimRecent() {
	r, wanted := &st.recent, int64(leastRecent)
	if taken := st.store.taken; len(taken) > 0 {
		wanted = max(wanted, r.end()-taken[0].tables[st.slot].base().recent.end())
	}
	drop := len(r.runs) - int(min(wanted, mostRecent, int64(len(r.runs))))
	kept := r.runs[drop:]
	r.runs, r.dropped = slices.Grow(kept, len(kept)+1), r.dropped+int64(drop)
}
