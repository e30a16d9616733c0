package search

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db"
	"wo/rt/db/cow"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "",
		"Don't PANIC, example.com_42!": "don t panic example com 42",
		"L’ÉTÉ e\u0301te\u0301 Straße ŁÓDŹ": "l ete ete strasse lodz",
		"İstanbul ırmak ΟΔΌΣ οδός Ёж":       "istanbul irmak οδοσ οδοσ еж",
		"ﬁne Ｗｉｄｅ so\u00adft a\u200bb":      "fine wide soft a b",
		"東京タワーのwifi":                        "東 京 タワー の wifi",
		"が か שָׁלוֹם किताब":                 "か\u3099 か שלום किताब",
		"\ufeffa\xffb\x00c 👍\ufe0f \u0301":  "a b c",
	} {
		var got []string
		for word := range wordsOf(text, new([]byte)) {
			got = append(got, string(word))
		}
		assert.Equal(t, want, strings.Join(got, " "), text)
	}
}

// A corpus is the words of each row, which it searches by reading them all.
type corpus map[int64][]string

func (c corpus) occurrences(id int64, sought string) (count float64) {
	stem, isPrefix := strings.CutSuffix(sought, "*")
	for _, word := range c[id] {
		if word == stem || isPrefix && strings.HasPrefix(word, stem) {
			count++
		}
	}
	return count
}

func (c corpus) search(words []string) (ids []int64, scores map[int64]float64) {
	ids, scores = slices.Sorted(maps.Keys(c)), map[int64]float64{}
	rows, total := float64(len(c)), 0.0
	for _, row := range c {
		total += float64(len(row))
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		having := slices.DeleteFunc(slices.Collect(maps.Keys(c)), func(id int64) bool { return c.occurrences(id, word) == 0 })
		weight := max(math.Log((rows-float64(len(having))+0.5)/(float64(len(having))+0.5)), 1e-6)
		for _, id := range having {
			count := c.occurrences(id, word)
			scores[id] += weight * count * 2.2 / (count + 1.2*(0.25+0.75*float64(len(c[id]))*rows/total))
		}
		ids = slices.DeleteFunc(ids, func(id int64) bool { return c.occurrences(id, word) == 0 })
	}
	return ids, scores
}

func TestTheIndexAgreesWithReadingEveryRow(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	vocabulary := []string{"a", "a", "a", "ab", "abc", "b", "ba", "ж", "жж", strings.Repeat("long", 5), strings.Repeat("long", 6), "rare"}
	some := func(most int) (words []string) {
		for range dice.IntN(most + 1) {
			words = append(words, vocabulary[dice.IntN(1+dice.IntN(len(vocabulary)))])
		}
		return words
	}
	anyID := func() int64 {
		return []int64{1, idSpan - 700, 1 << 40, 1<<40 + 1<<20}[dice.IntN(4)] + dice.Int64N(1000)
	}
	x, rows := newIndex(), corpus{}
	queries := [][]string{{"a"}, {"a*"}, {"rare"}, {"none"}, {"z*"}, {"l*"}, {"a", "b*", "a"}, {"ж*", "ab"}, {"longlong*", "ba", "a*"}}
	var parsed []*query // these live through the changes
	for _, words := range queries {
		parsed = append(parsed, x.Parse(strings.Join(words, " ")).(*query))
	}
	var clock cow.Clock
	for round := range 12 {
		clock.Freeze()
		fork, forked := x.Fork(), maps.Clone(rows)
		for range 1000 {
			id, words := anyID(), some(6)
			if dice.IntN(200) == 0 {
				words = some(1500) // which overflows counts
			}
			keeps := dice.IntN(12) >= round
			if !keeps {
				words = nil
			}
			x.Change(id, strings.Join(rows[id], " "), strings.Join(words, " "), clock)
			if rows[id] = words; !keeps {
				delete(rows, id)
			}
		}
		words := queries[round%len(queries)]
		want, scores := forked.search(words)
		old := fork.Parse(strings.Join(words, " "))
		require.Equal(t, len(want), old.Count())
		for _, id := range want {
			require.InEpsilon(t, scores[id], old.Relevance(id, len(forked)), 1e-9, "a fork keeps what it had")
		}
		if round%4 == 2 { // as after a restart
			var texts []db.RowText
			for _, id := range slices.Sorted(maps.Keys(rows)) {
				for words := range slices.Chunk(rows[id], 1+len(rows[id])/3) {
					texts = append(texts, db.RowText{ID: id, Text: strings.Join(words, " ")})
				}
			}
			x.Fill(texts)
		}
		for i, q := range parsed {
			want, scores := rows.search(queries[i])
			for range 100 {
				id := anyID()
				require.Equal(t, slices.Contains(want, id), q.Matches(id, rows[id]), queries[i])
			}
			var got []int64
			for id := q.Next(0); id != 0; id = q.Next(got[len(got)-1]) {
				got = append(append(got, id), q.Following(make([]int64, 0, id%5))...)
			}
			require.True(t, slices.Equal(want, got), queries[i])
			require.Equal(t, len(want), q.Count())
			require.GreaterOrEqual(t, q.Most(), len(want))
			for id := range rows {
				if score := q.Relevance(id, len(rows)); math.Abs(score-scores[id]) > 1e-9*score {
					t.Fatalf("%v scores %v in row %d, and not %v", queries[i], score, id, scores[id])
				}
			}
		}
	}
	for id, words := range rows {
		x.Change(id, strings.Join(words, " "), "", clock)
	}
	assert.Zero(t, x.terms.Len())
	assert.Zero(t, x.lengths.pages.Len())
	assert.Zero(t, x.Parse(" * ").Count())
}
