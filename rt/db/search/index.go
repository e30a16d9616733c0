// Package search is the word index behind @table(search: […]): for each word, the
// rows in which it occurs and how often, which is all that BM25 needs.
//
// It is a package of its own so that only programs that search carry Unicode's tables.
package search

import (
	"wo/rt/db"
	"wo/rt/db/ordered"
)

type index struct {
	terms   map[string]*term
	lengths lengths
	total   int   // of the lengths
	version int64 // grows with every change

	// The terms in order, for prefixes. The tree gives their numbers.
	sorted   ordered.Tree
	numbered []*term
	free     []int64

	buffer []byte // for writers
}

// A term is a word that some row has.
type term struct {
	list
	number int64
}

// New returns an empty index.
func New() db.WordIndex { return newIndex() }

func newIndex() *index { return &index{terms: map[string]*term{}, lengths: lengths{}} }

func (x *index) Clear() {
	version := x.version
	*x = *newIndex()
	x.version = version + 1
}

func (x *index) Change(id int64, from, to string) {
	x.version++
	// Adding comes first, so that the words of both texts keep their places.
	if growth := x.add(id, to, 1) + x.add(id, from, -1); growth != 0 {
		x.total += growth
		x.lengths.add(id, growth)
	}
	const keptBuffer = 1 << 10
	if cap(x.buffer) > keptBuffer {
		x.buffer = nil
	}
}

// add changes the count of each word of text, and returns the sum of the changes.
func (x *index) add(id int64, text string, change int) (sum int) {
	for word := range wordsOf(text, &x.buffer) {
		t := x.terms[string(word)]
		if t == nil {
			t = x.newTerm(word)
		}
		if t.add(id, change); t.rows == 0 {
			x.dropTerm(word, t)
		}
		sum += change
	}
	return sum
}

func (x *index) newTerm(word []byte) *term {
	t := &term{number: int64(len(x.numbered))}
	if last := len(x.free) - 1; last >= 0 {
		t.number, x.free = x.free[last], x.free[:last]
	} else {
		x.numbered = append(x.numbered, nil)
	}
	x.terms[string(word)], x.numbered[t.number] = t, t
	x.sorted.Insert(treeItem(word, t.number))
	return t
}

func (x *index) dropTerm(word []byte, t *term) {
	delete(x.terms, string(word))
	x.sorted.Delete(treeItem(word, t.number))
	x.numbered[t.number], x.free = nil, append(x.free, t.number)
}

// treeItem ends word with a byte that is in none, since no key may be a prefix of another.
func treeItem(word []byte, number int64) *ordered.Item {
	return new(ordered.NewItem(append(word, 0), number))
}

// listOf returns the rows that have w.
func (x *index) listOf(w queryWord) *list {
	if !w.isPrefix {
		if t := x.terms[w.text]; t != nil {
			return &t.list
		}
		return new(list)
	}
	var lists []*list
	low, high := ordered.NewItem([]byte(w.text), 0), ordered.NewItem([]byte(w.text+"\xff"), 0)
	for c := x.sorted.Seek(&low); c.Below(&high); c = c.Next() {
		lists = append(lists, &x.numbered[c.ID()].list)
	}
	return union(lists)
}

// lengths holds the number of words in each row, in pages of consecutive ids.
type lengths map[int64]*lengthPage

type lengthPage [64]uint32

const lengthsInPage = int64(len(lengthPage{}))

func (l lengths) add(id int64, change int) {
	page := l[id/lengthsInPage]
	if page == nil {
		page = new(lengthPage)
		l[id/lengthsInPage] = page
	}
	if page[id%lengthsInPage] += uint32(change); change < 0 && *page == (lengthPage{}) {
		delete(l, id/lengthsInPage)
	}
}
