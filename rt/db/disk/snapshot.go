package disk

import (
	"errors"

	"wo/rt/db/vfs"
	"wo/rt/db/wire"
)

const (
	magic          = "wo store"
	snapshotHeader = 28
	snapshotFrame  = 64 << 10

	// A file system may hold up the log's sync until it has written out all else
	// that is pending, so a snapshot never leaves it more than this.
	snapshotBacklog = 1 << 20
)

// writeSnapshot writes the snapshot of a layout whose logs are empty, and sets its
// size. The name appears only once the contents are durable.
func (d *Dir) writeSnapshot(layout *Layout, draft string, fill func(Emit) error) error {
	f, err := d.handle.Open(draft, vfs.Create)
	if err != nil {
		return err
	}
	w := frameWriter{chain: layout.Identity.chain(), at: layout.base, file: f, offset: snapshotHeader, frameSize: snapshotFrame, backlog: snapshotBacklog}
	if _, err = f.WriteAt(sealed(append(le.AppendUint32([]byte(magic), Version), layout.Identity[:]...)), 0); err == nil {
		err = w.write(layout.Schema, fill)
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

// A frameWriter writes a schema and any number of operations as frames that
// count only together: a snapshot, or a schema change in a log.
type frameWriter struct {
	chain
	at        Position
	file      vfs.File
	offset    int64
	frameSize int
	backlog   int64 // how many bytes may await a sync when the next frame is written

	frame    []byte
	unsynced int64
}

// write returns when all of it is synced.
func (w *frameWriter) write(schema []byte, fill func(Emit) error) error {
	w.frame = append(openFrame(nil), schema...)
	if err := w.flush(holdsSchema | continues); err != nil {
		return err
	}
	if err := fill(w.emit); err != nil {
		return err
	}
	return w.flush(0)
}

func (w *frameWriter) emit(op *wire.Op) error {
	if len(op.Body) > MaxRow {
		return ErrRowTooLarge
	}
	if w.frame = wire.AppendOp(w.frame, op); len(w.frame) < w.frameSize {
		return nil
	}
	return w.flush(continues)
}

func (w *frameWriter) flush(bits byte) error {
	frame := w.close(w.frame, plainFrame|bits, &w.at)
	_, err := w.file.WriteAt(frame, w.offset)
	w.offset += int64(len(frame))
	w.unsynced += int64(len(frame))
	w.frame = openFrame(frame)
	if err != nil || bits&continues != 0 && w.unsynced <= w.backlog {
		return err
	}
	w.unsynced = 0
	return w.file.Sync()
}
