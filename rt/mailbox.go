package rt

// A mailbox is a queue of letters in a ring that grows as needed.
type mailbox struct {
	ring        []letter // its length is a power of two
	head, count int
}

func (m *mailbox) push(l letter) {
	if m.count == len(m.ring) {
		ring := make([]letter, max(2*m.count, 2))
		n := copy(ring, m.ring[m.head:])
		copy(ring[n:], m.ring[:m.head])
		m.ring, m.head = ring, 0
	}
	m.ring[(m.head+m.count)&(len(m.ring)-1)] = l
	m.count++
}

func (m *mailbox) pop() (l letter) {
	l, m.ring[m.head] = m.ring[m.head], l
	m.head = (m.head + 1) & (len(m.ring) - 1)
	m.count--
	return l
}

// shrink gives back the ring of an empty mailbox, if a burst made it very large.
func (m *mailbox) shrink() {
	if len(m.ring) > defaultMailboxSize {
		*m = mailbox{}
	}
}
