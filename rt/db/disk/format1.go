package disk

import (
	"hash/crc32"

	"wo/rt/db/journal"
)

// format1 reads the frames of one file of version 1 as if they were chained, with
// a frame's number in place of its checksum. Such a store has no mark.
//
//	header | "wo store" | version 4 | salt 8 | number of the first log frame 4 | checksum 4 |
//	frame  | number 4 | length 4 | payload checksum 4 | checksum 4 | payload | 0xA7 |
//
// A snapshot numbers its frames from 0, which has the schema, and ends with an
// empty one. Log frames count on from one log to the next.
type format1 struct {
	header   journal.Identity // the salt, and the number of the first log frame
	number   uint64           // of the file
	snapshot bool
}

func (format1) headerSize() int { return 16 }

func (f format1) parse(b []byte, offset int64) (h journal.Header, ok bool) {
	if len(b) < f.headerSize() {
		return journal.Header{}, false
	}
	number, file := le.Uint32(b), 2*f.number
	h = journal.Header{Kind: journal.Plain, Length: int64(le.Uint32(b[4:])), PayloadSum: le.Uint32(b[8:])}
	h.Commit, h.Sum = uint64(number), number
	if f.snapshot {
		first := le.Uint32(f.header[8:])
		h.Commit, h.Sum, file = uint64(first-1), first+number, file+1
		if number == 0 {
			h.Kind |= journal.HoldsSchema
		}
		if h.Length > 0 {
			h.Kind |= journal.Continues
		}
	}
	h.Previous = h.Sum - 1
	covered := le.AppendUint64(le.AppendUint64(f.header[:8:8], file), uint64(offset))
	return h, le.Uint32(b[12:]) == crc32.ChecksumIEEE(append(covered, b[:12]...))
}
