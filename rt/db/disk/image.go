package disk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"

	"wo/rt/db/vfs"
	"wo/rt/db/wire"
)

// ErrNoStore reports a directory that holds no store.
var ErrNoStore = errors.New("no store")

// A Damage is a place where stored data is not as it was written.
type Damage struct {
	Path   string
	Offset int64
	Cause  string
}

func (d *Damage) Error() string {
	return fmt.Sprintf("the store is damaged: %s, offset %d: %s; restore a backup, or copy what precedes the damage with `wo db salvage %s DEST`",
		d.Path, d.Offset, d.Cause, filepath.Dir(d.Path))
}

// An Image is a store opened for reading. It changes nothing and needs no lock.
// The sizes in its layout are known once the logs have been read, and later
// readings stop at the same places, whatever has been appended since.
type Image struct {
	Layout
	Schema []byte

	// Salvage makes damage end the data quietly. Damage then tells where it was.
	Salvage bool
	Damage  *Damage
	// Progress, if set, is told the number of bytes in each frame that is read.
	Progress func(bytes int64)

	dir      *Dir
	snapshot vfs.File
	body     int64 // the offset of the snapshot's first operations
	first    uint32
	logs     []vfs.File
	missing  *Damage // a log that should follow those in logs
	measured bool
}

// Read opens the store's files, and reads its schema.
func (d *Dir) Read() (*Image, error) {
	names, err := d.FS.List(d.Path)
	if err != nil {
		return nil, err
	}
	snapshots, logs := d.numbers(names, snapshotPrefix), d.numbers(names, logPrefix)
	if len(snapshots) == 0 {
		return nil, d.explainNoSnapshot(logs)
	}
	number := snapshots[len(snapshots)-1]
	from, _ := slices.BinarySearch(logs, number)
	return d.open(number, logs[from:])
}

func (d *Dir) explainNoSnapshot(logs []uint64) error {
	for _, number := range logs { // an empty one is from a creation that was interrupted
		size, err := d.size(d.file(logPrefix, number))
		if err != nil {
			return err
		}
		if size > 0 || number > 1 {
			return &Damage{Path: d.file(snapshotPrefix, logs[0]), Cause: "the file is missing"}
		}
	}
	return fmt.Errorf("%s holds %w", d.Path, ErrNoStore)
}

func (d *Dir) open(snapshot uint64, logs []uint64) (_ *Image, err error) {
	im := &Image{dir: d, Layout: Layout{Snapshot: File{Number: snapshot}}}
	if im.snapshot, err = d.FS.Open(d.file(snapshotPrefix, snapshot), vfs.Read); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			im.Close()
		}
	}()
	for i := range max(len(logs), 1) {
		number := snapshot + uint64(i)
		if i == len(logs) || logs[i] != number {
			im.missing = &Damage{Path: d.file(logPrefix, number), Cause: "the file is missing"}
			break
		}
		f, err := d.FS.Open(d.file(logPrefix, number), vfs.Read)
		if err != nil {
			return nil, err
		}
		im.logs, im.Logs = append(im.logs, f), append(im.Logs, File{Number: number})
	}
	return im, im.readHeader()
}

// Close closes the files.
func (im *Image) Close() {
	im.snapshot.Close()
	for _, f := range im.logs {
		f.Close()
	}
}

func (im *Image) readHeader() (err error) {
	if im.Snapshot.Size, err = im.snapshot.Size(); err != nil {
		return err
	}
	header := make([]byte, snapshotHeader)
	if _, err := im.snapshot.ReadAt(header, 0); err != nil && err != io.EOF {
		return err
	}
	if string(header[:len(magic)]) != magic || le.Uint32(header[24:]) != crc32.ChecksumIEEE(header[:24]) {
		return &Damage{Path: im.dir.file(snapshotPrefix, im.Snapshot.Number), Cause: "the header fails its checksum"}
	}
	if version := le.Uint32(header[8:]); version != Version {
		return fmt.Errorf("the store in %s is in a newer format (version %d; this program reads version %d); build the program with a newer wo",
			im.dir.Path, version, Version)
	}
	im.salt, im.first = le.Uint64(header[12:]), le.Uint32(header[20:])
	r := im.snapshotFrames(snapshotHeader, 0)
	im.Schema, err = r.require()
	im.body = r.offset
	return err
}

// Malformed returns the damage of a schema that has a good checksum and makes no sense.
func (im *Image) Malformed(cause error) error {
	return &Damage{im.dir.file(snapshotPrefix, im.Snapshot.Number), snapshotHeader, cause.Error()}
}

// tolerate returns err, unless it is damage that a salvage stops at, after
// reading so many logs.
func (im *Image) tolerate(err error, logs int) error {
	damage, ok := errors.AsType[*Damage](err)
	if !ok || !im.Salvage {
		return err
	}
	for _, f := range im.logs[logs:] {
		f.Close()
	}
	im.Damage, im.logs, im.missing, im.measured = damage, im.logs[:logs], nil, true
	return nil
}

// Skipped reports whether path is a log that lies beyond where a salvage stopped.
func (im *Image) Skipped(path string) bool {
	number := im.dir.numbers([]string{filepath.Base(path)}, logPrefix)
	return len(number) > 0 && number[0] >= im.Snapshot.Number+uint64(len(im.logs))
}

func (im *Image) snapshotFrames(offset int64, number uint32) *frameReader {
	n := im.Snapshot.Number
	return im.frames(im.snapshot, im.dir.file(snapshotPrefix, n), snapshotFraming(im.salt, n), offset, im.Snapshot.Size, number)
}

// A record is what one frame holds: a schema, or operations under the last schema before it.
type record struct {
	schema bool
	data   []byte // valid until the next record is read
}

// readSnapshot yields the records of the snapshot, of which the first is a schema.
func (im *Image) readSnapshot(each func(record) error) error {
	if err := each(record{true, im.Schema}); err != nil {
		return err
	}
	return im.tolerate(im.readRows(each), 0)
}

func (im *Image) readRows(each func(record) error) error {
	r := im.snapshotFrames(im.body, 1)
	for {
		payload, err := r.require()
		if err != nil || len(payload) == 0 {
			return err
		}
		if err := r.yield(payload, each); err != nil {
			return err
		}
	}
}

// readLogs yields the records of the whole commits in the logs.
func (im *Image) readLogs(each func(record) error) error {
	im.next = im.first
	for i := range im.logs {
		if err := im.readLog(i, each); err != nil {
			return im.tolerate(err, i+1)
		}
	}
	im.measured = true
	if im.missing != nil {
		return im.tolerate(im.missing, len(im.logs))
	}
	return nil
}

func (im *Image) readLog(i int, each func(record) error) (err error) {
	log := &im.Logs[i]
	limit := log.Size
	if !im.measured {
		if limit, err = im.logs[i].Size(); err != nil {
			return err
		}
		log.Size = 0
	}
	r := im.frames(im.logs[i], im.dir.file(logPrefix, log.Number), logFraming(im.salt, log.Number), 0, limit, im.next)
	for r.offset < limit {
		payload, ok, err := r.read()
		if err != nil {
			return err
		}
		if !ok {
			if more, err := im.judgeTail(i, r); !more {
				return err
			}
			continue
		}
		if err := r.yield(payload, each); err != nil {
			return err
		}
		if im.next = r.number; !im.measured {
			log.last, log.Size = r.last, r.offset
		}
	}
	return nil
}

// judgeTail tells whether the bytes that follow the last good frame of a log are
// damage, or by now more frames, from a program that is running.
func (im *Image) judgeTail(i int, r *frameReader) (more bool, err error) {
	tail := make([]byte, r.limit-r.offset)
	if _, err := im.logs[i].ReadAt(tail, r.offset); err != nil {
		return false, err
	}
	if r.validHeader(tail, r.offset) {
		switch size, expected := frameSize(tail), frameNumber(tail) == r.number; {
		case expected && size <= int64(len(tail)) && validBody(tail[:size]):
			r.in.Reset(bytes.NewReader(tail))
			return true, nil
		case !expected && i > 0:
			previous := im.Logs[i-1]
			return false, &Damage{im.dir.file(logPrefix, previous.Number), previous.Size, "records are missing from here on"}
		}
	}
	if im.measured || !r.unfinished(tail, r.number, r.offset) {
		return false, r.badFrame()
	}
	return false, nil
}

// A frameReader reads consecutive frames.
type frameReader struct {
	framing
	path          string
	in            *bufio.Reader
	offset, limit int64
	last          int64  // the offset of the frame just read
	number        uint32 // of the next frame
	frame         []byte
	progress      func(int64)
}

func (im *Image) frames(f vfs.File, path string, framing framing, offset, limit int64, number uint32) *frameReader {
	in := bufio.NewReaderSize(io.NewSectionReader(f, offset, limit-offset), int(min(limit-offset, 128<<10)))
	return &frameReader{framing: framing, path: path, in: in, offset: offset, limit: limit, number: number, progress: im.Progress}
}

// read returns the next payload, valid until the next call, if a good frame is next.
func (r *frameReader) read() (payload []byte, ok bool, err error) {
	if r.limit-r.offset < frameOverhead {
		return nil, false, nil
	}
	header, err := r.in.Peek(frameHeader)
	if err != nil {
		return nil, false, err
	}
	size := frameSize(header)
	if frameNumber(header) != r.number || size > r.limit-r.offset || !r.validHeader(header, r.offset) {
		return nil, false, nil
	}
	r.frame = slices.Grow(r.frame[:0], int(size))[:size]
	if _, err := io.ReadFull(r.in, r.frame); err != nil || !validBody(r.frame) {
		return nil, false, err
	}
	r.last, r.offset = r.offset, r.offset+size
	r.number++
	if r.progress != nil {
		r.progress(size)
	}
	return r.frame[frameHeader : size-1], true, nil
}

// require is read for a place where a frame must be.
func (r *frameReader) require() ([]byte, error) {
	payload, ok, err := r.read()
	if err == nil && !ok {
		err = r.badFrame()
	}
	return payload, err
}

func (r *frameReader) badFrame() error {
	return &Damage{r.path, r.offset, "the record there is cut short or fails its checksum"}
}

func (r *frameReader) yield(payload []byte, each func(record) error) error {
	err := each(record{data: payload})
	if errors.Is(err, wire.ErrMalformed) {
		return &Damage{r.path, r.last, err.Error()}
	}
	return err
}
