package httpd

import (
	"hash/maphash"
	"io"
	"sync"
	"sync/atomic"
)

const (
	largestPacked = 4 << 20  // before compression
	packedRoom    = 16 << 20 // for all of them, after
	packedExtra   = 128      // what each is reckoned to take beside its bytes
)

// packedFiles keeps the compressed forms of files. It knows them by their content, so
// none is ever stale, and reading a file is far quicker than compressing it.
type packedFiles struct {
	seed maphash.Seed

	mu    sync.Mutex
	files map[fingerprint]*packedFile
	size  int
}

type fingerprint struct {
	size int64
	hash uint64
}

type packedFile struct {
	bytes   []byte
	senders atomic.Int32
}

func newPackedFiles() *packedFiles {
	return &packedFiles{seed: maphash.MakeSeed(), files: map[fingerprint]*packedFile{}}
}

func (p *packedFiles) newHash() *maphash.Hash {
	h := new(maphash.Hash)
	h.SetSeed(p.seed)
	return h
}

// borrow returns the compressed form of content, or nil unless that is kept.
func (p *packedFiles) borrow(content io.Reader) *packedFile {
	h := p.newHash()
	size, err := io.Copy(h, content)
	if err != nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	file := p.files[fingerprint{size, h.Sum64()}]
	if file != nil {
		file.senders.Add(1)
	}
	return file
}

func (f *packedFile) giveBack() { f.senders.Add(-1) }

// keep makes room by dropping any files but those that are being sent, whose memory that would not free.
func (p *packedFiles) keep(of fingerprint, packed []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.files[of] != nil {
		return
	}
	needed := cap(packed) + packedExtra
	for other, file := range p.files {
		if p.size+needed <= packedRoom {
			break
		}
		if file.senders.Load() == 0 {
			p.size -= cap(file.bytes) + packedExtra
			delete(p.files, other)
		}
	}
	if p.size+needed <= packedRoom {
		p.files[of], p.size = &packedFile{bytes: packed}, p.size+needed
	}
}
