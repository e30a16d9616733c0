package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"wo/bench/site"
)

const conduitSecret = "what signs the tokens of the Conduit suite"

// conduitSuite sets examples/conduit, as it is, against the same API on SQLite.
func conduitSuite(w *workshop) suite {
	project := filepath.Join(w.dir, "conduit")
	seeded := func(p program) program {
		return func() ([]string, error) {
			if err := errors.Join(os.RemoveAll(project), os.CopyFS(project, os.DirFS("../examples/conduit")), os.CopyFS(project, os.DirFS("programs/conduit"))); err != nil {
				return nil, err
			}
			return p()
		}
	}
	return suite{
		name: "conduit", size: 100000,
		ours: []side{w.onSite("built", seeded(w.compiled(project))), w.onSite("VM", seeded(w.interpreted(project)))},
		peers: []peer{{side: w.onSite("SQLite", w.goProgram("./peers/conduit")), targets: map[string]float64{
			"conduit-list": 5, "conduit-tag": 5, "conduit-feed": 5,
		}}},
	}
}

// onSite is the side of a server that takes its contents from the file which SITE names.
func (w *workshop) onSite(label string, p program) side {
	return side{label, func(articles int) ([]sample, error) {
		contents, path := site.New(articles), filepath.Join(w.dir, "site.json")
		encoded, err := json.Marshal(contents)
		if err := errors.Join(err, os.WriteFile(path, encoded, 0o666)); err != nil {
			return nil, err
		}
		return w.load(p, articles, conduitRoutes(contents), "SITE="+path, "WO_SECRET="+conduitSecret, "PORT=0")
	}}
}

// conduitRoutes asks mostly for first pages, and for popular tags and articles. Half of
// the requests are signed in, and all of those for a feed.
func conduitRoutes(s *site.Site) []route {
	const requests = 12800
	r := rand.New(rand.NewPCG(3, 3))
	tag, article := site.Popular(r, len(s.Tags), 3), site.Popular(r, len(s.Articles), 200)
	pages := rand.NewZipf(r, 2, 1, 9)
	page := func() string { return fmt.Sprint("limit=20&offset=", 20*pages.Uint64()) }
	asSomeone := func(path string) string { return get(path, "Authorization: Token "+tokenFor(r.IntN(len(s.Users))+1)) }
	either := func(i int, path string) string {
		if i%2 == 0 {
			return get(path)
		}
		return asSomeone(path)
	}
	return []route{
		{"conduit-list", requests, "200", func(i int) string { return either(i, "/api/articles?"+page()) }},
		{"conduit-tag", requests, "200", func(i int) string { return either(i, "/api/articles?tag="+s.Tags[tag()-1]+"&"+page()) }},
		{"conduit-feed", requests, "200", func(int) string { return asSomeone("/api/articles/feed?" + page()) }},
		{"conduit-article", 2 * requests, "200", func(i int) string { return either(i, "/api/articles/"+s.Articles[article()-1].Slug) }},
	}
}

func tokenFor(user int) string {
	claims := jwt.MapClaims{"aud": "api", "sub": strconv.Itoa(user), "exp": time.Now().Add(time.Hour).Unix()}
	token, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(conduitSecret)) // which fails only for another kind of key
	return token
}
