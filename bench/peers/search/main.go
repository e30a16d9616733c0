// Command search is programs/search on SQLite's FTS5, which is given an index of
// the prefixes that are asked for, and is merged into one segment before the queries.
package main

import (
	"database/sql"
	"strings"

	"wo/bench/peers/sqlite"
	sw "wo/bench/peers/stopwatch"
)

const schema = `create virtual table articles using fts5(title, body, tokenize = 'unicode61 remove_diacritics 2', prefix = '4')`

// Each query gives numbers to digest. SQLite adds up long results itself, which spares it a call for each row.
const (
	matching = " from articles where articles match ?"
	allRows  = "select coalesce(sum(rowid * rowid % 1000003), 0)" + matching
	howMany  = "select count(*)" + matching
	first20  = "select rowid" + matching + " order by rowid limit 20"
	best20   = "select rowid" + matching + " order by bm25(articles), rowid limit 20"
)

func main() {
	db, n, w := sqlite.OpenAlone(), sw.Size(), writer{sw.NewRandom()}
	sw.Must(db.Exec(schema))
	var texts, edits [][]any
	for range n {
		texts = append(texts, []any{w.text(5), w.body()})
	}
	for i := range n / 10 {
		edits = append(edits, []any{w.body(), 1 + i*7919%n})
	}
	write := func(row, statement string, args [][]any) {
		sw.Time(row, len(args), func() int {
			sqlite.InOneCommit(db, statement, len(args), func(i int) []any { return args[i] })
			return digest(sw.Must(db.Query("select max(rowid) from articles")))
		})
	}
	write("index", "insert into articles (title, body) values (?, ?)", texts)
	write("edit", "update articles set body = ? where rowid = ?", edits)
	sw.Must(db.Exec("insert into articles (articles) values ('optimize'); pragma wal_checkpoint(truncate)"))

	measure := func(row string, queries []string, statement string) {
		prepared := sw.Must(db.Prepare(statement))
		sw.Time(row, len(queries), func() (total int) {
			for _, q := range queries {
				total += digest(sw.Must(prepared.Query(q)))
			}
			return total
		})
	}
	measure("rare-word", w.queries("", 14), allRows)
	measure("two-words", w.queries("", 4, 7), allRows)
	measure("prefix", w.queries("*", 5), allRows)
	measure("count", w.queries("", 5), howMany)
	measure("first-20", w.queries("", 3, 5), first20)
	measure("best-20", w.queries("", 6), best20)
	measure("best-20-two-words", w.queries("", 3, 6), best20)
	measure("best-20-prefix", w.queries("*", 4, 7), best20)
}

// digest gives a lone number as it is.
func digest(rows *sql.Rows) (digest int) {
	for rows.Next() {
		var n int
		sw.Check(rows.Scan(&n))
		digest = digest%1000000007*31 + n
	}
	sw.Check(rows.Err())
	return digest
}

// A writer is the Writer of programs/search.
type writer struct{ *sw.Random }

var (
	plain = strings.Fields("ba ce di fo gu ha je ki lo mu na pe ri so tu va")
	fancy = strings.Fields("Bá CÉ dï Fô gü HA jè Kí lõ MÛ ña Pë rì Šo tú Vå")
	gaps  = []string{" ", " ", " ", " ", " ", ", ", ". ", "’"}
)

func (w writer) word(level int) (word string) {
	rank, syllables := 1<<level+w.Below(1<<level), plain
	if w.Below(10) == 0 {
		syllables = fancy
	}
	for ; rank > 0; rank /= 16 {
		word += syllables[rank%16]
	}
	return word
}

func (w writer) text(words int) string {
	var text strings.Builder
	for range words {
		text.WriteString(w.word(w.Below(16)))
		text.WriteString(gaps[w.Below(8)])
	}
	return text.String()
}

func (w writer) body() string { return w.text(20 + w.Below(100)) }

func (w writer) queries(ending string, levels ...int) (queries []string) {
	for range 200 {
		var words []string
		for _, level := range levels {
			words = append(words, w.word(level))
		}
		queries = append(queries, strings.Join(words, " ")+ending)
	}
	return queries
}
