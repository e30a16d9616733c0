package disk

import (
	"errors"
	"io"
	"io/fs"

	"wo/rt/db/journal"
	"wo/rt/db/vfs"
)

// A mark says what the logs must hold at least, which they cannot say themselves:
// a log that has lost its end looks like one that never had it.
//
// Its file has two copies, a sector each. They are written and synced one after
// the other, so that a write which tears leaves the other one whole.
//
//	copy | identity 12 | log 8 | commit 8 | time 8 | frame checksum 4 | closed 1 | zeros | checksum 4 |
type mark struct {
	identity journal.Identity
	log      uint64           // no log after this one holds a commit
	synced   journal.Position // is in the snapshot or in a log
	closed   bool             // and nothing has been written after it
}

func (l *Layout) mark(closed bool) mark { return mark{l.Identity, l.active().Number, l.End, closed} }

func (m mark) encode() []byte {
	b := make([]byte, sector-4, sector)
	fields := m.synced.Append(le.AppendUint64(append(b[:0], m.identity[:]...), m.log))
	if m.closed {
		b[len(fields)] = 1
	}
	return sealed(b)
}

func decodeMark(b []byte) mark {
	return mark{journal.Identity(b), le.Uint64(b[12:]), journal.DecodePosition(b[20:]), b[40] == 1}
}

// A markFile is the open file of a mark.
type markFile struct {
	vfs.File
	mark
	spare int64 // a copy that can be overwritten, because the other one is whole
}

// openMark reads the mark.
func (d *Dir) openMark(mode vfs.Mode) (*markFile, error) {
	f, err := d.handle.Open(markName, mode)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, d.missing(markName)
	} else if err != nil {
		return nil, err
	}
	var copies [2 * sector]byte
	if _, err = f.ReadAt(copies[:], 0); err == nil {
		for i := range int64(2) {
			if b := copies[i*sector:][:sector]; isSealed(b) {
				return &markFile{f, decodeMark(b), 1 - i}, nil
			}
		}
	}
	if f.Close(); err == nil || err == io.EOF {
		err = &Damage{Path: d.path(markName), Cause: "the file is cut short or fails its checksum"}
	}
	return nil, err
}

func (f *markFile) write(m mark) error {
	f.mark = mark{} // until both copies agree
	for range 2 {
		if _, err := f.WriteAt(m.encode(), f.spare*sector); err != nil {
			return err
		}
		if err := f.Sync(); err != nil {
			return err
		}
		f.spare = 1 - f.spare
	}
	f.mark = m
	return nil
}

func (d *Dir) createMark(m mark) error {
	f, err := d.handle.Open(markName, vfs.Create)
	if err != nil {
		return err
	}
	defer f.Close()
	return (&markFile{File: f}).write(m)
}

func (d *Dir) replaceMark(m mark) error {
	f, err := d.openMark(vfs.Update)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.write(m)
}
