package journal

import (
	"errors"
	"hash/crc32"
	"io"
	"runtime"
	"slices"

	"wo/rt/db/wire"
)

// An Entry is what a journal appends at once, whole or not at all: one frame with
// the commits that share a sync, or the frames of a schema change.
type Entry struct {
	Frames []Frame
	// Growth is about how many bytes it adds to the live rows. Only its maker knows.
	Growth int64
}

// End returns the position that e leads to.
func (e Entry) End() Position { return e.Frames[len(e.Frames)-1].Header().Position }

// Follows reports whether e is the entry to come after p.
func (e Entry) Follows(p Position) bool {
	h := e.Frames[0].Header()
	return h.Previous == p.Sum && h.Commit > p.Commit
}

// Size returns the number of bytes in the frames.
func (e Entry) Size() (size int64) {
	for _, f := range e.Frames {
		size += int64(len(f))
	}
	return size
}

// Schema returns the schema that e brings, or nil.
func (e Entry) Schema() []byte {
	if first := e.Frames[0]; first.Header().Is(HoldsSchema) {
		return first.Payload()
	}
	return nil
}

// Replay emits the operations.
func (e Entry) Replay(emit Emit) (err error) {
	each := Operations(emit)
	for i := 0; i < len(e.Frames) && err == nil; i++ {
		err = each(e.Frames[i].Header().Kind, e.Frames[i].Payload())
	}
	return err
}

// Operations returns a reader of payloads that emits the operations in them.
func Operations(emit Emit) func(kind Kind, payload []byte) error {
	var op wire.Op
	var count uint
	return func(kind Kind, payload []byte) error {
		for ops := (wire.Reader{Data: payload}); !kind.Is(HoldsSchema) && len(ops.Data) > 0; {
			// Left to itself, the scheduler can keep a commit that is back from its
			// sync waiting 10 ms for the processor that a compaction is using.
			if count++; count%4096 == 0 {
				runtime.Gosched()
			}
			if ops.Op(&op); ops.Malformed || op.ID < 0 {
				return wire.ErrMalformed
			}
			if err := emit(&op); err != nil {
				return err
			}
		}
		return nil
	}
}

// The sizes at which the frames of a snapshot and of a schema change are cut.
const snapshotFrame, changeFrame = 64 << 10, 1 << 20

// Snapshot yields the frames of a snapshot with the rows that fill emits. Each is
// valid only during the call. The first has h.End.Sum as its previous checksum.
func (h *Head) Snapshot(fill func(Emit) error, each func(Frame) error) error {
	return h.Identity.Chain().pack(h.End, h.Schema, snapshotFrame, fill, each)
}

// Change returns the entry that follows h with one commit, of any size: a schema,
// and the operations that fill emits.
func (h *Head) Change(schema []byte, fill func(Emit) error) (e Entry, err error) {
	err = h.Identity.Chain().pack(h.End.Next(1), schema, changeFrame, fill, func(f Frame) error {
		e.Frames = append(e.Frames, slices.Clone(f))
		return nil
	})
	return e, err
}

// pack makes frames that count only together.
func (c Chain) pack(at Position, schema []byte, frameSize int, fill func(Emit) error, each func(Frame) error) error {
	frame := append(openFrame(nil), schema...)
	flush := func(bits Kind) error {
		closed := c.close(frame, Plain|bits, &at)
		err := each(closed)
		frame = openFrame(closed)
		return err
	}
	if err := flush(HoldsSchema | Continues); err != nil {
		return err
	}
	err := fill(func(op *wire.Op) error {
		if len(op.Body) > MaxRow {
			return ErrRowTooLarge
		}
		if frame = wire.AppendOp(frame, op); len(frame) < frameSize {
			return nil
		}
		return flush(Continues)
	})
	if err != nil {
		return err
	}
	return flush(0)
}

// ErrNoFrame says that what comes next is not the next frame of the chain.
var ErrNoFrame = errors.New("the record there is cut short or fails its checksum")

// ReadFrame reads and verifies the frame after the one whose checksum is previous.
// It fails with io.EOF if r is at its end.
func (c Chain) ReadFrame(r io.Reader, previous uint32) (Frame, error) {
	var header [HeaderSize]byte
	if _, err := io.ReadFull(r, header[:]); err == io.ErrUnexpectedEOF {
		return nil, ErrNoFrame
	} else if err != nil {
		return nil, err
	}
	h, ok := c.Parse(header[:])
	if !ok || h.Previous != previous {
		return nil, ErrNoFrame
	}
	f := make(Frame, HeaderSize+h.Length+1)
	if _, err := io.ReadFull(r, f[copy(f, header[:]):]); err != nil && err != io.EOF && err != io.ErrUnexpectedEOF {
		return nil, err
	}
	if f[len(f)-1] != FrameEnd || crc32.ChecksumIEEE(f.Payload()) != h.PayloadSum {
		return nil, ErrNoFrame
	}
	return f, nil
}

// ReadEntry is ReadFrame for all the frames of the entry after a position.
func (c Chain) ReadEntry(r io.Reader, after Position) (e Entry, err error) {
	for h := (Header{Position: after, Kind: Continues}); h.Is(Continues); {
		f, err := c.ReadFrame(r, h.Sum)
		if err == io.EOF && e.Frames != nil {
			err = ErrNoFrame
		}
		if err != nil {
			return Entry{}, err
		}
		h, e.Frames = f.Header(), append(e.Frames, f)
	}
	return e, nil
}
