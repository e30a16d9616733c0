package disk

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"wo/rt/db/journal"
	"wo/rt/db/vfs"
	"wo/rt/db/wire"
)

// ErrUnfinishedCopy is what a directory can hold in place of a store.
var ErrUnfinishedCopy = errors.New("an unfinished backup, salvage or import; let that finish, run it again, or remove the directory")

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

func (d *Dir) missing(name string) *Damage {
	return &Damage{Path: d.path(name), Cause: "the file is missing"}
}

// An Image is a store as of one commit, opened for reading. It changes nothing
// and needs no lock. Each reading stops at the same place, whatever has been
// appended since.
type Image struct {
	Layout
	// Damage is where a salvage stopped, or if it did not, what it passed over.
	Damage  *Damage
	Stopped bool

	handles
	dir     *Dir
	salvage bool
}

// Read opens the store, and verifies that its logs hold all that they should.
func (d *Dir) Read() (*Image, error) { return d.read(false) }

// Salvage opens as much of the store as precedes any damage.
func (d *Dir) Salvage() (*Image, error) {
	im, err := d.read(true)
	if err != nil {
		return nil, err
	}
	if err := journal.Replay(im, func(*wire.Op) error { return nil }); err != nil { // finds what damage the survey cannot
		im.Close()
		return nil, err
	}
	return im, nil
}

func (d *Dir) read(salvage bool) (_ *Image, err error) {
	// The mark comes first: whatever a running program does next, the files hold at least that.
	marked, markErr := d.openMark(vfs.Read)
	if markErr == nil {
		marked.Close()
	}
	names, err := d.handle.List()
	if err != nil {
		return nil, err
	}
	snapshots, logs := numbers(names, snapshotPrefix), numbers(names, logPrefix)
	if len(snapshots) == 0 {
		return nil, d.explainNoSnapshot(names)
	}
	im := &Image{dir: d, salvage: salvage, Layout: Layout{Snapshot: File{Number: slices.Max(snapshots)}}}
	next := im.Snapshot.Number
	for ; slices.Contains(logs, next); next++ {
		im.Logs = append(im.Logs, File{Number: next})
	}
	if im.handles, err = d.openFiles(&im.Layout, vfs.Read); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			im.Close()
		}
	}()
	if err := im.readHeader(); err != nil {
		return nil, err
	}
	s := survey{Image: im, least: mark{synced: im.base}}
	switch {
	case im.Version == 1: // any mark is from an upgrade that was interrupted
	case markErr != nil:
		err = im.passOver(markErr)
	case marked.identity != im.Identity:
		err = im.passOver(&Damage{Path: d.path(markName), Cause: "it belongs to another store than the snapshot"})
	default:
		s.least = marked.mark
	}
	if err != nil {
		return nil, err
	}
	if slices.Max(append(logs, im.Snapshot.Number, s.least.log)) >= next {
		s.gap = d.missing(numbered(logPrefix, next))
	}
	if err := s.run(); err != nil {
		return nil, err
	}
	return im, nil
}

func (d *Dir) explainNoSnapshot(names []string) error {
	logs := numbers(names, logPrefix)
	lost := d.missing(numbered(snapshotPrefix, append(logs, 1)[0]))
	switch has := func(name string) bool { return slices.Contains(names, name) }; {
	case has(copyDraft):
		return fmt.Errorf("%s holds %w", d.Path, ErrUnfinishedCopy)
	case has(newDraft):
		for _, number := range logs {
			if size, err := d.size(numbered(logPrefix, number)); err != nil {
				return err
			} else if size > 0 {
				return lost
			}
		}
	case len(logs) > 0 || has(markName) || has(laterDraft):
		return lost
	}
	return fmt.Errorf("%s holds %w", d.Path, journal.ErrNoStore)
}

// Close closes the files.
func (im *Image) Close() { im.close() }

func (im *Image) snapshotPath() string {
	return im.dir.path(numbered(snapshotPrefix, im.Snapshot.Number))
}

func (im *Image) logPath(i int) string {
	return im.dir.path(numbered(logPrefix, im.Snapshot.Number+uint64(i)))
}

// readHeader reads the snapshot's header, and its position and schema from the first frame.
func (im *Image) readHeader() (err error) {
	if im.Snapshot.Size, err = im.snapshot.Size(); err != nil {
		return err
	}
	start := make([]byte, snapshotHeader+journal.HeaderSize)
	if _, err := im.snapshot.ReadAt(start, 0); err != nil && err != io.EOF {
		return err
	}
	if !bytes.HasPrefix(start, []byte(magic)) || !isSealed(start[:snapshotHeader]) {
		return &Damage{Path: im.snapshotPath(), Cause: "the header fails its checksum"}
	}
	if im.Version, im.Identity = int(le.Uint32(start[8:])), journal.Identity(start[12:]); im.Version > Version {
		return fmt.Errorf("the store in %s is in a newer format (version %d; this program reads up to version %d); build the program with a newer wo",
			im.dir.Path, im.Version, Version)
	}
	first, _ := im.framing(im.Snapshot.Number, true).parse(start[snapshotHeader:], snapshotHeader) // the reader verifies it
	im.base = journal.Position{Commit: first.Commit, Time: first.Time, Sum: first.Previous}
	return im.rewind()
}

// rewind makes the image end where its snapshot does.
func (im *Image) rewind() error {
	im.End = im.base
	for i := range im.Logs {
		im.Logs[i].Size = 0
	}
	return im.snapshotFrames().yield(func(kind journal.Kind, payload []byte) error {
		if im.Schema = payload; !kind.Is(journal.HoldsSchema) {
			return wire.ErrMalformed
		}
		return nil
	})
}

// Malformed returns the damage of a schema that has a good checksum and makes no sense.
func (im *Image) Malformed(cause error) error {
	return &Damage{im.snapshotPath(), snapshotHeader, cause.Error()}
}

func (im *Image) framing(number uint64, snapshot bool) framing {
	if im.Version == 1 {
		return format1{im.Identity, number, snapshot}
	}
	return format2{im.Identity.Chain()}
}

func (im *Image) frames(f vfs.File, path string, framing framing, from, limit int64, after journal.Position) *frameReader {
	in := bufio.NewReaderSize(io.NewSectionReader(f, from, limit-from), int(min(limit, 128<<10)))
	return &frameReader{framing: framing, file: f, path: path, in: in, limit: limit, progress: im.dir.Progress, Header: journal.Header{Position: after}, end: from}
}

func (im *Image) snapshotFrames() *frameReader {
	return im.frames(im.snapshot, im.snapshotPath(), im.framing(im.Snapshot.Number, true), snapshotHeader, im.Snapshot.Size, im.base)
}

func (im *Image) logFrames(i int, limit int64, after journal.Position) *frameReader {
	return im.frames(im.logs[i], im.logPath(i), im.framing(im.Logs[i].Number, false), 0, limit, after)
}

// yield reads a frame that must be there.
func (r *frameReader) yield(each func(journal.Kind, []byte) error) error {
	if err := r.next(true); err == journal.ErrNoFrame {
		return &Damage{r.path, r.end, err.Error()}
	} else if err != nil {
		return err
	}
	err := each(r.Kind, r.payload)
	if errors.Is(err, wire.ErrMalformed) {
		return &Damage{r.path, r.start, err.Error()}
	}
	return err
}

// ReplaySnapshot emits the operations of the snapshot.
func (im *Image) ReplaySnapshot(emit journal.Emit) error {
	r, each := im.snapshotFrames(), journal.Operations(emit)
	for more := true; more; more = r.Is(journal.Continues) {
		if err := r.yield(each); err != nil {
			return im.cutShort(err, im.rewind)
		}
	}
	if r.end < r.limit {
		return im.passOver(&Damage{r.path, r.end, "bytes follow the last record"})
	}
	return nil
}

// ReplayLog emits the operations of the whole commits in the logs.
func (im *Image) ReplayLog(emit journal.Emit) error {
	at, each := im.base, journal.Operations(emit)
	for i, log := range im.Logs {
		r := im.logFrames(i, log.Size, at)
		for r.end < r.limit {
			if err := r.yield(each); err != nil {
				return im.cutShort(err, im.surveyUpToDamage)
			}
		}
		at = r.Position
	}
	return nil
}

// passOver returns err, unless it is damage and this is a salvage. It is for damage
// that costs no commit, and so hides none that does.
func (im *Image) passOver(err error) error {
	damage, ok := errors.AsType[*Damage](err)
	if !ok || !im.salvage {
		return err
	}
	im.Damage = cmp.Or(im.Damage, damage)
	return nil
}

// stopAt is passOver for damage at which the data ends.
func (im *Image) stopAt(err error) error {
	im.Damage, im.Stopped = nil, im.salvage
	return im.passOver(err)
}

// cutShort is stopAt for damage that the survey did not see. cut makes the image end before it.
func (im *Image) cutShort(err error, cut func() error) error {
	if err := im.stopAt(err); err != nil {
		return err
	}
	return cut()
}

// LeftBehind yields how many bytes of each file lie at or beyond the damage.
func (im *Image) LeftBehind(yield func(path string, bytes int64) bool) {
	if !im.Stopped || im.Damage.Path == im.snapshotPath() && !yield(im.Damage.Path, im.Snapshot.Size-im.Damage.Offset) {
		return
	}
	names, _ := im.dir.handle.List()
	logs := numbers(names, logPrefix)
	first, _ := slices.BinarySearch(logs, im.Snapshot.Number)
	for i, number := range logs[first:] {
		name, used := numbered(logPrefix, number), int64(0)
		if i < len(im.Logs) {
			used = im.Logs[i].Size
		}
		size, _ := im.dir.size(name)
		if path := im.dir.path(name); size > used && (used == 0 || path == im.Damage.Path) && !yield(path, size-used) {
			return
		}
	}
}
