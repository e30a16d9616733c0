package web

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

const (
	mebibyte      = 1 << 20
	notFound      = `404 {"error":"not found"}`
	internalError = `500 {"error":"internal error"}`
)

func TestRequestIsDecoded(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		assert.Equal(t,
			`200 {"method":"GET","path":"/echo/a+b%2F%2Fc d/é","query":{"k":"2","bare":"","s":"a b+;c","bad":"%zz%4"},"note":"first, last","body":""}`,
			site.Get("//echo///a+b%2F%2fc%20d/%C3%A9?k=1&bare&s=a+b%2B;c&bad=%zz%4&k=2", "X-Note: first", "x-NOTE:  last \t"))

		chunked := site.Request("POST /echo", "", "transfer-encoding: chunked") + "2\r\nab\r\n1;x=y\r\nc\r\n0\r\n\r\n"
		assert.Contains(t, site.Raw(chunked).Body, `"body":"abc"`)

		patient := site.Dial().Send(site.Request("POST /echo", "", "content-length: 2", "expect: 100-continue"))
		assert.Equal(t, 100, patient.Receive().Status)
		assert.Contains(t, patient.Send("ok").Receive().Body, `"body":"ok"`)

		assert.Regexp(t, `(?s)^HTTP/1.0 200 .*"path":"/echo"`, site.Dial().Send("GET /echo HTTP/1.0\r\n\r\n").Rest())
		assert.Equal(t, notFound, site.Do("OPTIONS *", "").String())
	})
}

func TestRefusedRequestsRunNothing(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		post := func(headers ...string) string { return site.Request("POST /count", "", headers...) }
		tooMuch := strings.Repeat("x", mebibyte+1)
		for name, refusal := range map[string]struct {
			request string
			status  int
		}{
			"not HTTP":           {"hello\r\n\r\n", 400},
			"no host":            {"POST /count HTTP/1.1\r\n\r\n", 400},
			"no colon":           {post("stray"), 400},
			"NUL in a header":    {post("a: \x00"), 400},
			"two lengths":        {post("content-length: 1", "content-length: 2") + "ab", 400},
			"negative length":    {post("content-length: -1"), 400},
			"bad chunk":          {post("transfer-encoding: chunked") + "zz\r\n", 400},
			"bad escape in path": {site.Request("POST /count%zz", ""), 400},
			"large head":         {post("a: " + tooMuch[:40_000]), 431},
			"many headers":       {post(slices.Repeat([]string{"a: 1"}, 201)...), 431},
			"large body":         {site.Request("POST /count", tooMuch), 413},
			"large promise":      {post("content-length: 999999999999", "expect: 100-continue"), 413},
			"large chunk":        {post("transfer-encoding: chunked") + fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(tooMuch), tooMuch), 413},
		} {
			assert.Equal(t, refusal.status, site.Raw(refusal.request).Status, name)
		}
		site.Dial().Send(post("content-length: 10") + "cut short").Close()

		assert.Equal(t, "200 1", site.Do("POST /count", tooMuch[1:]).String())
		assert.Equal(t, batch.Outcome{Stderr: "POST /count\n"}, briefly(site.Stop(syscall.SIGTERM)))
	})
}

func TestClientTextStaysText(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		reflect := func(where, text string) batchtest.Reply {
			return site.Do("GET /reflect/"+where+"?text="+url.QueryEscape(text), "")
		}
		assert.Equal(t, "plain", reflect("value", "plain").Header.Get("x-text"))
		assert.Equal(t, []string{"a=1; Path=/; HttpOnly; SameSite=Lax", "b=2; Path=/; HttpOnly; SameSite=Lax"},
			reflect("cookie", "2").Header.Values("set-cookie"))

		for _, text := range []string{"a\r\nforged: 1", "a\nforged: 1", "a\rforged: 1", "a\x00forged", "\"}\\\n\nforged"} {
			for _, where := range []string{"value", "name", "cookie", "trap"} {
				reply := reflect(where, text)
				assert.Equal(t, internalError, reply.String(), "%q as %s", text, where)
				assert.Empty(t, reply.Header.Get("forged"))
			}
			var refusal struct{ Error string }
			require.NoError(t, json.Unmarshal([]byte(reflect("error", text).Body), &refusal))
			assert.Equal(t, text, refusal.Error)
		}
		assert.Equal(t, notFound, site.Get("/a%0D%0Aforged%1B"))

		log := briefly(site.Stop(syscall.SIGTERM)).Stderr
		assert.Contains(t, log, `GET /a\r\nforged\x1b`+"\n")
		assert.Regexp(t, `^((GET /|  at )[ -~]+\n)+$`, log)
	})
}

func TestFramingBelongsToTheServer(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		c := site.Dial()
		get := func(target string) batchtest.Reply { return c.Send(site.Request("GET "+target, "")).Receive() }
		for _, name := range []string{"Content-Length", "transfer-encoding", "connection"} {
			assert.Equal(t, "200 body", get("/reflect/name?text="+name).String())
		}
		for _, status := range []string{"204", "304"} {
			reply := get("/reflect/status?text=" + status)
			assert.Equal(t, status+" ", reply.String())
			assert.NotContains(t, reply.Header, "Content-Length")
		}
		for _, status := range []string{"0", "100", "101", "1000"} {
			assert.Equal(t, internalError, get("/reflect/status?text="+status).String())
		}
		untyped := get("/reflect/status?text=200")
		assert.NotContains(t, untyped.Header, "Content-Type")
		assert.Contains(t, untyped.Header, "Date")
	})
}

func TestPathsStayInTheirDirectory(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		require.NoError(t, batch.WriteFiles(site.Dir, map[string][]byte{
			"secret.txt": []byte("secret"), "public/.env": []byte("secret"), "public/sub/é a.txt": []byte("public"),
		}))
		assert.Equal(t, "200 public", site.Get("/static/sub/%C3%A9%20a.txt"))
		for _, path := range []string{
			"../secret.txt", "%2e%2e/secret.txt", "..%2fsecret.txt", "sub/../../secret.txt", "..%5csecret.txt",
			"%252e%252e/secret.txt", ".env", "%2eenv", "sub/%C3%A9%20a.txt%00", "sub", "", site.Dir + "/secret.txt",
			strings.Repeat("a", 5000),
		} {
			assert.Equal(t, notFound, site.Get("/static/"+path), path)
		}
	})
}

func TestLimiterCountsExactly(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		first := site.Do("GET /limited", "")
		assert.Equal(t, "10", first.Header.Get("x-ratelimit-limit"))
		assert.Equal(t, "9", first.Header.Get("x-ratelimit-remaining"))

		sent := crowd(t, site, 16, 4, "GET /limited")
		assert.Len(t, sent[200], 9)
		assert.Len(t, sent[429], 55)

		refused := site.Do("GET /limited", "", "x-forwarded-for: 192.0.2.1")
		assert.Equal(t, `429 {"error":"rate limit exceeded"}`, refused.String())
		assert.Equal(t, "0", refused.Header.Get("x-ratelimit-remaining"))
		assert.Equal(t, first.Header.Get("x-ratelimit-reset"), refused.Header.Get("x-ratelimit-reset"))
		assert.Regexp(t, `^3[56]\d\d$`, refused.Header.Get("retry-after"))
	})
}

func TestStopLetsRunningRequestsFinish(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		silent, idle := site.Dial(), site.Dial()
		idle.Send(site.Request("GET /echo", "")).Receive()
		napper := site.Dial().Send(site.Request("GET /nap", ""))
		site.Expect("napping")

		assert.Equal(t, batch.Outcome{Stderr: "GET /echo\nGET /nap\n"}, briefly(site.Stop(syscall.SIGINT)))
		assert.Equal(t, "200 rested: true", napper.Receive().String())
		assert.Empty(t, silent.Rest()+idle.Rest())
	})
}
