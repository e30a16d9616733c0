package db

import (
	"iter"
	"math/bits"
	"sort"

	"wo/rt/db/cow"
)

// With one more, the allocator's header would push most pages into a size that is 5 to 19% larger.
const pageSize = 63

// A page holds the rows of consecutive ids. Those with a bit in held have a
// slot in rows, so a page that few rows survive in shrinks to fit them.
type page[R any] struct {
	number     int64
	live, held uint64
	rows       []R
	stamp      cow.Stamp // of rows
}

// pageOf gives a negative id a page that no row is in.
func pageOf(id int64) (number int64, bit uint64) {
	number = int64(uint64(id) / pageSize)
	return number, 1 << ((id - number*pageSize) & 63)
}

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
	clock  cow.Clock          // for its indexes too
	pages  cow.Array[page[R]] // by ascending number
	offset int64              // the last page's number, less its position
	count  int
	empty  int // how many pages have no live row
	first  int // the pages before it have none
}

func (s *rowSet[R]) fork() rowSet[R] {
	f := *s
	f.pages = s.pages.Fork()
	return f
}

// guess finds a page at once if those after it are consecutive, as they usually are.
// Otherwise it returns another, or nil.
func (s *rowSet[R]) guess(number int64) *page[R] {
	if at := uint(number - s.offset); at < uint(s.pages.Len()) {
		return s.pages.At(int(at))
	}
	return nil
}

// reckon follows every change to the list of pages.
func (s *rowSet[R]) reckon() {
	if last := s.pages.Len() - 1; last >= 0 {
		s.offset = s.pages.At(last).number - int64(last)
	}
}

// locate returns the position that the numbered page has, or would have.
func (s *rowSet[R]) locate(number int64) (at int, found bool) {
	if p := s.guess(number); p != nil && p.number == number {
		return int(number - s.offset), true
	}
	if number-s.offset >= int64(s.pages.Len()) {
		return s.pages.Len(), false
	}
	at = sort.Search(s.pages.Len(), func(i int) bool { return s.pages.At(i).number >= number })
	return at, at < s.pages.Len() && s.pages.At(at).number == number
}

// find returns the row for reading, valid until the set changes, or nil.
func (s *rowSet[R]) find(id int64) *R {
	number := int64(uint64(id) / pageSize)
	if p := s.guess(number); p != nil && p.number == number && p.live == 1<<pageSize-1 {
		return &p.rows[id-number*pageSize]
	}
	return s.findAmongGaps(id)
}

func (s *rowSet[R]) findAmongGaps(id int64) *R {
	number, bit := pageOf(id)
	p := s.guess(number) // which inlines
	if p == nil || p.number != number {
		at, found := s.locate(number)
		if !found {
			return nil
		}
		p = s.pages.At(at)
	}
	if p.live&bit == 0 {
		return nil
	}
	return &p.rows[p.slot(bit)]
}

// isLast reports whether no row follows one that is present. It may say no in vain.
func (s *rowSet[R]) isLast(id int64) bool {
	number, bit := pageOf(id)
	p := s.pages.At(s.pages.Len() - 1)
	return p.number == number && p.live < 2*bit
}

// editPage returns the page at a position for changing, with its rows.
func (s *rowSet[R]) editPage(at int) *page[R] {
	p := s.pages.Edit(at, s.clock)
	if s.clock.Claim(&p.stamp) {
		p.rows = append(make([]R, 0, cap(p.rows)), p.rows...)
	}
	return p
}

// edit is find for changing a row that is present.
func (s *rowSet[R]) edit(id int64) *R {
	number, bit := pageOf(id)
	at, _ := s.locate(number)
	p := s.editPage(at)
	return &p.rows[p.slot(bit)]
}

// add makes room for a row that is absent, and returns it zeroed.
func (s *rowSet[R]) add(id int64) *R {
	number, bit := pageOf(id)
	at, found := s.locate(number)
	if !found {
		fresh := page[R]{number: number, stamp: s.clock.Now()}
		if at > 0 && at == s.pages.Len() {
			previous := s.pages.Edit(at-1, s.clock)
			fresh.rows = make([]R, 0, min(len(previous.rows)+1, pageSize))
			previous.shrink()
		}
		s.pages.Insert(at, fresh, s.clock)
		s.empty++
		s.reckon()
	}
	p := s.editPage(at)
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

// extend takes over the pages of later, which follow all of s and are none of them empty.
func (s *rowSet[R]) extend(later *rowSet[R]) {
	for at := range later.pages.Len() {
		s.pages.Insert(s.pages.Len(), *later.pages.At(at), s.clock)
	}
	s.count += later.count
	s.reckon()
}

// remove deletes a row that is present.
func (s *rowSet[R]) remove(id int64) {
	number, bit := pageOf(id)
	at, _ := s.locate(number)
	p := s.editPage(at)
	var zero R
	p.rows[p.slot(bit)] = zero
	p.live &^= bit
	s.count--
	if at < s.pages.Len()-1 { // the last page is still filling
		p.shrink()
	}
	if p.live == 0 {
		s.empty++
		for s.first < s.pages.Len() && s.pages.At(s.first).live == 0 {
			s.first++
		}
	}
}

// sweep drops the empty pages once they are the majority. It is kept apart from
// remove so that an abort finds every page in place.
func (s *rowSet[R]) sweep() {
	if s.empty <= 8 || s.empty*2 <= s.pages.Len() {
		return
	}
	var kept cow.Array[page[R]]
	for at := s.first; at < s.pages.Len(); at++ {
		if p := s.pages.At(at); p.live != 0 {
			kept.Insert(kept.Len(), *p, cow.Clock{})
		}
	}
	s.pages, s.empty, s.first = kept, 0, 0
	s.reckon()
}

// A run is a place in a walk over rows: some of them, whose ids are consecutive.
type run[R any] struct {
	first int64 // the id of rows[0]
	rows  []R

	pages *cow.Array[page[R]]
	at    int    // the position of the current one
	left  uint64 // its rows that are to come
}

// after returns the place before the first row whose id is greater than id.
func (s *rowSet[R]) after(id int64) run[R] {
	number, bit := pageOf(id)
	at, _ := s.locate(number)
	r := run[R]{pages: &s.pages, at: max(at, s.first)}
	if r.at < s.pages.Len() {
		p := s.pages.At(r.at)
		if r.left = p.live; p.number == number {
			r.left &^= bit | (bit - 1)
		}
	}
	return r
}

// next moves on to the next run, and reports whether there is one.
func (r *run[R]) next() bool {
	for r.left == 0 {
		if r.at++; r.at >= r.pages.Len() {
			return false
		}
		r.left = r.pages.At(r.at).live
	}
	p, bit := r.pages.At(r.at), r.left&-r.left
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
		run := s.after(after) // as a variable of the loop, it would be copied for each run
		for run.next() {
			first, rows := H(run.first), run.rows
			for i := range rows {
				if !yield(first+H(i), &rows[i]) {
					return
				}
			}
		}
	}
}
