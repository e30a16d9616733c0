// Package site makes up the contents of a blogging site, for both sides of the Conduit suite.
package site

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Site refers to its users, tags and articles by their places, counting from 1.
type Site struct {
	Users    []User    `json:"users"`
	Tags     []string  `json:"tags"`
	Articles []Article `json:"articles"`
}

// A User follows other users and favorites articles.
type User struct {
	Name      string `json:"name"`
	Bio       string `json:"bio"`
	Image     string `json:"image"`
	Follows   []int  `json:"follows"`
	Favorites []int  `json:"favorites"`
}

// An Article has for its body its description, so many times.
type Article struct {
	Slug        string `json:"slug"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Sentences   int    `json:"sentences"`
	Author      int    `json:"author"`
	Created     int    `json:"created"`
	Tags        []int  `json:"tags"`
}

var words = strings.Fields(`how we moved our build to a quiet garden why small teams write less code
	notes on "simple" designs the café problem naïve caches and what they cost in practice`)

// New returns a site with a user for each ten articles, and a tag for each hundred.
// Authors, tags and favorites are drawn by Zipf's law, and those who write much are
// followed much. A user follows 1 to 100 others and favorites as many articles, about 20 on average.
func New(articles int) *Site {
	r := rand.New(rand.NewPCG(1, 1))
	users, tags := articles/10+1, articles/100+1
	author, tag, favorite := Popular(r, users, 20), Popular(r, tags, 3), Popular(r, articles, 200)
	sentence := func(length int) string {
		drawn := make([]string, length)
		for i := range drawn {
			drawn[i] = words[r.IntN(len(words))]
		}
		return strings.Join(drawn, " ")
	}
	several := func(draw func() int) []int { return distinct(int(math.Pow(100, r.Float64())), draw) }

	s := new(Site)
	for i := range users {
		name := fmt.Sprint("user", i+1)
		s.Users = append(s.Users, User{name, sentence(r.IntN(12)), "https://example.org/" + name + ".png", several(author), several(favorite)})
	}
	for i := range tags {
		s.Tags = append(s.Tags, fmt.Sprint("topic", i+1))
	}
	for i := range articles {
		s.Articles = append(s.Articles, Article{
			Slug: fmt.Sprint("article-number-", i+1), Title: sentence(3 + r.IntN(6)), Description: sentence(8 + r.IntN(12)),
			Sentences: 5 + r.IntN(20), Author: author(), Created: 1_600_000_000_000 + i*600_007, Tags: distinct(r.IntN(6), tag),
		})
	}
	return s
}

// Popular draws from 1 to count by Zipf's law, under which about the first few are equally
// likely. Which those are is the same for each r, and has nothing to do with their order.
func Popular(r *rand.Rand, count int, few float64) func() int {
	ranked, zipf := rand.New(rand.NewPCG(2, 2)).Perm(count), rand.NewZipf(r, 1.1, few, uint64(count-1))
	return func() int { return ranked[zipf.Uint64()] + 1 }
}

func distinct(draws int, draw func() int) []int {
	drawn := []int{}
	for range draws {
		if n := draw(); !slices.Contains(drawn, n) {
			drawn = append(drawn, n)
		}
	}
	return drawn
}
