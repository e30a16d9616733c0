package disk

import (
	"errors"
	"fmt"

	"wo/rt/db/journal"
)

// ErrOccupied is why [Dir.Receive] refuses a directory.
var ErrOccupied = errors.New("already holds a store, or a part of one; name a new directory")

// Receive makes and locks the directory, and runs work, which puts a store there
// with [Dir.Copy] or [Dir.Replace]. No program starts on it until that is done,
// however the process ends. If work fails, the directory is left as it was.
func (d *Dir) Receive(work func() error) error {
	made, err := d.Make()
	if err == nil {
		err = d.Lock()
	}
	if err != nil {
		return err
	}
	err = errors.Join(d.receive(work), d.Close())
	if err != nil && made {
		_ = d.fs.Remove(d.Path) // the error to report is the one that brought us here
	}
	return err
}

func (d *Dir) receive(work func() error) error {
	names, err := d.handle.List()
	if err != nil {
		return err
	}
	held := d.explainNoSnapshot(names)
	again := errors.Is(held, ErrUnfinishedCopy)
	if len(numbers(names, snapshotPrefix)) > 0 || !again && !errors.Is(held, journal.ErrNoStore) {
		return fmt.Errorf("%s %w", d.Path, ErrOccupied)
	}
	d.copying = true
	if err = d.found(copyDraft); err == nil {
		err = work()
	}
	if err == nil {
		return nil
	}
	names, _ = d.handle.List()
	ours := append(before(anyNumber, names), among(names, markName)...)
	if again { // the sign of the earlier attempt stays, without the rows
		_ = d.found(copyDraft)
	} else {
		ours = append(ours, among(names, copyDraft)...)
	}
	_ = d.remove(ours)
	return err
}
