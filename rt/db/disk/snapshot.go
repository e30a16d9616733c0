package disk

import (
	"errors"
	"hash/crc32"
	"path/filepath"

	"wo/rt/db/vfs"
	"wo/rt/db/wire"
)

// Version is the version of the format, of the snapshot and its logs alike.
const Version = 1

const (
	magic          = "wo store"
	snapshotHeader = 28
	snapshotFrame  = 64 << 10

	// A file system may hold up the log's sync until it has written out all else
	// that is pending, so a snapshot never leaves it more than this.
	snapshotBacklog = 1 << 20
)

// writeSnapshot writes the snapshot of layout, and sets its size. The name
// appears only once the contents are durable.
func (d *Dir) writeSnapshot(layout *Layout, schema []byte, fill func(Emit) error) error {
	draft := filepath.Join(d.Path, draftName)
	f, err := d.FS.Open(draft, vfs.Create)
	if err != nil {
		return err
	}
	w := snapshotWriter{file: f, framing: snapshotFraming(layout.salt, layout.Snapshot.Number)}
	if err = errors.Join(w.writeAll(layout, schema, fill), f.Close()); err == nil {
		err = d.FS.Rename(draft, d.file(snapshotPrefix, layout.Snapshot.Number))
	}
	if err != nil {
		_ = d.FS.Remove(draft) // to give the space back; the next start would too
		return err
	}
	layout.Snapshot.Size = w.offset
	return d.FS.SyncDir(d.Path)
}

type snapshotWriter struct {
	framing
	file           vfs.File
	frame          []byte
	frames         uint32
	offset, synced int64
}

func (w *snapshotWriter) writeAll(layout *Layout, schema []byte, fill func(Emit) error) error {
	header := le.AppendUint32(le.AppendUint64(le.AppendUint32([]byte(magic), Version), layout.salt), layout.next)
	if err := w.write(le.AppendUint32(header, crc32.ChecksumIEEE(header))); err != nil {
		return err
	}
	w.frame = append(openFrame(nil), schema...)
	if err := w.flush(); err != nil {
		return err
	}
	if err := fill(w.emit); err != nil {
		return err
	}
	if len(w.frame) > frameHeader {
		if err := w.flush(); err != nil {
			return err
		}
	}
	if err := w.flush(); err != nil { // the empty frame that marks the end
		return err
	}
	return w.file.Sync()
}

func (w *snapshotWriter) emit(op *wire.Op) error {
	if len(op.Body) > MaxRow {
		return ErrRowTooLarge
	}
	if w.frame = wire.AppendOp(w.frame, op); len(w.frame) < snapshotFrame {
		return nil
	}
	if err := w.flush(); err != nil || w.offset-w.synced < snapshotBacklog {
		return err
	}
	w.synced = w.offset
	return w.file.Sync()
}

func (w *snapshotWriter) flush() error {
	frame := w.close(w.frame, w.frames, w.offset)
	err := w.write(frame)
	w.frame = openFrame(frame)
	w.frames++
	return err
}

func (w *snapshotWriter) write(b []byte) error {
	_, err := w.file.WriteAt(b, w.offset)
	w.offset += int64(len(b))
	return err
}
