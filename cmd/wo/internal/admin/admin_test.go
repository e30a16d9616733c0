package admin

import (
	"cmp"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"wo/cmd/internal/driver"
	"wo/rt/db/tools"
	"wo/vm"
)

// compile returns the shop, after some replacements in its source.
func compile(t *testing.T, replacements ...string) (*vm.Program, *Source) {
	text, err := os.ReadFile("testdata/shop.wo")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "shop.wo")
	require.NoError(t, os.WriteFile(path, []byte(strings.NewReplacer(replacements...).Replace(string(text))), 0o666))
	unit, err := driver.Check(path, nil, t.Output())
	require.NoError(t, err)
	source := new(Source)
	source.Schema, source.Options = vm.ForEditing(unit.Program)
	return vm.Compile(unit.Program, vm.Options{}), source
}

func newShop(t *testing.T) (dir string, source *Source) {
	dir = filepath.Join(t.TempDir(), "shop.data")
	t.Setenv("WO_DATA", dir)
	program, source := compile(t)
	require.Zero(t, program.Run(nil))
	return dir, source
}

// startApp owns the store until the test ends, as a running program does.
func startApp(t *testing.T, dir string, source *Source) {
	options := source.Options
	options.Concurrent, options.Stderr = true, io.Discard
	app, err := source.Schema.OpenDir(dir, options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, app.Close()) })
}

func serve(t *testing.T, dir string, source *Source) (link string) {
	pages, err := Open(dir, source)
	require.NoError(t, err)
	server := httptest.NewServer(pages)
	t.Cleanup(func() {
		server.Close()
		assert.NoError(t, pages.Close())
	})
	return server.URL + pages.Link()
}

type operator struct {
	*testing.T
	client *http.Client
	home   *url.URL
}

func enter(t *testing.T, link string) *operator {
	jar, _ := cookiejar.New(nil)
	o := &operator{T: t, client: &http.Client{Jar: jar}}
	response, err := o.client.Get(link)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	o.home = response.Request.URL
	return o
}

// A view is a page that an operator got.
type view struct {
	*operator
	path, body string
	status     int
}

func (o *operator) send(method, path string, form url.Values, header ...string) view {
	target, err := o.home.Parse(path)
	require.NoError(o, err)
	request, _ := http.NewRequest(method, target.String(), strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := o.client.Do(request)
	require.NoError(o, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	require.NotContains(o, string(body), "s3cret", path)
	return view{o, path, string(body), response.StatusCode}
}

func (o *operator) get(path string) view { return o.send(http.MethodGet, path, nil) }

// form returns what a browser would send.
func (v view) form() url.Values {
	root, err := html.Parse(strings.NewReader(v.body))
	require.NoError(v, err)
	form := url.Values{}
	for n := range root.Descendants() {
		attribute := func(n *html.Node, key string) (string, bool) {
			i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
			if i < 0 {
				return "", false
			}
			return n.Attr[i].Val, true
		}
		name, _ := attribute(n, "name")
		value, _ := attribute(n, "value")
		if _, isSelected := attribute(n, "selected"); isSelected {
			name, _ = attribute(n.Parent, "name")
			value = n.FirstChild.Data
		} else if n.Data == "textarea" && n.FirstChild != nil {
			value = strings.ReplaceAll(n.FirstChild.Data, "\n", "\r\n")
		}
		form.Set(name, value)
	}
	return form
}

func (v view) submit(action string, changes ...string) view {
	form := v.form()
	for pair := range slices.Chunk(append(changes, "do", action), 2) {
		form.Set(pair[0], pair[1])
	}
	return v.send(http.MethodPost, v.path, form)
}

func (v view) expect(status int, texts ...string) view {
	v.Helper()
	require.Equal(v, status, v.status, regexp.MustCompile(`(danger|error)".*`).FindAllString(v.body, -1))
	for _, text := range texts {
		assert.True(v, strings.Contains(html.UnescapeString(v.body), text), "%s lacks %q", v.path, text)
	}
	return v
}

func (v view) ids() (ids []int) {
	for _, match := range regexp.MustCompile(`class="id"[^>]*>(\d+)`).FindAllStringSubmatch(v.body, -1) {
		id, _ := strconv.Atoi(match[1])
		ids = append(ids, id)
	}
	return ids
}

// stored returns a row as an export has it, with its secrets.
func stored(t *testing.T, dir, table string, id int) string {
	var out strings.Builder
	require.NoError(t, tools.Store{Path: dir}.Export(&out, table))
	_, rest, _ := strings.Cut(out.String(), `"id":`+strconv.Itoa(id)+`,"row":`)
	row, _, _ := strings.Cut(rest, "\n")
	return row
}

func TestAdmin(t *testing.T) {
	dir, source := newShop(t)
	link := serve(t, dir, nil)
	in := func(t *testing.T, o *operator) *operator { return &operator{t, o.client, o.home} }
	bare, sourced := enter(t, link), enter(t, serve(t, dir, source))

	t.Run("gate", func(t *testing.T) {
		o, stranger := in(t, bare), &operator{t, new(http.Client), bare.home}
		stranger.get(link).expect(403)
		stranger.get("table?name=Customer").expect(403)
		o.send("GET", "jobs", nil, "Host", "rebound.example").expect(421)
		o.send("POST", "jobs?row=1", url.Values{"do": {"retry"}}, "Sec-Fetch-Site", "same-site").expect(403)
		assert.Empty(t, o.client.Jar.Cookies(&url.URL{Scheme: "http", Host: o.home.Host, Path: "/"}), "other local servers get no cookie")
	})

	t.Run("browse", func(t *testing.T) {
		o := in(t, bare)
		filter := func(q string) view { return o.get(tableLink("Customer", "q", q, "sort", "id")) }
		for q, want := range map[string][]int{
			"referrer=3": {9, 10, 11}, "id<20 plan=Team verified=false": {4, 16}, `name~"ZOË VAN"`: {60}, "note!=nil": {118},
			"referrer<2": {3, 4, 5}, "c77@": {77}, "cards~4207": {7}, "joined_at<2026-09-23": {1, 2}, "card": nil, "cards~cret-card": nil, "cret1": nil,
		} {
			assert.Equal(t, want, filter(q).expect(200).ids(), q)
		}
		for _, q := range []string{"password~s", "password=nil", "cards=[]", "nothing=1", "plan=Gold", `name="open`, "name=nil"} {
			filter(q).expect(400)
		}
		o.get(tableLink("Customer", "sort", "password")).expect(400, "secret")
		o.get(tableLink("wf_jobs", "q", "payload~s")).expect(400, "secret")
		o.get(tableLink("Customer", "row", "999")).expect(404)
		o.get(tableLink("Customer", "row", "3")).expect(200, "q=referrer%3D3", "name=Customer&row=1")

		var want, got []int
		for id := 120; id > 0; id-- {
			want = append(want, id)
		}
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(b%3, a%3) })
		for _, page := range []string{"1", "2", "99"} {
			got = append(got, o.get(tableLink("Customer", "sort", "-plan", "page", page)).ids()...)
		}
		assert.Equal(t, want, got)
	})

	t.Run("values", func(t *testing.T) {
		o := in(t, bare)
		shown := o.get(tableLink("Sample", "row", "1"))
		shown.submit("save").expect(200, "Nothing was changed")
		var copied []string
		for name, values := range shown.form() {
			copied = append(copied, name, values[0])
		}
		o.get(tableLink("Sample", "row", "new")).submit("save", copied...).expect(200, "inserted")
		assert.Contains(t, stored(t, dir, "Sample", 2), `"big":9007199254740993`)
		anyNaN := regexp.MustCompile(`"bits":"[7f]ff8\w+"`)
		assert.Equal(t, anyNaN.Split(stored(t, dir, "Sample", 1), -1), anyNaN.Split(stored(t, dir, "Sample", 2), -1))
		shown.submit("save", "value.big", "1.5", "value.data", "f", "value.raw", `\q`, "value.counts", `[["a",1],["a",2]]`).
			expect(422, "whole number", "hexadecimal digits", "backslash", "repeats a key")
		shown.submit("save", "mode.blank", "nil").expect(200)
		assert.Contains(t, stored(t, dir, "Sample", 1), `"blank":null`)
	})

	startApp(t, dir, source)

	t.Run("edit", func(t *testing.T) {
		row := tableLink("Customer", "row", "7")
		mine, theirs := in(t, bare).get(row), in(t, sourced).get(row)
		theirs.submit("save", "value.name", "Theirs").expect(200)
		mine.submit("save", "value.email", "c8@example.org").expect(422, "already has this key")
		mine.submit("save", "value.referrer", "999").expect(422, "no row with this id")
		mine.submit("save", "value.cards", `[{"last_digits":{"@secret":1},"token":""}]`).expect(422)
		mine.submit("save", "value.cards", `[{"last_digits":"9","token":{"@secret":1}}]`, "mode.password", "value", "value.password", "new").expect(200)
		assert.Regexp(t, `"name":"Theirs".*"password":"new".*\[{"last_digits":"9","token":"s3cret-card"}\]`, stored(t, dir, "Customer", 7))
		mine.submit("save", "value.name", "Mine").expect(409, "changed meanwhile, to: Theirs").submit("save").expect(200)
		assert.Contains(t, stored(t, dir, "Customer", 7), `"name":"Mine"`)

		review := tableLink("Review", "row", "1")
		in(t, bare).get(review).submit("save", "value.stars", "5").expect(403, "needs the source")
		in(t, sourced).get(review).submit("save", "value.stars", "6").expect(422, "must be from 1 to 5")
		in(t, sourced).get(tableLink("Review", "row", "new")).submit("save", "value.stars", "2").expect(200, "No comment")
	})

	t.Run("delete", func(t *testing.T) {
		doom := func(o *operator, id string) view {
			return in(t, o).get(tableLink("Customer", "row", id, "delete", "1"))
		}
		doom(bare, "2").expect(200, "1 in Invoice").submit("delete").expect(409, "still refer")
		doom(bare, "3").submit("delete").expect(409, "Review has a @check")
		asked := doom(sourced, "3").expect(200, "1 in Order", "3 in Customer", "1 in Review")
		in(t, bare).get(tableLink("Order", "row", "new")).submit("save", "value.customer", "3", "value.total", "1").expect(200)
		asked.submit("delete").expect(409, "2 in Order").submit("delete").expect(200)
		assert.Empty(t, stored(t, dir, "Order", 3))
		assert.Contains(t, stored(t, dir, "Review", 1), `"author":null`)
	})

	t.Run("jobs", func(t *testing.T) {
		o := in(t, bare)
		assert.ElementsMatch(t, []int{1, 2, 3}, o.get("jobs").expect(200, "c1@example.org", "in 60 minutes").ids())
		assert.Equal(t, []int{4}, o.get("jobs?state=running").ids())
		o.get("jobs?row=4").submit("retry").expect(409)
		assert.NotContains(t, o.get("jobs?row=1").submit("retry").expect(200).body, "in 60 minutes")
		assert.Equal(t, []int{2}, o.get("jobs?state=dead&row=1").expect(200, "the bank answered").submit("retry").ids())
		assert.Regexp(t, `"payload":"s3cret","attempts":0.*"secret":true.*"connection":-1`, stored(t, dir, jobTable, 5))
		assert.Empty(t, o.get("jobs?state=dead&row=2&delete=1").submit("delete").expect(200).ids())
		o.get(tableLink(jobTable, "row", "2")).submit("save", "value.secret", "false").expect(403)
	})
}

func TestFollowsReleases(t *testing.T) {
	dir, source := newShop(t)
	bare, sourced := enter(t, serve(t, dir, nil)), enter(t, serve(t, dir, source))
	form := bare.get(tableLink("Customer", "row", "1")).expect(200, "4201")

	_, next := compile(t, "last_digits: Text", "last_digits: Text @secret", "  note: ?Text", "  note: ?Text\n  credit: Int = 31337", "Team | Business", "Business | Team")
	startApp(t, dir, next)
	assert.NotContains(t, bare.get(form.path).expect(200, "31337").body, "4201<")
	assert.Empty(t, bare.get(tableLink("Customer", "q", "cards~4201")).ids())
	form.submit("save", "value.plan", "Business").expect(409, "columns have changed").submit("save").expect(200)
	assert.Contains(t, stored(t, dir, "Customer", 1), `"plan":"Business"`)
	sourced.get(tableLink("Review")).expect(200, "no longer fits the source", "needs the source")
}
