package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"wo/rt/db/journal"
	"wo/rt/db/vfs"
)

// Replace makes the operations that fill emits the whole contents of the store,
// all at once. old is the store's layout, or nil if there is none yet.
//
// That counts as a commit, but no frame leads to it, so whoever follows the log
// must start again from the snapshot.
func (d *Dir) Replace(old *Layout, schema []byte, fill func(journal.Emit) error) (*Layout, error) {
	contents := journal.Head{Identity: journal.NewIdentity(), Schema: schema, End: journal.Leap(0)}
	if old != nil {
		contents.End = journal.Leap(old.End.Commit + 1)
	}
	if old != nil && old.Version == Version {
		contents.Identity = old.Identity
	}
	return d.install(old, &contents, fill)
}

// Compact rewrites the store as a snapshot, and nothing else. fill emits the rows of the image.
func (d *Dir) Compact(im *Image, fill func(journal.Emit) error) (*Layout, error) {
	return d.install(&im.Layout, im.Contents(), fill)
}

// Contents describes a store with the rows of the image. It is the same store at
// the same commit, unless the image is damaged, or too old to have a history.
func (im *Image) Contents() *journal.Head {
	if im.Damage == nil && im.Version == Version {
		return &im.Head
	}
	return &journal.Head{Identity: journal.NewIdentity(), Schema: im.Schema, End: journal.Leap(im.End.Commit)}
}

// upgrade rewrites a store of an earlier version.
func (d *Dir) upgrade(old *Layout) (*Layout, error) {
	files, err := d.openFiles(old, vfs.Read)
	if err != nil {
		return nil, err
	}
	defer files.close()
	im := &Image{Layout: *old, handles: files, dir: d}
	folded, err := journal.Fold(im)
	if err != nil {
		return nil, err
	}
	return d.Compact(im, folded.Rows)
}

// Copy makes a store of the rows that fill emits, which are those at h.
func (d *Dir) Copy(h *journal.Head, fill func(journal.Emit) error) error {
	_, err := d.install(nil, h, fill)
	return err
}

// install writes a store with the identity, schema and position of contents, in
// place of old, if any. The rename of the snapshot is the moment of change.
func (d *Dir) install(old *Layout, contents *journal.Head, fill func(journal.Emit) error) (_ *Layout, err error) {
	layout := &Layout{Version: Version, Head: *contents, base: contents.End, fresh: true}
	number, draft := uint64(1), newDraft
	switch {
	case old != nil:
		number, draft = old.active().Number+1, laterDraft
		err = d.handle.Sync() // or the new log could outlive the name of an old one
	case d.copying:
		draft = copyDraft
	default:
		err = d.found(draft)
	}
	if err != nil {
		return nil, err
	}
	layout.Snapshot, layout.Logs = File{Number: number}, []File{{Number: number}}

	// A first mark must be there before its snapshot. A later one must not, or it would condemn the old files.
	first := old == nil || old.Version < Version
	if first {
		if err := d.createMark(layout.mark(true)); err != nil {
			return nil, err
		}
	}
	log, err := d.createLog(number)
	if err != nil {
		return nil, err
	}
	log.Close()
	if err := d.writeSnapshot(layout, draft, fill); err != nil {
		return nil, err
	}
	if !first {
		err = d.replaceMark(layout.mark(true))
	}
	if err == nil {
		err = d.removeBefore(number)
	}
	if err != nil && old != nil {
		err = fmt.Errorf("the new snapshot is in place, but the old files are not cleared away: %w", err)
	}
	return layout, err
}

// found makes the directory durable, and in it the draft of a first snapshot.
func (d *Dir) found(draft string) error {
	f, err := d.handle.Open(draft, vfs.Create)
	if err != nil {
		return err
	}
	f.Close()
	if err := d.handle.Sync(); err != nil {
		return err
	}
	parent, err := d.fs.OpenDir(filepath.Dir(d.Path))
	if errors.Is(err, fs.ErrPermission) {
		return nil // a parent that we may not read, we cannot sync either
	} else if err != nil {
		return err
	}
	defer parent.Close()
	return parent.Sync()
}

// createLog returns a new, empty log. Its name is durable, and so are all others.
func (d *Dir) createLog(number uint64) (vfs.File, error) {
	f, err := d.handle.Open(numbered(logPrefix, number), vfs.Create)
	if err != nil {
		return nil, err
	}
	if err := d.handle.Sync(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// removeBefore removes, for good, what the numbered snapshot has made obsolete.
func (d *Dir) removeBefore(number uint64) error {
	names, err := d.handle.List()
	if err != nil {
		return err
	}
	obsolete := append(before(number, names), among(names, laterDraft, newDraft, copyDraft)...)
	if err := d.remove(obsolete); err != nil || len(obsolete) == 0 {
		return err
	}
	return d.handle.Sync()
}

func among(names []string, wanted ...string) []string {
	return slices.DeleteFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
}

// remove goes in order, and stops at a failure.
func (d *Dir) remove(names []string) error {
	for _, name := range names {
		if err := d.handle.Remove(name); err != nil {
			return err
		}
	}
	return nil
}
