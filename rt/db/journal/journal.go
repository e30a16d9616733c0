// Package journal is the history of a store, wherever that is kept: the frames
// that record commits, the [Journal] that keeps them, and the [Log] that batches
// one process's commits for it. It deals in operations on encoded rows, and knows
// nothing of their types.
package journal

import (
	"context"
	"errors"

	"wo/rt/db/wire"
)

// A Journal keeps one chain of entries for any number of processes, of which one
// at a time has the right to write.
//
// Read, Follow and Await may be called at any time. The rest are called in the
// order Lock, any number of Reserve and Append, Unlock; only Reserve overlaps Append.
// The each of Follow and Lock may wait for any other call to return.
type Journal interface {
	// Read returns the store as of one durable commit, or [ErrNoStore].
	Read() (Image, error)
	// Follow yields the entries after a position, up to the last that was durable
	// when it was called, at least. It may fail with [ErrGone] or [ErrDiverged].
	Follow(after Position, each func(Entry) error) error
	// Await returns once Follow may have something to yield. It may return sooner.
	Await(ctx context.Context, after Position) error

	// Lock takes the right to write, and then does what Follow does. If it fails,
	// the right is not held. A process that stalls can lose the right unawares.
	Lock(after Position, each func(Entry) error) error
	// Reserve makes room for so many bytes of entries that are yet to be appended.
	Reserve(bytes int64) error
	// Append returns once an entry is durable. It refuses one that does not follow
	// the last. After an error the entry is not there, unless that is [ErrInDoubt].
	Append(Entry) error
	Unlock()

	Close() error
}

// A Remote is a journal at the far end of a network, for which a [Log] keeps the right
// to write while nobody else wants it, and has several entries on their way at once.
type Remote interface {
	Journal
	// Send begins an Append, behind those that are under way. An entry without frames only
	// finds out whether the right is still held. If isLast is set, the right goes back with it.
	Send(e Entry, isLast bool)
	// Receive returns the outcome of the earliest Send that lacks one, and may overlap later
	// ones. After an [ErrInDoubt] that is still open. After any other error, all fail until Lock.
	Receive() error
	// Contended reports whether the right should go back soon.
	Contended() bool
	// Depth returns how many entries the journal could append in one round trip, up to a few.
	Depth() int
}

// What a journal can fail with.
var (
	ErrNoStore = errors.New("no store")
	// ErrGone says that the store is now further on than its entries can lead: they
	// have been folded into a snapshot, or an import has replaced it. Read it again.
	ErrGone     = errors.New("the commits that come next are no longer in the log")
	ErrDiverged = errors.New("the store no longer has commits that this process has seen")
	// ErrUnavailable says that the journal cannot be reached for now.
	ErrUnavailable = errors.New("the store is unavailable")
	ErrRevoked     = errors.New("another process has taken the right to write")
	ErrInDoubt     = errors.New("its outcome is unknown")
	ErrClosed      = errors.New("the store is closed")
)

// A Head says which store an image is of, and as of when.
type Head struct {
	Identity Identity
	Schema   []byte   // the latest
	End      Position // of the last commit
}

// Current returns h, and so gives that method of [Image] to what embeds it.
func (h *Head) Current() *Head { return h }

// An Image is a store as of one commit: a snapshot, and the log since. Each replay
// gives the same operations, whatever has been appended meanwhile. An error from
// emit that wraps [wire.ErrMalformed] counts as damage.
type Image interface {
	Current() *Head
	// Size returns the number of bytes in the snapshot and the log.
	Size() int64
	ReplaySnapshot(Emit) error
	ReplayLog(Emit) error
	// Malformed returns the damage of a schema that has a good checksum and makes no sense.
	Malformed(cause error) error
	Close()
}

// Emit receives an operation, which is valid only during the call.
type Emit = func(*wire.Op) error

// Replay emits every operation of an image in order.
func Replay(im Image, emit Emit) error {
	if err := im.ReplaySnapshot(emit); err != nil {
		return err
	}
	return im.ReplayLog(emit)
}
