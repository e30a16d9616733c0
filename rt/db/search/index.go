// Package search is the word index behind @table(search: […]): for each word, the
// rows in which it occurs and how often, which is all that BM25 needs.
//
// It is a package of its own so that only programs that search carry Unicode's tables.
package search

import (
	"iter"
	"runtime"
	"slices"
	"sync"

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

// Fill gives each core a share of the rows, and joins their indexes end to end.
func (x *index) Fill(texts []db.RowText) {
	const leastShare = 1000
	var (
		parts    []*index
		indexing sync.WaitGroup
	)
	for share := max(leastShare, 1+len(texts)/runtime.GOMAXPROCS(0)); len(texts) > 0; {
		size := min(share, len(texts))
		for size < len(texts) && texts[size].ID == texts[size-1].ID {
			size++
		}
		part, own := newIndex(), texts[:size]
		parts, texts = append(parts, part), texts[size:]
		indexing.Go(func() {
			for _, t := range own {
				part.Change(t.ID, "", t.Text)
			}
		})
	}
	indexing.Wait()
	whole := newIndex()
	for i, part := range parts {
		if i == 0 {
			whole = part
		} else {
			whole.extend(part)
		}
	}
	whole.version = x.version + 1
	*x = *whole
}

// extend takes in an index of rows with greater ids.
func (x *index) extend(later *index) {
	for word, t := range later.terms {
		x.termOf([]byte(word)).extend(&t.list)
	}
	for number, page := range later.lengths {
		for i, length := range page {
			x.lengths.add(number*lengthsInPage+int64(i), int(length))
		}
	}
	x.total += later.total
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
		t := x.termOf(word)
		if t.add(id, change); t.rows == 0 {
			x.dropTerm(word, t)
		}
		sum += change
	}
	return sum
}

// termOf returns the term of a word, after adding it if need be.
func (x *index) termOf(word []byte) *term {
	if t := x.terms[string(word)]; t != nil {
		return t
	}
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
	return union(slices.Collect(x.listsUnder(w.text)))
}

// listsUnder yields the list of each word that starts with prefix.
func (x *index) listsUnder(prefix string) iter.Seq[*list] {
	return func(yield func(*list) bool) {
		low, high := ordered.NewItem([]byte(prefix), 0), ordered.NewItem([]byte(prefix+"\xff"), 0)
		for c := x.sorted.Seek(&low); c.Below(&high) && yield(&x.numbered[c.ID()].list); {
			c = c.Next()
		}
	}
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
