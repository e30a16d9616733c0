package disk

import (
	"bufio"
	"bytes"
	"hash/crc32"
	"io"
	"slices"

	"wo/rt/db/journal"
)

// A frameReader reads consecutive frames.
type frameReader struct {
	framing
	file     io.ReaderAt
	path     string
	in       *bufio.Reader
	limit    int64
	progress func(bytes int64)

	// The frame just read: its header and payload, and where it starts and ends.
	journal.Header
	payload    []byte
	start, end int64
}

// next reads a frame. Unless keep is set, it only verifies a payload of operations.
func (r *frameReader) next(keep bool) error {
	size := int64(r.headerSize()) + 1
	if r.limit-r.end < size {
		return journal.ErrNoFrame
	}
	header, err := r.in.Peek(r.headerSize())
	if err != nil {
		return err
	}
	h, ok := r.parse(header, r.end)
	if size += h.Length; !ok || h.Previous != r.Sum || size > r.limit-r.end {
		return journal.ErrNoFrame
	}
	_, _ = r.in.Discard(len(header)) // what was peeked is there
	read := r.skip
	if keep || h.Is(journal.HoldsSchema) {
		read = r.keep
	}
	sum, err := read(int(h.Length))
	if err != nil {
		return err
	}
	if last, err := r.in.ReadByte(); err != nil {
		return err
	} else if last != journal.FrameEnd || sum != h.PayloadSum {
		return journal.ErrNoFrame
	}
	r.Header, r.start, r.end = h, r.end, r.end+size
	if r.progress != nil {
		r.progress(size)
	}
	return nil
}

// keep reads a payload, and returns its checksum.
func (r *frameReader) keep(length int) (uint32, error) {
	r.payload = slices.Grow(r.payload[:0], length)[:length]
	_, err := io.ReadFull(r.in, r.payload)
	return crc32.ChecksumIEEE(r.payload), err
}

// skip is keep without the memory.
func (r *frameReader) skip(length int) (sum uint32, err error) {
	for piece := []byte(nil); length > 0 && err == nil; length -= len(piece) {
		piece, err = r.in.Peek(min(length, r.in.Size()))
		sum = crc32.Update(sum, crc32.IEEETable, piece)
		_, _ = r.in.Discard(len(piece))
	}
	return sum, err
}

// A tail is the rest of a log, from where its last good frame ends.
type tail struct {
	framing
	offset  int64
	bytes   []byte
	written int // up to the last byte that is not zero
}

func (r *frameReader) tail() (*tail, error) {
	rest := make([]byte, r.limit-r.end)
	_, err := r.file.ReadAt(rest, r.end)
	return &tail{r.framing, r.end, rest, len(bytes.TrimRight(rest, "\x00"))}, err
}

// unfinished reports whether the tail is what an interrupted write of one frame,
// of a commit after the given one, leaves. Writes go into zeroed space, so that
// is the frame with zeros for its end or for some sectors. Any other flaw came later.
func (t *tail) unfinished(after uint64) bool {
	if h, ok := t.parse(t.bytes, t.offset); ok {
		size := int64(t.headerSize()) + h.Length + 1
		return int64(t.written) < size || int64(t.written) == size && t.lacksSectorBefore(t.written)
	}
	if t.written >= t.headerSize() && !t.lacksSectorBefore(t.headerSize()) {
		return false
	}
	for i := 1; i < t.written; i++ {
		if h, ok := t.parse(t.bytes[i:], t.offset+int64(i)); ok && h.Commit > after {
			return false
		}
	}
	return true
}

// lacksSectorBefore reports whether the tail has only zeros in a sector that its first n bytes touch.
func (t *tail) lacksSectorBefore(n int) bool {
	for from, to := 0, sector-int(t.offset%sector); from < n; from, to = to, to+sector {
		if len(bytes.TrimLeft(t.bytes[from:min(to, t.written)], "\x00")) == 0 {
			return true
		}
	}
	return false
}

// grew reports whether the frame that was not there is there now, because a program is running.
func (t *tail) grew() bool {
	h, ok := t.parse(t.bytes, t.offset)
	if !ok {
		return false
	}
	rest := t.bytes[t.headerSize():]
	return h.Length < int64(len(rest)) && rest[h.Length] == journal.FrameEnd && crc32.ChecksumIEEE(rest[:h.Length]) == h.PayloadSum
}
