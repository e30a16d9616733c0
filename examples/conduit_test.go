package examples

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
)

func TestConduit(t *testing.T) {
	const (
		ada     = `{"username":"ada","bio":"Counts","image":"","following":FOLLOWS}`
		bob     = `{"username":"bob","bio":"","image":"","following":false}`
		times   = `"createdAt":T,"updatedAt":T`
		draft   = `{"article":{"title":"On Engines","description":"d","body":"b","tagList":["steam","brass","steam"]}}`
		engines = `{"slug":"on-engines","title":"On Engines","description":"d","tagList":["brass","steam"],` + times
		looms   = `{"slug":"looms","title":"Looms","description":"d","tagList":[],` + times + `,"favorited":false,"favoritesCount":0,"author":` + bob
		comment = `{"id":1,` + times + `,"body":"Fine","author":` + bob + `}`
		none    = `200 {"articles":[],"articlesCount":0}`
	)
	stranger, followed := strings.Replace(ada, "FOLLOWS", "false", 1), strings.Replace(ada, "FOLLOWS", "true", 1)
	plain, liked := engines+`,"favorited":false,"favoritesCount":0,"author":`+stranger, engines+`,"favorited":true,"favoritesCount":1,"author":`+followed
	varying := regexp.MustCompile(`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"|"ey[\w-]+\.[\w-]+\.[\w-]+"`)

	suite.OnBoth(t, "conduit", func(t *testing.T, app batchtest.Program) {
		data := t.TempDir()
		api := app.Start(t, data, []string{"WO_DATA=" + data, "PORT=0"}).Listening()
		as := map[string]string{"": "accept: */*", "forger": "authorization: Token a.b.c"}
		for _, name := range []string{"ada", "bob"} {
			reply := api.Do("POST /api/users", `{"user":{"username":"`+name+`","email":"`+name+`@example.org","password":"secret"}}`)
			require.Equal(t, 201, reply.Status, reply.Body)
			var body struct{ User struct{ Token string } }
			require.NoError(t, json.Unmarshal([]byte(reply.Body), &body))
			as[name] = "authorization: Token " + body.User.Token
		}
		for _, step := range []struct{ who, what, body, want string }{
			{"", "POST /users", `{"user":{"username":"eve","email":"ada@example.org","password":"p"}}`, `422 {"errors":{"email":["has already been taken"]}}`},
			{"", "POST /users", `{"user":{"username":"","email":"e@example.org"}}`, `422 {"errors":{"password":["is required"],"username":["can't be blank"]}}`},
			{"", "POST /users", `{`, `422 {"errors":{"body":["is not valid JSON at line 1, column 2"]}}`},
			{"", "GET /user", "", `401 {"errors":{"token":["is missing"]}}`},
			{"forger", "GET /user", "", `401 {"errors":{"token":["is invalid"]}}`},
			{"ada", "PUT /user", `{"user":{"username":"bob","bio":"lost","password":"lost"}}`, `422 {"errors":{"username":["has already been taken"]}}`},
			{"", "POST /users/login", `{"user":{"email":"ada@example.org","password":"lost"}}`, `401 {"errors":{"credentials":["invalid"]}}`},
			{"ada", "PUT /user", `{"user":{"bio":"Counts","password":"new"}}`, `200 {"user":{"email":"ada@example.org","token":T,"username":"ada","bio":"Counts","image":""}}`},
			{"", "POST /users/login", `{"user":{"email":"ada@example.org","password":"new"}}`, `200 {"user":{"email":"ada@example.org","token":T,"username":"ada","bio":"Counts","image":""}}`},

			{"ada", "POST /articles", draft, `201 {"article":` + plain + `,"body":"b"}}`},
			{"bob", "POST /articles", `{"article":{"title":"Looms","description":"d","body":"b"}}`, `201 {"article":` + looms + `,"body":"b"}}`},
			{"", "GET /articles", "", `200 {"articles":[` + looms + `},` + plain + `}],"articlesCount":2}`},
			{"", "GET /articles?limit=1&offset=1", "", `200 {"articles":[` + plain + `}],"articlesCount":2}`},
			{"", "GET /articles?limit=0", "", `422 {"errors":{"limit":["must be positive"]}}`},
			{"", "GET /articles?tag=steam&author=bob", "", none},
			{"", "GET /tags", "", `200 {"tags":["brass","steam"]}`},
			{"bob", "GET /articles/feed", "", none},
			{"bob", "POST /profiles/ada/follow", "", `200 {"profile":` + followed + `}`},
			{"bob", "POST /articles/on-engines/favorite", "", `200 {"article":` + liked + `,"body":"b"}}`},
			{"bob", "GET /articles/feed", "", `200 {"articles":[` + liked + `}],"articlesCount":1}`},
			{"bob", "GET /articles?favorited=bob&tag=brass&author=ada", "", `200 {"articles":[` + liked + `}],"articlesCount":1}`},
			{"bob", "DELETE /profiles/ada/follow", "", `200 {"profile":` + stranger + `}`},
			{"bob", "DELETE /articles/on-engines/favorite", "", `200 {"article":` + plain + `,"body":"b"}}`},
			{"", "GET /profiles/eve", "", `404 {"errors":{"profile":["not found"]}}`},

			{"bob", "POST /articles/on-engines/comments", `{"comment":{"body":"Fine"}}`, `200 {"comment":` + comment + `}`},
			{"", "GET /articles/on-engines/comments", "", `200 {"comments":[` + comment + `]}`},
			{"ada", "DELETE /articles/on-engines/comments/1", "", `403 {"errors":{"comment":["forbidden"]}}`},
			{"bob", "DELETE /articles/looms/comments/1", "", `404 {"errors":{"comment":["not found"]}}`},
			{"bob", "DELETE /articles/on-engines/comments/1", "", "204 "},
			{"bob", "PUT /articles/on-engines", `{"article":{"body":"c"}}`, `403 {"errors":{"article":["forbidden"]}}`},
			{"ada", "PUT /articles/on-engines", `{"article":{"body":"c"}}`, `200 {"article":` + plain + `,"body":"c"}}`},
			{"ada", "DELETE /articles/on-engines", "", "204 "},
			{"", "GET /articles/on-engines", "", `404 {"errors":{"article":["not found"]}}`},
			{"", "GET /tags", "", `200 {"tags":[]}`},
		} {
			reply := api.Do(strings.Replace(step.what, " ", " /api", 1), step.body, as[step.who])
			assert.Equal(t, step.want, varying.ReplaceAllString(reply.String(), "T"), "%s by %q", step.what, step.who)
		}
	})
}
