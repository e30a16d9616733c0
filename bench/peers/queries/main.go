// Command queries is programs/queries on SQLite, with the same indexes, statistics
// and prepared statements. The list has a statement for each set of filters.
package main

import (
	"database/sql"
	"fmt"

	"wo/bench/peers/sqlite"
	sw "wo/bench/peers/stopwatch"
)

const schema = `
create table users (id integer primary key, name text not null unique);
create table articles (id integer primary key, author integer not null, draft integer not null, topic integer not null, created integer not null);
create table taggings (id integer primary key, article integer not null, tag integer not null);
create table favorites (id integer primary key, user integer not null, article integer not null);
create table follows (id integer primary key, follower integer not null, followee integer not null);`

const indexes = `
create index by_author on articles (author);
create index by_created on articles (created);
create index by_draft on articles (draft);
create index by_topic on articles (topic);
create unique index by_tag on taggings (tag, article);
create index by_tagged on taggings (article);
create index by_fan on favorites (user);
create index by_favorite on favorites (article);
create index by_follower on follows (follower);
create index by_followee on follows (followee);
analyze;`

const follows, favorites, runs = 20, 10, 200

func load(db *sql.DB, n int) {
	users, random := n/100, sw.NewRandom()
	sw.Must(db.Exec(schema))
	sqlite.InOneCommit(db, "insert into users (name) values (?)", users, func(i int) []any { return []any{fmt.Sprint("user", i+1)} })
	tags := make([]int, n)
	sqlite.InOneCommit(db, "insert into articles (author, draft, topic, created) values (?, ?, ?, ?)", n, func(i int) []any {
		author := 1
		if i%10 != 0 {
			author += random.Below(users)
		}
		topic := random.Below(n / 10)
		if i%5 != 1 {
			tags[i] = 1 + random.Below(n/64)
		}
		return []any{author, i%10 == 3, topic, i / 3}
	})
	sqlite.InOneCommit(db, "insert into taggings (article, tag) values (?, ?)", n, func(i int) []any { return []any{i + 1, tags[i]} })
	sqlite.InOneCommit(db, "insert into follows (follower, followee) values (?, ?)", users*follows,
		func(i int) []any { return []any{1 + i/follows, 2 + random.Below(users-1)} })
	sqlite.InOneCommit(db, "insert into favorites (user, article) values (?, ?)", users*favorites,
		func(i int) []any { return []any{1 + i/favorites, 1 + random.Below(n)} })
	sw.Must(db.Exec(indexes))
}

func main() {
	db, n := sqlite.OpenAlone(), sw.Size()
	load(db, n)
	// Each statement takes an argument from 1 to limit, or none if that is 1.
	row := func(name string, limit int, statements ...string) {
		var prepared []*sql.Stmt
		for _, statement := range statements {
			prepared = append(prepared, sw.Must(db.Prepare(statement)))
		}
		random := sw.NewRandom()
		sw.Time(name, runs, func() (sum int) {
			for range runs {
				args := []any{1 + random.Below(limit)}[:min(limit-1, 1)]
				for _, statement := range prepared {
					sum += sqlite.Sum(statement, args...)
				}
			}
			return sum
		})
	}
	const (
		all      = "select a.id from articles a "
		page     = " order by a.created desc, a.id limit 20 offset 1"
		byAuthor = all + "where author = (select id from users where name = 'user' || "
		byTag    = "a.id in (select article from taggings where tag = "
		walkTag  = "exists (select 1 from taggings where article = a.id and tag = 0)"
		tagged   = " from taggings t join articles a on a.id = t.article where tag = "
		feed     = " from follows f join articles a on a.author = f.followee where follower = ?"
	)
	users := n / 100
	row("id-descending", n, all+"where id < ? order by id desc limit 20")
	row("index-then-id", 1, all+"order by created desc, id desc limit 20")
	row("leading-sort-key", 1, all+"order by created desc, topic, id limit 20")
	row("two-indexes", n/10, all+"where draft = 0 and topic = ?")
	row("or", n/10, all+"where topic = ?1 or topic = ?1 + 1")
	row("in", n/10, all+"where topic in (?1, ?1 + 7, ?1 + 9)")
	row("backlink-newest", 1, all+"indexed by by_created where author = 1 and draft = 0 order by created desc, id limit 20")
	row("backlink-count", 1, "select count(*) from articles where author = 1")
	row("max", 1, "select max(created) from articles")
	row("range-count", n/3, "select count(*) from articles where created >= ?")
	row("unique-order", 1, "select id from users order by name limit 20")
	row("join-from-far-side", users-1, all+"join users u on u.id = author where name = 'user' || (? + 1)")
	row("list-all", 1, all+page)
	row("list-by-author", users-1, byAuthor+"(? + 1))"+page)
	row("list-by-busy-author", 1, all+"indexed by by_created where author = (select id from users where name = 'user1')"+page)
	row("list-by-rare-tag", n/64, all+"where "+byTag+"?)"+page)
	row("list-by-common-tag", 1, all+"indexed by by_created where "+walkTag+page)
	row("list-by-fan-and-tag", users, all+"where a.id in (select article from favorites where user = ?) and "+walkTag+page)
	row("rare-tag-with-count", n/64, "select a.id"+tagged+"? order by created desc, t.id limit 20", "select count(*) from taggings where tag = ?")
	row("common-tag-with-count", 1, all+"indexed by by_created where "+walkTag+" order by created desc, id limit 20", "select count(*) from taggings where tag = 0")
	row("feed-with-count", users, "select a.id"+feed+" order by created desc, f.id, a.id limit 20", "select count(*)"+feed)
}
