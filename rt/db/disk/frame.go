// Package disk keeps a data directory: a snapshot, the logs that follow it, and a
// mark that says how far they reach. It deals in operations on encoded rows, and
// knows nothing of their types.
//
//	snapshot-N   a header, a frame with the schema, frames of operations
//	log-N …      frames, then zeros: space reserved for more
//	mark         the newest log, and the last commit known to be synced
//
// snapshot-N holds what every log before log-N did. Numbers are little-endian,
// and checksums CRC-32 (IEEE).
//
//	header | "wo store" | version 4 | identity 12 | checksum 4 |
//	frame  | kind 1 | length 4 | commit 8 | time 8 | previous 4 | payload checksum 4 | checksum 4 | payload | 0xA7 |
//
// A frame's checksum covers the store's identity and the fields before it, of
// which previous is the checksum of the frame before. So it stands for the whole
// history, and the frame means the same in any file, or in none.
//
// A log frame holds the commits that shared one sync, or a part of a schema
// change, and is written only once the frame before it is synced. Only the last
// can therefore be unfinished, and only if it lies beyond the mark.
package disk

import (
	"encoding/binary"
	"hash/crc32"
)

// Version is the version of the format that is written.
const Version = 2

const (
	frameHeader = 33
	frameEnd    = 0xA7
	sector      = 512 // the least that a disk writes whole or not at all
)

// A frame's kind is plainFrame with any of the other bits. No such byte occurs in UTF-8.
const (
	plainFrame  = 0xF8
	holdsSchema = 1 // and not operations
	continues   = 2 // the commit, or the snapshot, goes on in the next frame
)

var le = binary.LittleEndian

// An Identity tells a store and its backups from all other stores.
type Identity [12]byte

// A Position is the point in a store's history that a commit leads to. Two copies
// of a store that are at equal positions hold the same rows.
type Position struct {
	Commit uint64 // counts from 1, without gaps
	Time   int64  // when it was written, in nanoseconds since 1970, by a clock that may be set back
	Sum    uint32 // the checksum of its last frame
}

// A head is what a frame's header says.
type head struct {
	Position
	kind       byte
	length     int64 // of the payload
	previous   uint32
	payloadSum uint32
}

func (h *head) is(bit byte) bool { return h.kind&bit != 0 }

// A framing recognises the frames of one version of the format.
type framing interface {
	headerSize() int
	// parse reads the header that b starts with, if it is valid at that offset in its file.
	parse(b []byte, offset int64) (h head, ok bool)
}

// A chain is the framing of one store. It is the checksum of its identity.
type chain uint32

func (id Identity) chain() chain { return chain(crc32.ChecksumIEEE(id[:])) }

func (chain) headerSize() int { return frameHeader }

func (c chain) checksum(header []byte) uint32 {
	return crc32.Update(uint32(c), crc32.IEEETable, header[:frameHeader-4])
}

func (c chain) parse(b []byte, _ int64) (h head, ok bool) {
	if len(b) < frameHeader || b[0]&^(holdsSchema|continues) != plainFrame {
		return head{}, false
	}
	h = head{
		Position: Position{Commit: le.Uint64(b[5:]), Time: int64(le.Uint64(b[13:])), Sum: le.Uint32(b[29:])},
		kind:     b[0], length: int64(le.Uint32(b[1:])), previous: le.Uint32(b[21:]), payloadSum: le.Uint32(b[25:]),
	}
	return h, h.Sum == c.checksum(b)
}

// openFrame starts a frame in b, to which the caller appends the payload.
func openFrame(b []byte) []byte { return append(b[:0], make([]byte, frameHeader)...) }

// close completes a frame. at has its commit and time, and the sum of the frame
// before, which close replaces by this one's.
func (c chain) close(frame []byte, kind byte, at *Position) []byte {
	payload := frame[frameHeader:]
	header := le.AppendUint32(append(frame[:0], kind), uint32(len(payload)))
	header = le.AppendUint32(at.append(header), crc32.ChecksumIEEE(payload))
	at.Sum = c.checksum(header)
	le.PutUint32(frame[len(header):], at.Sum)
	return append(frame, frameEnd)
}

func (p Position) append(b []byte) []byte {
	return le.AppendUint32(le.AppendUint64(le.AppendUint64(b, p.Commit), uint64(p.Time)), p.Sum)
}

// sealed appends the checksum of b.
func sealed(b []byte) []byte { return le.AppendUint32(b, crc32.ChecksumIEEE(b)) }

// isSealed reports whether b ends with the checksum of the rest.
func isSealed(b []byte) bool { return le.Uint32(b[len(b)-4:]) == crc32.ChecksumIEEE(b[:len(b)-4]) }
