// Package search is the word index behind @table(search: […]): for each word, the
// rows in which it occurs and how often, which is all that BM25 needs.
//
// It is a package of its own so that only programs that search carry Unicode's tables.
package search

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"wo/rt/db"
	"wo/rt/db/cow"
	"wo/rt/db/ordered"
)

type index struct {
	terms   cow.Map[*term]
	seed    maphash.Seed
	sorted  ordered.Tree // the words in order, for prefixes, with their hashes for ids
	lengths lengths
	total   int   // of the lengths
	version int64 // grows with every change

	buffer []byte // for writers
}

// A term is a word that some row has.
type term struct {
	list
	word  string
	stamp cow.Stamp
}

// New returns an empty index.
func New() db.WordIndex { return newIndex() }

func newIndex() *index { return &index{seed: maphash.MakeSeed()} }

func (x *index) Fork() db.WordIndex {
	f := *x
	f.terms, f.lengths.pages, f.buffer = x.terms.Fork(), x.lengths.pages.Fork(), nil
	return &f
}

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
				part.Change(t.ID, "", t.Text, cow.Clock{})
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
	for _, t := range later.terms.All() {
		x.edit([]byte(t.word), cow.Clock{}).extend(&t.list)
	}
	for _, page := range later.lengths.pages.All() {
		for i, length := range page.lengths {
			if length > 0 {
				x.lengths.add(page.number*lengthsInPage+int64(i), int(length), cow.Clock{})
			}
		}
	}
	x.total += later.total
}

func (x *index) Change(id int64, from, to string, clock cow.Clock) {
	x.version++
	// Adding comes first, so that the words of both texts keep their places.
	if growth := x.add(id, to, 1, clock) + x.add(id, from, -1, clock); growth != 0 {
		x.total += growth
		x.lengths.add(id, growth, clock)
	}
	const keptBuffer = 1 << 10
	if cap(x.buffer) > keptBuffer {
		x.buffer = nil
	}
}

// add changes the count of each word of text, and returns the sum of the changes.
func (x *index) add(id int64, text string, change int, clock cow.Clock) (sum int) {
	for word := range wordsOf(text, &x.buffer) {
		t := x.edit(word, clock)
		if t.add(id, change, clock); t.rows == 0 {
			hash, _ := x.find(word)
			x.terms.Remove(hash, t, clock)
			x.sorted.Delete(treeItem(word, hash), clock)
		}
		sum += change
	}
	return sum
}

// find returns the term of a word, or nil.
func (x *index) find(word []byte) (hash uint32, _ *term) {
	hash = uint32(maphash.Bytes(x.seed, word)) >> 1 // so that as an id it fits inline in the tree
	return hash, x.terms.Find(hash, func(t *term) bool { return t.word == string(word) })
}

// edit returns the term of a word for changing, after adding it if need be.
func (x *index) edit(word []byte, clock cow.Clock) *term {
	hash, t := x.find(word)
	if t == nil {
		t = &term{word: string(word), stamp: clock.Now()}
		x.terms.Add(hash, t, clock)
		x.sorted.Insert(treeItem(word, hash), clock)
	} else if shared := t; clock.Shares(t.stamp) {
		t = &term{t.fork(), t.word, clock.Now()}
		x.terms.Replace(hash, shared, t, clock)
	}
	return t
}

// treeItem ends word with a byte that is in none, since no key may be a prefix of another.
func treeItem(word []byte, hash uint32) *ordered.Item {
	return new(ordered.NewItem(append(word, 0), int64(hash)))
}

// listOf returns the rows that have w.
func (x *index) listOf(w queryWord) *list {
	if w.isPrefix {
		return union(slices.Collect(x.listsUnder(w.text)))
	}
	if _, t := x.find([]byte(w.text)); t != nil {
		return &t.list
	}
	return new(list)
}

// listsUnder yields the list of each word that starts with prefix.
func (x *index) listsUnder(prefix string) iter.Seq[*list] {
	return func(yield func(*list) bool) {
		low, high := ordered.NewItem([]byte(prefix), 0), ordered.NewItem([]byte(prefix+"\xff"), 0)
		var key []byte
		for c := x.sorted.Seek(&low); c.Below(&high); c = c.Next() {
			t := x.terms.Find(uint32(c.ID()), func(t *term) bool {
				key = append(append(key[:0], t.word...), 0)
				return c.Has(new(ordered.NewItem(key, 0)))
			})
			if !yield(&t.list) {
				return
			}
		}
	}
}

// lengths holds the number of words in each row, in pages of consecutive ids.
type lengths struct{ pages cow.Map[*lengthPage] }

type lengthPage struct {
	number  int64
	stamp   cow.Stamp
	lengths [lengthsInPage]uint32
}

const lengthsInPage = 64

// find returns the numbered page, or nil.
func (l *lengths) find(number int64) (hash uint32, _ *lengthPage) {
	const golden = 0x9E3779B97F4A7C15
	hash = uint32(bits.Reverse64(uint64(number) * golden)) // whose high bits are the well mixed ones
	return hash, l.pages.Find(hash, func(p *lengthPage) bool { return p.number == number })
}

func (l *lengths) add(id int64, change int, clock cow.Clock) {
	hash, page := l.find(id / lengthsInPage)
	if page == nil {
		page = &lengthPage{number: id / lengthsInPage, stamp: clock.Now()}
		l.pages.Add(hash, page, clock)
	} else if shared := page; clock.Shares(page.stamp) {
		page = &lengthPage{page.number, clock.Now(), page.lengths}
		l.pages.Replace(hash, shared, page, clock)
	}
	if page.lengths[id%lengthsInPage] += uint32(change); change < 0 && page.lengths == [lengthsInPage]uint32{} {
		l.pages.Remove(hash, page, clock)
	}
}
