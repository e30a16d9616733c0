package journal

// A frame holds a schema, or operations under the last schema before it. Numbers
// are little-endian, and checksums CRC-32 (IEEE).
//
//	| kind 1 | length 4 | commit 8 | time 8 | previous 4 | payload checksum 4 | checksum 4 | payload | 0xA7 |
//
// Its checksum covers the store's identity and the fields before it, of which
// previous is the checksum of the frame before. So it stands for the whole history,
// and the frame means the same in any file, or in none.

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"time"
)

// The bytes around a payload.
const (
	HeaderSize = 33
	FrameEnd   = 0xA7
)

// A Kind is Plain with any of the other bits. No such byte occurs in UTF-8.
type Kind byte

// The parts of a kind.
const (
	Plain       Kind = 0xF8
	HoldsSchema Kind = 1 // and not operations
	Continues   Kind = 2 // the commit, or the snapshot, goes on in the next frame
)

// Is reports whether k has the bit.
func (k Kind) Is(bit Kind) bool { return k&bit != 0 }

var le = binary.LittleEndian

// An Identity tells a store and its backups from all other stores.
type Identity [12]byte

// NewIdentity returns that of a new store.
func NewIdentity() (id Identity) {
	le.PutUint64(id[:], rand.Uint64())
	le.PutUint32(id[8:], rand.Uint32())
	return id
}

// A Position is the point in a store's history that a commit leads to. Two copies
// of a store that are at equal positions hold the same rows.
type Position struct {
	Commit uint64 // counts from 1, without gaps
	Time   int64  // when it was written, in nanoseconds since 1970, by a clock that may be set back
	Sum    uint32 // the checksum of its last frame
}

// PositionSize is the length of an encoded [Position].
const PositionSize = 20

// Leap returns a position that no frame leads to.
func Leap(commit uint64) Position { return Position{commit, time.Now().UnixNano(), rand.Uint32()} }

// Next returns what to close a frame with that ends so many more commits.
func (p Position) Next(commits uint64) Position {
	return Position{p.Commit + commits, time.Now().UnixNano(), p.Sum}
}

// Append appends the encoding of p.
func (p Position) Append(b []byte) []byte {
	return le.AppendUint32(le.AppendUint64(le.AppendUint64(b, p.Commit), uint64(p.Time)), p.Sum)
}

// DecodePosition reads the position that b starts with.
func DecodePosition(b []byte) Position {
	return Position{le.Uint64(b), int64(le.Uint64(b[8:])), le.Uint32(b[16:])}
}

// A Header is what a frame says of itself.
type Header struct {
	Position
	Kind
	Length     int64 // of the payload
	Previous   uint32
	PayloadSum uint32
}

// A Frame is a whole one, which has been made or verified.
type Frame []byte

// Header returns the header.
func (f Frame) Header() Header {
	h := Header{Position: DecodePosition(f[5:]), Kind: Kind(f[0]), Length: int64(le.Uint32(f[1:])), PayloadSum: le.Uint32(f[25:])}
	h.Previous, h.Sum = h.Sum, le.Uint32(f[29:])
	return h
}

// Payload returns the schema or the operations.
func (f Frame) Payload() []byte { return f[HeaderSize : len(f)-1] }

// A Chain makes and recognises the frames of one store.
type Chain uint32

// Chain returns the store's chain.
func (id Identity) Chain() Chain { return Chain(crc32.ChecksumIEEE(id[:])) }

func (c Chain) checksum(header []byte) uint32 {
	return crc32.Update(uint32(c), crc32.IEEETable, header[:HeaderSize-4])
}

// Parse reads the header that b starts with, if it is valid.
func (c Chain) Parse(b []byte) (h Header, ok bool) {
	if len(b) < HeaderSize || Kind(b[0])&^(HoldsSchema|Continues) != Plain {
		return Header{}, false
	}
	h = Frame(b).Header()
	return h, h.Sum == c.checksum(b)
}

// openFrame starts a frame in b, to which the caller appends the payload.
func openFrame(b []byte) []byte { return append(b[:0], make([]byte, HeaderSize)...) }

// close completes a frame. at has its commit and time, and the sum of the frame
// before, which close replaces by this one's.
func (c Chain) close(frame []byte, kind Kind, at *Position) Frame {
	payload := frame[HeaderSize:]
	header := le.AppendUint32(append(frame[:0], byte(kind)), uint32(len(payload)))
	header = le.AppendUint32(at.Append(header), crc32.ChecksumIEEE(payload))
	at.Sum = c.checksum(header)
	le.PutUint32(frame[len(header):], at.Sum)
	return append(frame, FrameEnd)
}
