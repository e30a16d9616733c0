package postgres

import (
	"errors"
	"fmt"
	"io"

	"wo/rt/db/journal"
	"wo/rt/db/wire"
)

// An Image is a store as one transaction sees it. That holds up no writer.
type Image struct {
	journal.Head
	// Damage is where a salvage has stopped, or nil.
	Damage *Damage

	server       *server
	conn         *conn
	generation   int64
	size         int64
	folded       journal.Position // of the snapshot
	snapshotOnly bool             // and of that, only what precedes the damage
}

// Read opens an image, on a connection of its own.
func (j *Journal) Read() (journal.Image, error) {
	im, err := j.Image()
	if err != nil {
		return nil, err
	}
	j.lastRead.Store(im.End.Commit)
	return im, nil
}

// Image is Read for a tool.
func (j *Journal) Image() (*Image, error) { return j.read(func(*conn) error { return nil }) }

// read runs before on the connection, and then opens an image there.
func (s *server) read(before func(*conn) error) (*Image, error) {
	im, schemaAt, err := s.openImage(before)
	if err != nil {
		return nil, err
	}
	if err := im.readSchema(schemaAt); err != nil {
		im.Close()
		return nil, err
	}
	return im, nil
}

// openImage also returns the first commit of the latest entry with a schema, or 0.
func (s *server) openImage(before func(*conn) error) (im *Image, schemaAt int64, err error) {
	var rows []row
	c, err := s.once(imagePatience, func(c *conn) (err error) {
		if err = before(c); err == nil {
			rows, err = c.do(with(beginImage), with(readStore))
		}
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	im = &Image{server: s, conn: c}
	const formatColumn, identity, generation, size, end, folded, schema = 0, 1, 2, 3, 4, 5, 6
	switch {
	case len(rows) != 1:
		err = s.damage("wo_store", errors.New("it does not have one row"))
	case rows[0].number(formatColumn) != format:
		err = fmt.Errorf("the store in %s was made by a newer wo; upgrade this one", s.name)
	case len(rows[0][end]) != journal.PositionSize || len(rows[0][folded]) != journal.PositionSize:
		err = s.damage("wo_log", errors.New("rows are missing"))
	}
	if err != nil {
		im.Close()
		return nil, 0, err
	}
	r := rows[0]
	copy(im.Identity[:], r[identity])
	im.generation, im.size = r.number(generation), r.number(size)
	im.End, im.folded = journal.DecodePosition(r[end]), journal.DecodePosition(r[folded])
	if r[schema] != nil {
		schemaAt = r.number(schema)
	}
	return im, schemaAt, nil
}

// readSchema reads it from an entry, or from the snapshot if that is 0.
func (im *Image) readSchema(entry int64) error {
	from, previous, place := im.snapshot(), im.folded.Sum, "wo_snapshot"
	if entry != 0 {
		from, place = &parts{im: im, query: readEntry, key: entry}, fmt.Sprintf("commit %d in wo_log", entry)
		if from.fill(); len(from.pending) > 0 && len(from.pending[0][0]) >= journal.HeaderSize {
			previous = journal.Frame(from.pending[0][0]).Header().Previous // which a replay verifies
		}
	}
	f, err := from.frame(previous, place)
	if err == nil {
		im.Schema = f.Payload()
	}
	return err
}

// Salvage opens an image of what precedes the first damage.
func (j *Journal) Salvage() (_ *Image, err error) {
	im, _, err := j.openImage(func(*conn) error { return nil })
	if err != nil {
		return nil, err
	}
	if err := im.readSchema(0); err != nil {
		im.Close()
		return nil, err
	}
	none, sound := func(*wire.Op) error { return nil }, im.folded
	err = im.ReplaySnapshot(none)
	if im.snapshotOnly = err != nil; err == nil {
		err = im.entries(func(e journal.Entry) error {
			err := e.Replay(none)
			if sound = e.End(); e.Schema() != nil {
				im.Schema = e.Schema()
			}
			return err
		})
	}
	if im.End = sound; err != nil && !errors.As(err, &im.Damage) {
		im.Close()
		return nil, err
	}
	return im, nil
}

// Contents describes a store with the rows of the image. Unless that is damaged, it is the same store at the same commit.
func (im *Image) Contents() *journal.Head {
	if im.Damage == nil {
		return &im.Head
	}
	return &journal.Head{Identity: journal.NewIdentity(), Schema: im.Schema, End: journal.Leap(im.End.Commit)}
}

// Size counts a little for each row of the log too.
func (im *Image) Size() int64 { return im.size }

// Close ends the transaction.
func (im *Image) Close() { im.conn.quit() }

// Malformed returns the damage of a schema that makes no sense.
func (im *Image) Malformed(cause error) error { return im.server.damage("its schema", cause) }

func (im *Image) snapshot() *parts { return &parts{im: im, query: readSnapshot, key: im.generation} }

// ReplaySnapshot emits the operations of the snapshot.
func (im *Image) ReplaySnapshot(emit journal.Emit) error {
	from, each := im.snapshot(), journal.Operations(emit)
	for h := (journal.Header{Position: im.folded, Kind: journal.Continues}); h.Is(journal.Continues); {
		f, err := from.frame(h.Sum, "wo_snapshot")
		if _, isDamage := errors.AsType[*Damage](err); isDamage && im.snapshotOnly {
			return nil
		} else if err != nil {
			return err
		}
		h = f.Header()
		if err := each(h.Kind, f.Payload()); err != nil {
			return im.blame("wo_snapshot", err)
		}
	}
	return nil
}

// ReplayLog emits the operations since the snapshot.
func (im *Image) ReplayLog(emit journal.Emit) error {
	return im.entries(func(e journal.Entry) error { return e.Replay(emit) })
}

var errAtEnd = errors.New("the image ends here")

func (im *Image) entries(each func(journal.Entry) error) error {
	if im.folded == im.End {
		return nil
	}
	next := func(after uint64, part int) ([]row, error) {
		page, err := im.conn.do(pageAfter(after, part))
		return page, im.server.explain(err)
	}
	err := im.server.follow(im.folded, next, func(e journal.Entry) error {
		if err := each(e); err != nil {
			return im.blame(fmt.Sprintf("commit %d in wo_log", e.End().Commit), err)
		} else if e.End() == im.End {
			return errAtEnd
		}
		return nil
	})
	if err == errAtEnd {
		return nil
	} else if err == nil {
		return im.server.damage("the end of wo_log", journal.ErrNoFrame)
	}
	return err
}

func (im *Image) blame(place string, err error) error {
	if errors.Is(err, wire.ErrMalformed) {
		return im.server.damage(place, err)
	}
	return err
}

// parts reads the values of a snapshot or an entry as one stream.
type parts struct {
	im      *Image
	query   string
	key     int64
	next    int
	pending []row
	failure error
}

func (p *parts) fill() {
	p.pending, p.failure = p.im.conn.do(with(p.query, number(p.key), number(p.next)))
	p.next, p.failure = p.next+len(p.pending), p.im.server.explain(p.failure)
}

func (p *parts) Read(b []byte) (n int, err error) {
	if len(p.pending) == 0 && p.failure == nil {
		p.fill()
	}
	if len(p.pending) == 0 {
		return 0, io.EOF
	}
	data := &p.pending[0][0]
	n = copy(b, *data)
	if *data = (*data)[n:]; len(*data) == 0 {
		p.pending = p.pending[1:]
	}
	return n, nil
}

func (p *parts) frame(previous uint32, place string) (journal.Frame, error) {
	f, err := p.im.Identity.Chain().ReadFrame(p, previous)
	if p.failure != nil {
		return nil, p.failure
	} else if err != nil {
		return nil, p.im.server.damage(place, journal.ErrNoFrame)
	}
	return f, nil
}
