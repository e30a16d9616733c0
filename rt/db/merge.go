package db

import "cmp"

// This file puts rows in the order of a search, where no single index has it.

// A spot is a row in that order. Its first sort key is abbreviated in lead, which
// settles most comparisons without a look at the rows.
type spot struct {
	lead uint64
	id   int64
}

func (s *search) spotOf(id int64) spot {
	if len(s.sorts) == 0 {
		return spot{id: id}
	}
	lead := new(s.table.key(id, s.sorts[0].column)).abbreviated()
	if s.sorts[0].descending {
		lead = ^lead
	}
	return spot{lead, id}
}

func (s *search) precedes(a, b spot) bool {
	return a.lead < b.lead || a.lead == b.lead && s.compare(a.id, b.id) < 0
}

func (s *search) compare(a, b int64) int {
	for _, by := range s.sorts {
		if order := new(s.table.key(a, by.column)).compare(new(s.table.key(b, by.column))); order != 0 {
			return reversedIf(by.descending, order)
		}
	}
	return reversedIf(s.idsDown, cmp.Compare(a, b))
}

func reversedIf(reversed bool, order int) int {
	if reversed {
		return -order
	}
	return order
}

// A merge is some rows in order, each once. It is a heap, so that rows which nobody
// comes to read are never sorted. Package heap would take twice as long over them.
type merge struct {
	*search
	heap []spot
	// rests is nil, or has for each row in the heap the stream of those that follow it.
	rests []stream
	last  int64
}

// merged returns the rows of a path that is in order.
func (s *search) merged(p *path) stream {
	if len(p.legs) == 1 {
		return s.inOrder(&p.legs[0])
	}
	m := &merge{search: s, heap: make([]spot, 0, len(p.legs)), rests: make([]stream, 0, len(p.legs))}
	for i := range p.legs {
		rest := s.inOrder(&p.legs[i])
		if id := rest.next(); id != 0 {
			m.heap, m.rests = append(m.heap, s.spotOf(id)), append(m.rests, rest)
		}
	}
	return m.started()
}

// ranked returns the rows of any path that pass.
func (s *search) ranked(p *path) stream {
	m := &merge{search: s, heap: make([]spot, 0, p.rows)}
	s.eachPassing(p, func(id int64) { m.heap = append(m.heap, s.spotOf(id)) })
	return m.started()
}

func (m *merge) started() *merge {
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.sink(i)
	}
	return m
}

func (m *merge) swap(i, j int) {
	if m.heap[i], m.heap[j] = m.heap[j], m.heap[i]; m.rests != nil {
		m.rests[i], m.rests[j] = m.rests[j], m.rests[i]
	}
}

func (m *merge) sink(i int) {
	for child := 2*i + 1; child < len(m.heap); i, child = child, 2*child+1 {
		if child+1 < len(m.heap) && m.precedes(m.heap[child+1], m.heap[child]) {
			child++
		}
		if !m.precedes(m.heap[child], m.heap[i]) {
			return
		}
		m.swap(i, child)
	}
}

func (m *merge) next() int64 {
	for len(m.heap) > 0 {
		id, following := m.heap[0].id, int64(0)
		if m.rests != nil {
			following = m.rests[0].next()
		}
		if following != 0 {
			m.heap[0] = m.spotOf(following)
		} else {
			m.swap(0, len(m.heap)-1)
			m.heap = m.heap[:len(m.heap)-1]
		}
		if m.sink(0); id != m.last {
			m.last = id
			return id
		}
	}
	return 0
}

// A resumed is the rows of a stream that come after one.
type resumed struct {
	*search
	rows  stream
	after int64 // 0 once it has been passed
}

func (r *resumed) next() int64 {
	id := r.rows.next()
	for r.after != 0 && id != 0 && r.compare(id, r.after) <= 0 {
		id = r.rows.next()
	}
	r.after = 0
	return id
}
