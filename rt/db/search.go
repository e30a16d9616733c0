package db

import (
	"slices"

	"wo/rt"
	"wo/rt/db/cow"
)

// A WordIndex knows the words in the rows of one table. Package search has it.
type WordIndex interface {
	// Change replaces one text of a row. A row that is not there has empty texts.
	Change(id int64, from, to string, clock cow.Clock)
	// Fork returns an index that shares all its parts. The clock must have been frozen.
	Fork() WordIndex
	// Fill replaces all that it holds by texts, which are in order of id.
	Fill(texts []RowText)
	// Parse accepts any text.
	Parse(query string) WordQuery
}

// A RowText is one of the texts of a row.
type RowText struct {
	ID   int64
	Text string
}

// A WordQuery is the rows that have all the words of a query, or none if that has
// no words. It follows the changes to its index, and is for one task.
type WordQuery interface {
	// Next returns the first id that is greater than after, or 0.
	Next(after int64) int64
	// Following comes right after a Next that found a row. It appends those of the
	// next rows that take no searching, as far as ids has room.
	Following(ids []int64) []int64
	Has(id int64) bool
	Count() int
	// Most is at least Count, and quicker.
	Most() int

	// Matches is Has for a single row, whose texts may spare it some work.
	Matches(id int64, texts []string) bool
	// Relevance returns the BM25 score of a row in a table of so many.
	Relevance(id int64, rows int) float64
}

// A Search describes the word index of a table.
type Search[H ~int64, R any] struct{ table *Table[H, R] }

// NewSearch gives tb a word index over some of its columns of text.
func NewSearch[H ~int64, R any](tb *Table[H, R], newIndex func() WordIndex, columns ...AnyColumn[R]) *Search[H, R] {
	tb.newWords = newIndex
	for _, c := range columns {
		if c := c.erased(); !c.searched {
			c.searched, tb.texts = true, append(tb.texts, c)
		}
	}
	return &Search[H, R]{tb}
}

// Query returns the rows that match a query. It is used inside [View].
func (x *Search[H, R]) Query(t *rt.Task, query string) WordQuery {
	s := sessionOf(t)
	q := s.searches.parse(s.tables[x.table.slot].base().words, query)
	if s.reads != nil {
		return recordedQuery{q, x.table.slot, query}
	}
	return q
}

// Matches reports whether a row has all the words of query.
func (x *Search[H, R]) Matches(t *rt.Task, h H, query string, at rt.Site) bool {
	s := sessionOf(t)
	if s.beginRead() {
		defer s.endRead()
	}
	st := stateOf[R](s.tables, x.table.slot)
	s.sawRow(x.table.slot, int64(h))
	row := st.rows.find(int64(h))
	if row == nil {
		panic(noSuchRow(at))
	}
	texts := s.searches.texts[:0]
	for _, c := range st.texts {
		texts = append(texts, c.key(row).text)
	}
	matches := s.searches.parse(st.words, query).Matches(int64(h), texts)
	clear(texts)
	s.searches.texts = texts
	return matches
}

// Relevance returns how well a row answers query. Higher is better.
func (x *Search[H, R]) Relevance(t *rt.Task, h H, query string, at rt.Site) float64 {
	s := sessionOf(t)
	if s.beginRead() {
		defer s.endRead()
	}
	st := stateOf[R](s.tables, x.table.slot)
	s.sawTable(x.table.slot) // a score depends on the words of all rows
	if !st.has(int64(h)) {
		panic(noSuchRow(at))
	}
	return s.searches.parse(st.words, query).Relevance(int64(h), st.rows.count)
}

// searches holds the queries that a task has used last, since it is asked about each for row after row.
type searches struct {
	recent []parsedQuery // the newest first
	texts  []string      // scratch
}

type parsedQuery struct {
	WordQuery
	index WordIndex
	text  string
}

func (s *searches) parse(index WordIndex, text string) WordQuery {
	const kept = 8
	for i := range s.recent {
		if q := &s.recent[i]; q.text == text && q.index == index {
			return q.WordQuery
		}
	}
	s.recent = slices.Insert(s.recent[:min(len(s.recent), kept-1)], 0, parsedQuery{index.Parse(text), index, text})
	return s.recent[0].WordQuery
}

// forget drops them all, since each keeps alive the index of a snapshot.
func (s *searches) forget() {
	clear(s.recent)
	s.recent = s.recent[:0]
}

// addWords and removeWords follow a row into the table and out of it.

func (st *state[R]) addWords(id int64, row *R) {
	for _, c := range st.texts {
		st.words.Change(id, "", c.key(row).text, st.rows.clock)
	}
}

func (st *state[R]) removeWords(id int64, row *R) {
	for _, c := range st.texts {
		st.words.Change(id, c.key(row).text, "", st.rows.clock)
	}
}

// fillWords indexes the words of all rows anew.
func (st *state[R]) fillWords() {
	texts := make([]RowText, 0, st.rows.count*len(st.texts))
	for id, row := range walk[int64](&st.rows, 0) {
		for _, c := range st.texts {
			texts = append(texts, RowText{id, c.key(row).text})
		}
	}
	st.words.Fill(texts)
}
