package db

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

const pageSize = 64

// A page holds the rows of 64 consecutive ids. Those with a bit in held have a
// slot in rows, so a page that few rows survive in shrinks to fit them.
type page[R any] struct {
	number     int64
	live, held uint64
	rows       []R
}

func pageOf(id int64) (number int64, bit uint64) { return id >> 6, 1 << (id & (pageSize - 1)) }

func (p *page[R]) slot(bit uint64) int { return bits.OnesCount64(p.held & (bit - 1)) }

// shrink gives back the slots of deleted rows once they are most of the page.
func (p *page[R]) shrink() {
	count := bits.OnesCount64(p.live)
	if count*3 > cap(p.rows) {
		return
	}
	rows := make([]R, 0, count)
	for rest := p.live; rest != 0; rest &= rest - 1 {
		rows = append(rows, p.rows[p.slot(rest&-rest)])
	}
	p.rows, p.held = rows, p.live
}

// A rowSet maps ids to rows, in id order and in memory that follows the number
// of rows, however large the ids have grown.
type rowSet[R any] struct {
	pages  []page[R] // by ascending number
	offset int64     // the last page's number, less its position
	count  int
	empty  int // how many pages have no live row
	first  int // the pages before it have none
}

// guess finds a page at once if those after it are consecutive, as they usually are.
func (s *rowSet[R]) guess(number int64) (at int, found bool) {
	guess := uint64(number - s.offset)
	return int(guess), guess < uint64(len(s.pages)) && s.pages[guess].number == number
}

// reckon follows every change to the list of pages.
func (s *rowSet[R]) reckon() {
	if last := len(s.pages) - 1; last >= 0 {
		s.offset = s.pages[last].number - int64(last)
	}
}

// locate returns the position that the numbered page has, or would have.
func (s *rowSet[R]) locate(number int64) (at int, found bool) {
	if at, found := s.guess(number); found {
		return at, true
	}
	return slices.BinarySearchFunc(s.pages, number, func(p page[R], n int64) int { return cmp.Compare(p.number, n) })
}

// find returns the row, valid until the set changes, or nil.
func (s *rowSet[R]) find(id int64) *R {
	number, bit := pageOf(id)
	at, found := s.guess(number) // which inlines
	if !found {
		at, found = s.locate(number)
	}
	if !found || s.pages[at].live&bit == 0 {
		return nil
	}
	p := &s.pages[at]
	return &p.rows[p.slot(bit)]
}

// add makes room for a row that is absent, and returns it zeroed.
func (s *rowSet[R]) add(id int64) *R {
	number, bit := pageOf(id)
	at, found := s.locate(number)
	if !found {
		fresh := page[R]{number: number}
		if at > 0 && at == len(s.pages) {
			previous := &s.pages[at-1]
			fresh.rows = make([]R, 0, len(previous.rows)+len(previous.rows)&1)
			previous.shrink()
		}
		s.pages = slices.Insert(s.pages, at, fresh)
		s.empty++
		s.reckon()
	}
	p := &s.pages[at]
	slot := p.slot(bit)
	if p.held&bit == 0 {
		var zero R
		if p.rows = append(p.rows, zero); slot < len(p.rows)-1 {
			copy(p.rows[slot+1:], p.rows[slot:])
			p.rows[slot] = zero
		}
	}
	if p.live == 0 {
		s.empty--
	}
	p.held |= bit
	p.live |= bit
	s.count++
	s.first = min(s.first, at)
	return &p.rows[slot]
}

// remove deletes a row that is present.
func (s *rowSet[R]) remove(id int64) {
	number, bit := pageOf(id)
	at, _ := s.locate(number)
	p := &s.pages[at]
	var zero R
	p.rows[p.slot(bit)] = zero
	p.live &^= bit
	s.count--
	if at < len(s.pages)-1 { // the last page is still filling
		p.shrink()
	}
	if p.live == 0 {
		s.empty++
		for s.first < len(s.pages) && s.pages[s.first].live == 0 {
			s.first++
		}
	}
}

// sweep drops the empty pages once they are the majority. It is kept apart from
// remove so that an abort finds every page in place.
func (s *rowSet[R]) sweep() {
	if s.empty > 8 && s.empty*2 > len(s.pages) {
		s.pages = slices.Clone(slices.DeleteFunc(s.pages, func(p page[R]) bool { return p.live == 0 }))
		s.empty, s.first = 0, 0
		s.reckon()
	}
}

// A run is a place in a walk over rows: some of them, whose ids are consecutive.
type run[R any] struct {
	first int64 // the id of rows[0]
	rows  []R

	pages []page[R] // the current one, and those to come
	left  uint64    // the rows of the current one that are to come
}

// after returns the place before the first row whose id is greater than id.
func (s *rowSet[R]) after(id int64) run[R] {
	number, bit := pageOf(id)
	at, _ := s.locate(number)
	r := run[R]{pages: s.pages[max(at, s.first):]}
	if len(r.pages) > 0 {
		if r.left = r.pages[0].live; r.pages[0].number == number {
			r.left &^= bit | (bit - 1)
		}
	}
	return r
}

// next moves on to the next run, and reports whether there is one.
func (r *run[R]) next() bool {
	for r.left == 0 {
		if len(r.pages) <= 1 {
			return false
		}
		r.pages = r.pages[1:]
		r.left = r.pages[0].live
	}
	p, bit := &r.pages[0], r.left&-r.left
	ids := r.left &^ (r.left + bit) // the carry runs through the lowest ones
	r.left &^= ids
	r.first = p.number*pageSize + int64(bits.TrailingZeros64(bit))
	r.rows = p.rows[p.slot(bit):][:bits.OnesCount64(ids)]
	return true
}

// walk yields the rows of s whose ids are greater than after, in id order. It is
// small enough for Go to inline it into a range loop, along with the loop's body.
func walk[H ~int64, R any](s *rowSet[R], after int64) iter.Seq2[H, *R] {
	return func(yield func(H, *R) bool) {
		for run := s.after(after); run.next(); {
			first, rows := H(run.first), run.rows
			for i := range rows {
				if !yield(first+H(i), &rows[i]) {
					return
				}
			}
		}
	}
}
