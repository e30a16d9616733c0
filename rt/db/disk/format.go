// Package disk keeps a journal in a data directory: a snapshot, the logs that follow
// it, and a mark that says how far they reach.
//
//	snapshot-N   a header, a frame with the schema, frames of operations
//	log-N …      frames, then zeros: space reserved for more
//	mark         the newest log, and the last commit known to be synced
//
//	header | "wo store" | version 4 | identity 12 | checksum 4 |
//
// snapshot-N holds what every log before log-N did. A frame of a log is written only
// once the frame before it is synced. Only the last can therefore be unfinished, and
// only if it lies beyond the mark.
package disk

import (
	"encoding/binary"
	"hash/crc32"

	"wo/rt/db/journal"
)

// Version is the version of the format that is written.
const Version = 2

const sector = 512 // the least that a disk writes whole or not at all

var le = binary.LittleEndian

// A framing recognises the frames of one version of the format.
type framing interface {
	headerSize() int
	// parse reads the header that b starts with, if it is valid at that offset in its file.
	parse(b []byte, offset int64) (h journal.Header, ok bool)
}

type format2 struct{ journal.Chain }

func (format2) headerSize() int { return journal.HeaderSize }

func (f format2) parse(b []byte, _ int64) (journal.Header, bool) { return f.Parse(b) }

// sealed appends the checksum of b.
func sealed(b []byte) []byte { return le.AppendUint32(b, crc32.ChecksumIEEE(b)) }

// isSealed reports whether b ends with the checksum of the rest.
func isSealed(b []byte) bool { return le.Uint32(b[len(b)-4:]) == crc32.ChecksumIEEE(b[:len(b)-4]) }
