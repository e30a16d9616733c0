package search

import (
	"cmp"
	"math"
	"slices"

	"wo/rt/db"
	"wo/rt/db/cow"
)

type queryWord struct {
	text     string
	isPrefix bool
}

// A query keeps its places in the index from one row to the next, and finds them
// anew after a change.
type query struct {
	index *index
	words []queryWord // each once

	version int64        // of the index, when cursors were made
	cursors []wordCursor // the rarest word first
	rows    int          // in the table, when the weights were worked out

	spent, tooLittle int // by Matches since then, and what of that did not pay for new ones

	page *lengthPage
}

type wordCursor struct {
	cursor
	weight float64
}

func (x *index) Parse(text string) db.WordQuery {
	var words []queryWord
	seen := map[queryWord]bool{}
	for word, end := range wordsOf(text, new([]byte)) {
		if w := (queryWord{string(word), end < len(text) && text[end] == '*'}); !seen[w] {
			seen[w], words = true, append(words, w)
		}
	}
	return x.newQuery(words)
}

func (x *index) newQuery(words []queryWord) *query {
	return &query{index: x, words: words, version: -1}
}

// current returns the cursors.
func (q *query) current() []wordCursor {
	if q.version != q.index.version {
		q.catchUp()
	}
	return q.cursors
}

func (q *query) catchUp() {
	*q = query{index: q.index, words: q.words, version: q.index.version, cursors: q.cursors[:0]}
	for _, w := range q.words {
		q.cursors = append(q.cursors, wordCursor{cursor: cursor{list: q.index.listOf(w)}})
	}
	slices.SortStableFunc(q.cursors, func(a, b wordCursor) int { return cmp.Compare(a.rows, b.rows) })
}

func (q *query) Most() int {
	if cursors := q.current(); len(cursors) > 0 {
		return cursors[0].rows
	}
	return 0
}

func (q *query) Next(after int64) int64 {
	cursors := q.current()
	if len(cursors) == 0 {
		return 0
	}
	// The rarest word proposes a row, and each of the others agrees or names a later one.
	id := cursors[0].after(after)
	for i := 1; i < len(cursors) && id != 0; i++ {
		if found := cursors[i].seek(id); found == 0 {
			return 0
		} else if found != id {
			id, i = cursors[0].seek(found), 0
		}
	}
	return id
}

func (q *query) Following(ids []int64) []int64 {
	if len(q.cursors) > 1 {
		return ids
	}
	return q.cursors[0].restOfBlock(ids)
}

func (q *query) Count() (count int) {
	if len(q.words) == 1 {
		return q.Most()
	}
	for id := q.Next(0); id != 0; id = q.Next(id) {
		count++
	}
	return count
}

func (q *query) Has(id int64) bool {
	cursors := q.current()
	for i := range cursors {
		if cursors[i].seek(id) != id {
			return false
		}
	}
	return len(cursors) > 0
}

// Matches spares a task that asks about a few rows, or writes as it asks, from
// gathering all the rows of a prefix. It reads each row itself, until that has cost as much.
func (q *query) Matches(id int64, texts []string) bool {
	const rowsPerByte = 8 // gathering so many takes about as long as indexing a byte
	if q.version == q.index.version {
		return q.Has(id)
	}
	for _, text := range texts {
		q.spent += rowsPerByte * (len(text) + len(q.words))
	}
	if q.spent > 2*q.tooLittle { // finding out has a cost as well
		if q.gathersAtMost(q.spent) {
			return q.Has(id)
		}
		q.tooLittle = q.spent
	}
	alone := newIndex()
	for _, text := range texts {
		alone.Change(id, "", text, cow.Clock{})
	}
	return alone.newQuery(q.words).Has(id)
}

func (q *query) gathersAtMost(rows int) bool {
	for _, w := range q.words {
		if !w.isPrefix {
			continue
		}
		for l := range q.index.listsUnder(w.text) {
			if rows -= l.rows; rows < 0 {
				return false
			}
		}
	}
	return true
}

// The constants of BM25, as SQLite's FTS5 has them.
const (
	saturation   = 1.2
	lengthWeight = 0.75
	leastWeight  = 1e-6 // of a word that half the rows or more have
)

func (q *query) Relevance(id int64, rows int) (score float64) {
	cursors := q.current()
	if q.rows != rows {
		q.rows = rows
		for i := range cursors {
			having := float64(cursors[i].rows)
			if cursors[i].weight = math.Log((float64(rows) - having + 0.5) / (having + 0.5)); cursors[i].weight <= 0 {
				cursors[i].weight = leastWeight
			}
		}
	}
	if number := id / lengthsInPage; q.page == nil || number != q.page.number {
		if _, q.page = q.index.lengths.find(number); q.page == nil {
			return 0
		}
	}
	average := float64(q.index.total) / float64(rows)
	damping := saturation * (1 - lengthWeight + lengthWeight*float64(q.page.lengths[id%lengthsInPage])/average)
	for i := range cursors {
		count := float64(cursors[i].occurrences(id))
		score += cursors[i].weight * (count * (saturation + 1) / (count + damping))
	}
	return score
}
