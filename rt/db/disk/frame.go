// Package disk keeps a data directory: a snapshot, and the logs that follow it.
// It deals in operations on encoded rows, and knows nothing of their types.
//
//	snapshot-N   header, a frame with the schema, frames of operations, an empty frame
//	log-N …      frames of operations, then zeros: space reserved for more
//
// snapshot-N holds what every log before log-N did. Numbers are little-endian,
// and checksums CRC-32 (IEEE).
//
//	header  | "wo store" | version 4 | salt 8 | number of the first log frame 4 | checksum 4 |
//	frame   | number 4 | length 4 | payload checksum 4 | checksum 4 | payload | 0xA7 |
//
// A frame's own checksum also covers the salt, its file and its offset, so it is
// valid only where it was written, and no row can pass for a frame.
//
// A log frame holds the commits that shared one sync, and is written only once
// the frame before it is synced. Only the last can therefore be unfinished; a bad
// frame with another after it is damage.
package disk

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

const (
	frameHeader   = 16
	frameEnd      = 0xA7
	frameOverhead = frameHeader + 1
	sector        = 512 // the least that a disk writes whole or not at all
)

var le = binary.LittleEndian

// A framing makes and recognises the frames of one file.
type framing struct {
	salt uint64
	file uint64 // its number, doubled, plus one for a snapshot
}

func logFraming(salt, number uint64) framing      { return framing{salt, number * 2} }
func snapshotFraming(salt, number uint64) framing { return framing{salt, number*2 + 1} }

func (f framing) checksum(header []byte, offset int64) uint32 {
	b := make([]byte, 0, 36)
	b = le.AppendUint64(le.AppendUint64(le.AppendUint64(b, f.salt), f.file), uint64(offset))
	return crc32.ChecksumIEEE(append(b, header[:12]...))
}

// openFrame starts a frame in b, to which the caller appends the payload.
func openFrame(b []byte) []byte { return append(b[:0], make([]byte, frameHeader)...) }

// close completes a frame that will be written at offset.
func (f framing) close(frame []byte, number uint32, offset int64) []byte {
	payload := frame[frameHeader:]
	le.PutUint32(frame, number)
	le.PutUint32(frame[4:], uint32(len(payload)))
	le.PutUint32(frame[8:], crc32.ChecksumIEEE(payload))
	le.PutUint32(frame[12:], f.checksum(frame, offset))
	return append(frame, frameEnd)
}

func (f framing) validHeader(b []byte, offset int64) bool {
	return len(b) >= frameHeader && le.Uint32(b[12:]) == f.checksum(b, offset)
}

func frameNumber(header []byte) uint32 { return le.Uint32(header) }
func frameSize(header []byte) int64    { return int64(le.Uint32(header[4:])) + frameOverhead }

func validBody(frame []byte) bool {
	last := len(frame) - 1
	return frame[last] == frameEnd && le.Uint32(frame[8:]) == crc32.ChecksumIEEE(frame[frameHeader:last])
}

// unfinished reports whether tail, the rest of a log from the offset where the
// numbered frame should be and is not, is what an interrupted write leaves.
func (f framing) unfinished(tail []byte, number uint32, offset int64) bool {
	written := len(bytes.TrimRight(tail, "\x00"))
	for i := 1; i < written && i+frameHeader <= len(tail); i++ {
		if ahead := frameNumber(tail[i:]) - number; ahead > 0 && int64(ahead) <= int64(i) && f.validHeader(tail[i:], offset+int64(i)) {
			return false
		}
	}
	// This was the last frame. Writes go into zeroed space, so an interrupted one
	// has zeros for its end or for some sector. Any other flaw came later.
	if !f.validHeader(tail, offset) {
		return written < frameHeader || !f.oneByteWrong(tail, offset)
	}
	size := frameSize(tail)
	if size > int64(len(tail)) || tail[size-1] == 0 {
		return true
	}
	for from := sector - offset%sector; from < size; from += sector {
		if len(bytes.TrimLeft(tail[from:min(from+sector, size)], "\x00")) == 0 {
			return true
		}
	}
	return false
}

// oneByteWrong reports whether changing one byte, other than a zero, mends a header.
func (f framing) oneByteWrong(header []byte, offset int64) bool {
	for i, found := range header[:frameHeader] {
		trial := [frameHeader]byte(header)
		for value := 0; value < 256 && found != 0; value++ {
			if trial[i] = byte(value); f.validHeader(trial[:], offset) {
				return true
			}
		}
	}
	return false
}
