package disk

import (
	"errors"

	"wo/rt/db/journal"
	"wo/rt/db/vfs"
)

const (
	magic          = "wo store"
	snapshotHeader = 28

	// A file system may hold up the log's sync until it has written out all else
	// that is pending, so a snapshot never leaves it more than this.
	snapshotBacklog = 1 << 20
)

// writeSnapshot writes the snapshot of a layout whose logs are empty, and sets its
// size. The name appears only once the contents are durable.
func (d *Dir) writeSnapshot(layout *Layout, draft string, fill func(journal.Emit) error) error {
	f, err := d.handle.Open(draft, vfs.Create)
	if err != nil {
		return err
	}
	w := frameWriter{file: f, offset: snapshotHeader, backlog: snapshotBacklog}
	if _, err = f.WriteAt(sealed(append(le.AppendUint32([]byte(magic), Version), layout.Identity[:]...)), 0); err == nil {
		err = layout.Head.Snapshot(fill, w.write)
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = d.handle.Rename(draft, numbered(snapshotPrefix, layout.Snapshot.Number))
	}
	if err != nil {
		if draft == laterDraft {
			_ = d.handle.Remove(draft) // to give the space back; the next start would too
		}
		return err
	}
	layout.Snapshot.Size = w.offset
	return d.handle.Sync()
}

// A frameWriter writes frames that count only together: a snapshot, or an entry of a log.
type frameWriter struct {
	file    vfs.File
	offset  int64
	backlog int64 // how many bytes may await a sync when the next frame is written

	unsynced int64
}

// write returns from the last frame when all are synced.
func (w *frameWriter) write(frame journal.Frame) error {
	_, err := w.file.WriteAt(frame, w.offset)
	w.offset += int64(len(frame))
	w.unsynced += int64(len(frame))
	if err != nil || frame.Header().Is(journal.Continues) && w.unsynced <= w.backlog {
		return err
	}
	w.unsynced = 0
	return w.file.Sync()
}
