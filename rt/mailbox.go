package rt

import "sync/atomic"

// A mailbox is a queue of letters. Senders add to it under their actor's lock.
// The actor takes all that has come as one batch, and works through that without
// the lock, so that it seldom gets in a sender's way.
type mailbox struct {
	incoming  []letter
	batch     *batch
	batchSize int
}

type batch struct {
	letters []letter
	left    atomic.Int64 // how many of the letters are still waiting
	_       [32]byte     // fills a cache line
}

// holds reports whether at least n letters are waiting.
func (m *mailbox) holds(n int) bool {
	n -= len(m.incoming)
	return n <= 0 || n <= m.batchSize && int64(n) <= m.batch.left.Load()
}

// refill makes the incoming letters the batch, which must be used up.
func (m *mailbox) refill() {
	if m.batchSize = len(m.incoming); m.batchSize == 0 && m.batch == nil {
		return
	}
	if m.batch == nil {
		m.batch = new(batch)
	}
	spare := m.batch.letters[:0]
	if m.batchSize == 0 && cap(spare)+cap(m.incoming) > 4*usualMailboxSize {
		*m = mailbox{} // an idle actor does not keep the room that a flood took
		return
	}
	m.batch.letters, m.incoming = m.incoming, spare
	m.batch.left.Store(int64(m.batchSize))
}

// take returns the next letter of b, or nil if b is nil or used up. The letter
// stays in its place, which is good until the next refill.
func (b *batch) take() *letter {
	if b == nil || b.left.Load() == 0 {
		return nil
	}
	return &b.letters[len(b.letters)-1-int(b.left.Add(-1))]
}
