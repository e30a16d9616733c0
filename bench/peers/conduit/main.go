// Command conduit is the lists and the articles of examples/conduit, on net/http and
// SQLite. Each request is one statement, in which SQLite also writes the JSON.
package main

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"wo/bench/peers/serve"
	"wo/bench/peers/sqlite"
	sw "wo/bench/peers/stopwatch"
	"wo/bench/site"
)

const schema = `
create table users (id integer primary key, username text not null unique, bio text not null, image text not null);
create table tags (id integer primary key, name text not null unique);
create table articles (id integer primary key, slug text not null unique, title text not null, description text not null,
	author integer not null references users, created text not null, updated text not null, body text not null);
create table taggings (tag integer not null references tags, article integer not null references articles, primary key (tag, article)) without rowid;
create table follows (follower integer not null references users, followed integer not null references users, primary key (follower, followed)) without rowid;
create table favorites (user integer not null references users, article integer not null references articles, primary key (user, article)) without rowid;`

const indexes = `
create index articles_by_author on articles (author);
create index taggings_by_article on taggings (article);
create index favorites_by_article on favorites (article);
analyze;`

// summary has the members for the article a, by the user u, as the user ?1 sees it.
const summary = `'slug', a.slug, 'title', a.title, 'description', a.description,
	'tagList', json((select json_group_array(t.name order by t.name) from taggings g join tags t on t.id = g.tag where g.article = a.id)),
	'createdAt', a.created, 'updatedAt', a.updated,
	'favorited', json(iif(?1 and exists (select 1 from favorites where user = ?1 and article = a.id), 'true', 'false')),
	'favoritesCount', (select count(*) from favorites where article = a.id),
	'author', json_object('username', u.username, 'bio', u.bio, 'image', u.image,
		'following', json(iif(?1 and exists (select 1 from follows where follower = ?1 and followed = u.id), 'true', 'false')))`

const one = `select json_object('article', json_object(` + summary + `, 'body', a.body))
	from articles a join users u on u.id = a.author where a.slug = ?2`

// list is the statement for ?2 articles after the first ?3, of those whose ids are in a column of some rows.
func list(column, rows string) string {
	return fmt.Sprintf(`select json_object('articles', json_group_array(json_object(%s)), 'articlesCount', (select count(*) from %s))
	from (select %s as id from %[2]s order by 1 desc limit ?2 offset ?3) page
	cross join articles a on a.id = page.id cross join users u on u.id = a.author`, summary, rows, column)
}

func main() {
	var contents site.Site
	sw.Check(json.Unmarshal(sw.Must(os.ReadFile(os.Getenv("SITE"))), &contents))
	fill(&contents)

	db := sqlite.Open(runtime.NumCPU())
	prepare := func(statement string) *sql.Stmt { return sw.Must(db.Prepare(statement)) }
	article, newest := prepare(one), prepare(list("id", "articles"))
	tagged := prepare(list("article", "taggings where tag = (select id from tags where name = ?4)"))
	feed := prepare(list("id", "articles where author in (select followed from follows where follower = ?1)"))

	http.HandleFunc("GET /api/articles", func(w http.ResponseWriter, r *http.Request) {
		if tag := r.FormValue("tag"); tag != "" {
			answer(w, tagged, viewer(r), number(r, "limit", "20"), number(r, "offset", "0"), tag)
		} else {
			answer(w, newest, viewer(r), number(r, "limit", "20"), number(r, "offset", "0"))
		}
	})
	http.HandleFunc("GET /api/articles/feed", func(w http.ResponseWriter, r *http.Request) {
		answer(w, feed, viewer(r), number(r, "limit", "20"), number(r, "offset", "0"))
	})
	http.HandleFunc("GET /api/articles/{slug}", func(w http.ResponseWriter, r *http.Request) {
		answer(w, article, viewer(r), r.PathValue("slug"))
	})
	serve.Forever()
}

func number(r *http.Request, name, otherwise string) int {
	return sw.Must(strconv.Atoi(cmp.Or(r.FormValue(name), otherwise)))
}

var (
	secret = []byte(os.Getenv("WO_SECRET"))
	tokens = jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithAudience("api"), jwt.WithExpirationRequired())
)

// viewer returns the id of the user who is asking, or 0.
func viewer(r *http.Request) int {
	token, isGiven := strings.CutPrefix(r.Header.Get("Authorization"), "Token ")
	if !isGiven {
		return 0
	}
	var claims jwt.RegisteredClaims
	sw.Must(tokens.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return secret, nil }))
	return sw.Must(strconv.Atoi(claims.Subject))
}

func answer(w http.ResponseWriter, statement *sql.Stmt, args ...any) {
	var body string
	sw.Check(statement.QueryRow(args...).Scan(&body))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("Vary", "Origin")
	io.WriteString(w, body)
}

func fill(s *site.Site) {
	db := sqlite.Open(1)
	defer db.Close()
	sw.Must(db.Exec(schema))
	tx := sw.Must(db.Begin())
	inserter := func(into string) func(...any) {
		statement := sw.Must(tx.Prepare("insert into " + into))
		return func(values ...any) { sw.Must(statement.Exec(values...)) }
	}
	user, tag, article := inserter("users values (null, ?, ?, ?)"), inserter("tags values (null, ?)"), inserter("articles values (null, ?, ?, ?, ?, ?, ?, ?)")
	tagging, follow, favorite := inserter("taggings values (?, ?)"), inserter("follows values (?, ?)"), inserter("favorites values (?, ?)")
	for _, u := range s.Users {
		user(u.Name, u.Bio, u.Image)
	}
	for _, name := range s.Tags {
		tag(name)
	}
	for i, a := range s.Articles {
		at := time.UnixMilli(int64(a.Created)).UTC().Format("2006-01-02T15:04:05.000Z")
		article(a.Slug, a.Title, a.Description, a.Author, at, at, strings.Repeat(a.Description+".\n", a.Sentences))
		for _, t := range a.Tags {
			tagging(t, i+1)
		}
	}
	for i, u := range s.Users {
		for _, other := range u.Follows {
			follow(i+1, other)
		}
		for _, a := range u.Favorites {
			favorite(i+1, a)
		}
	}
	sw.Must(tx.Exec(indexes))
	sw.Check(tx.Commit())
}
